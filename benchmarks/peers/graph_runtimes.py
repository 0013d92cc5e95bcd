"""OpenVINO and ONNX Runtime, with one single-thread stream for each core, on length-sorted batches.

As a script, it exports their graphs: graph_runtimes.py CHECKPOINT_DIRECTORY GRAPH_DIRECTORY
"""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np

SUBWORD_BUDGET = 512
STREAM_COUNT = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))


def export_graphs(checkpoint_directory: str, directory: Path) -> None:
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic

    model = transformers.AutoModelForTokenClassification.from_pretrained(
        checkpoint_directory, attn_implementation="eager"
    )
    model.config.save_pretrained(directory)
    transformers.AutoTokenizer.from_pretrained(checkpoint_directory, add_prefix_space=True).save_pretrained(directory)
    names, example = ["input_ids", "attention_mask"], torch.ones(2, 8, dtype=torch.int64)
    axes = {name: {0: "sequence", 1: "length"} for name in names}
    torch.onnx.export(model, (example, example), directory / "fp32.onnx", input_names=names, dynamic_axes=axes)
    quantize_dynamic(directory / "fp32.onnx", directory / "int8.onnx", ["MatMul"], per_channel=True, reduce_range=True)


def load_openvino(directory: str, precision: str) -> Callable[[list], list]:
    sys.modules["openvino_telemetry"] = None  # The import of openvino would send telemetry; without this, a stub.
    import openvino

    properties = {"INFERENCE_PRECISION_HINT": precision.replace("fp", "f"), "NUM_STREAMS": STREAM_COUNT}
    properties["INFERENCE_NUM_THREADS"] = STREAM_COUNT
    model = openvino.Core().compile_model(Path(directory, "fp32.onnx"), "CPU", properties)
    requests = {}

    def compute_logits(inputs: dict) -> np.ndarray:
        if threading.get_ident() not in requests:
            requests[threading.get_ident()] = model.create_infer_request()
        request = requests[threading.get_ident()]
        request.start_async(inputs)
        request.wait()
        return request.get_output_tensor(0).data.copy()

    return _create_tag_function(Path(directory), compute_logits)


def load_onnxruntime(directory: str, precision: str) -> Callable[[list], list]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(Path(directory, f"{precision}.onnx"), options)
    return _create_tag_function(Path(directory), lambda inputs: session.run(None, inputs)[0])


def _create_tag_function(directory: Path, compute_logits: Callable[[dict], np.ndarray]) -> Callable[[list], list]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(SUBWORD_BUDGET)
    tag_names = json.loads((directory / "config.json").read_text())["id2label"]
    executor = ThreadPoolExecutor(STREAM_COUNT)

    def tag_batch(batch: list) -> list:
        lengths = np.array([len(encoding) for _, encoding in batch])
        mask = np.arange(lengths[0]) < lengths[:, None]
        ids = np.ones(mask.shape, np.int64)
        ids[mask] = np.concatenate([encoding.ids for _, encoding in batch])
        tags = compute_logits({"input_ids": ids, "attention_mask": mask.astype(np.int64)}).argmax(axis=2)
        return [
            (index, _decode_entities([tag_names[str(row[position])] for position in _find_word_starts(encoding)]))
            for (index, encoding), row in zip(batch, tags, strict=True)
        ]

    def tag_sentences(word_lists: list) -> list:
        batches = _split_into_batches(tokenizer.encode_batch(word_lists, is_pretokenized=True))
        return [
            entities for _, entities in sorted(item for items in executor.map(tag_batch, batches) for item in items)
        ]

    return tag_sentences


def _split_into_batches(encodings: list) -> Iterator[list]:
    """A small input gets smaller batches, which have less padding and keep every stream busy."""
    remaining = sorted(enumerate(encodings), key=lambda item: -len(item[1]))
    budget = min(SUBWORD_BUDGET, max(128, sum(map(len, encodings)) // 16))
    while remaining:
        size = max(1, budget // len(remaining[0][1]))
        yield remaining[:size]
        remaining = remaining[size:]


def _find_word_starts(encoding: object) -> list[int]:
    pairs = enumerate(pairwise([None, *encoding.word_ids]))
    return [position for position, (previous, word) in pairs if word not in (None, previous)]


def _decode_entities(tags: list[str]) -> list[list]:
    entities = []
    for index, tag in enumerate(tags):
        if tag[0] in "IE" and entities and entities[-1][1:] == [index, tag[2:]]:
            entities[-1][1] += 1
        elif tag != "O":
            entities.append([index, index + 1, tag[2:]])
    return entities


if __name__ == "__main__":
    export_graphs(sys.argv[1], Path(sys.argv[2]))
