"""Counts, lengths and suspect annotations of an annotated file."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

from sidelight.document import Document
from sidelight.formats.findings import FindingLog, quote_value
from sidelight.formats.options import ReadOptions
from sidelight.formats.reading import read_documents
from sidelight.segmentation import Segmenter


@dataclass
class Inspection:
    """Statistics that accumulate over documents. The length fields count the occurrences of each length."""

    label_counts: Counter[str] = field(default_factory=Counter)
    document_lengths: Counter[int] = field(default_factory=Counter)
    sentence_lengths: Counter[int] = field(default_factory=Counter)
    entity_lengths: Counter[int] = field(default_factory=Counter)
    negative_document_count: int = 0
    context_count: int = 0
    finding_log: FindingLog = field(default_factory=lambda: FindingLog(is_exhaustive=True))
    _label_spellings: dict[str, str] = field(default_factory=dict)

    def add_document(self, document: Document) -> None:
        sentences = Segmenter().split_sentences(document)
        self.document_lengths[len(document.text)] += 1
        self.sentence_lengths.update(len(sentence.word_spans) for sentence in sentences)
        self.negative_document_count += not document.entities
        self.context_count += sum(len(sentence.contexts) for sentence in sentences)
        sentence_starts = [sentence.start for sentence in sentences]
        for entity in document.entities:
            self.label_counts[entity.label] += 1
            self.entity_lengths[len(entity.text)] += 1
            if bisect_right(sentence_starts, entity.start) != bisect_right(sentence_starts, entity.end - 1):
                self._add_finding("kept spans that cross a sentence boundary", document, quote_value(entity.text))
            spelling = self._label_spellings.setdefault(entity.label.casefold(), entity.label)
            if spelling != entity.label and self.label_counts[entity.label] == 1:
                self._add_finding("labels that differ only in case", document, f"{entity.label}, {spelling}")

    def build_summary(self) -> dict[str, Any]:
        """Return what `inspect --json` prints."""
        findings = sorted(self.finding_log.findings, key=lambda finding: (finding.source, finding.line or 0))
        return {
            "documents": self.document_lengths.total(),
            "sentences": self.sentence_lengths.total(),
            "tokens": sum(length * count for length, count in self.sentence_lengths.items()),
            "entities": self.label_counts.total(),
            "documents_without_entities": self.negative_document_count,
            "contexts": self.context_count,
            "labels": dict(self.label_counts.most_common()),
            "lengths": {
                "document_characters": _summarise_lengths(self.document_lengths),
                "sentence_tokens": _summarise_lengths(self.sentence_lengths),
                "entity_characters": _summarise_lengths(self.entity_lengths),
            },
            "finding_counts": dict(self.finding_log.counts),
            "findings": [
                {"kind": item.kind, "file": item.source, "line": item.line, "detail": item.detail} for item in findings
            ],
        }

    def _add_finding(self, kind: str, document: Document, detail: str) -> None:
        self.finding_log.add_finding(kind, document.source, document.line, detail)


def inspect_file(path: str | Path, options: ReadOptions) -> Inspection:
    inspection = Inspection()
    for document in read_documents(path, options, inspection.finding_log):
        inspection.add_document(document)
    return inspection


def _summarise_lengths(length_counts: Counter[int]) -> dict[str, float]:
    """Return the minimum, lower median, mean and maximum, which are all 0 without any lengths."""
    if not length_counts:
        return dict.fromkeys(("min", "median", "mean", "max"), 0)
    lengths, total = sorted(length_counts), length_counts.total()
    cumulative_counts = list(accumulate(length_counts[length] for length in lengths))
    return {
        "min": lengths[0],
        "median": lengths[bisect_right(cumulative_counts, (total - 1) // 2)],
        "mean": round(sum(length * count for length, count in length_counts.items()) / total, 2),
        "max": lengths[-1],
    }
