"""Print the seconds that bert-score takes, once loaded, to score every query against every passage.

Usage: bert_score_search.py ENCODER_DIRECTORY LAYER JSON_FILE, where the file holds [queries, passages].
"""

import json
import sys
import time
from pathlib import Path

from bert_score import BERTScorer

if __name__ == "__main__":
    scorer = BERTScorer(model_type=sys.argv[1], num_layers=int(sys.argv[2]), device="cpu")
    queries, passages = json.loads(Path(sys.argv[3]).read_text())
    scorer.score(queries, queries)
    start_time = time.perf_counter()
    scorer.score([query for query in queries for _ in passages], passages * len(queries))
    print(time.perf_counter() - start_time)
