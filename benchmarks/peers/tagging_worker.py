"""Load one runtime, then answer each JSON line of input with its time, its entities and the process's peak memory.

Usage: tagging_worker.py RUNTIME MODEL [OPTION...]. A request holds `texts` (whole documents, for Sidelight), their
`sentences` with their `words` (for the peers), and whether to make one call for each item (`is_separate`).
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout

from graph_runtimes import load_onnxruntime, load_openvino
from library_runtimes import load_flair, load_pipeline, load_sidelight

# Each loader returns a function that maps a list of items to the entities of each, and the items' field in a request.
LOADERS = {
    "sidelight": (load_sidelight, "texts"),
    "pipeline": (load_pipeline, "sentences"),
    "flair": (load_flair, "words"),
    "openvino": (load_openvino, "words"),
    "onnxruntime": (load_onnxruntime, "words"),
}


def answer_request(tag_items: Callable[[list], list], items: list, is_separate: bool) -> dict:
    start_time = time.perf_counter()
    entities = [tag_items([item])[0] for item in items] if is_separate else tag_items(items)
    seconds = time.perf_counter() - start_time
    return {"seconds": seconds, "entities": entities, "peak_bytes": resource.getrusage(0).ru_maxrss * 1024}


if __name__ == "__main__":
    load_runtime, field = LOADERS[sys.argv[1]]
    output = sys.stdout
    with redirect_stdout(sys.stderr):
        tag_function = load_runtime(*sys.argv[2:])
        for request in map(json.loads, sys.stdin):
            response = answer_request(tag_function, request[field], request["is_separate"])
            print(json.dumps(response), file=output, flush=True)
