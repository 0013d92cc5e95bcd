"""Print the CPU seconds that bm25s takes to read, tokenise, index and store a corpus, without stop words.

Usage: bm25s_index.py TEXT_FILE OUTPUT_DIRECTORY, where the file holds one passage a line.
"""

import sys
import time
from pathlib import Path

import bm25s

if __name__ == "__main__":
    start_time = time.process_time()
    passages = Path(sys.argv[1]).read_text(encoding="utf-8").removesuffix("\n").split("\n")
    retriever = bm25s.BM25()
    retriever.index(bm25s.tokenize(passages, stopwords=[], show_progress=False), show_progress=False)
    retriever.save(sys.argv[2], corpus=passages)
    print(time.process_time() - start_time)
