"""Files with one word per row: CoNLL, CoNLL-U, CSV and TSV."""
