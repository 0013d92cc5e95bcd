"""The report's tables, as rows of plain text."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sidelight.experiments import paper
from sidelight.experiments.claims import format_comparison
from sidelight.experiments.methods import format_method
from sidelight.experiments.summary import Summary


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]


def create_table(caption: str, records: Iterable[Mapping[str, str | None]]) -> list[Table]:
    """Return a table of the columns that have a value, or no table if there is none."""
    rows = list(records)
    keys = dict.fromkeys(key for row in rows for key in row)
    header = [key for key in keys if any(row.get(key) for row in rows)]
    return [Table(caption, header, [[row.get(key) or "" for key in header] for row in rows])] if header else []


def _format_optional(value: float | None, template: str) -> str | None:
    return None if value is None else template.format(value)


def _format_range(values: Summary) -> str:
    spread = f" ({100 * values['min']:.2f} to {100 * values['max']:.2f})" if len(values["values"]) > 1 else ""
    return f"{100 * values['median']:.2f}{spread}"


def group_scores(study: Summary) -> Iterator[tuple[str, list[Summary]]]:
    """Yield a caption and the rows of `scores` for each encoder."""
    layer_count = study["signature"]["encoder_layers"]
    for encoder in dict.fromkeys(row["encoder"] for row in study["scores"]):
        caption = f"{study['name']}, {encoder}" + (f", first {layer_count} layer(s)" if layer_count else "")
        yield caption, [row for row in study["scores"] if row["encoder"] == encoder]


def build_claim_tables(study: Summary) -> list[Table]:
    has_encoders = len(study["signature"]["encoders"]) > 1
    records = (
        {"claim": claim["statement"], "encoder": claim["encoder"] if has_encoders else None}
        | {"verdict": claim["verdict"], "evidence": claim["evidence"]}
        for claim in study["claims"]
    )
    return create_table(study["name"], records)


def build_statistics_tables(study: Summary) -> list[Table]:
    statistics, keys = study["statistics"], ("train", "dev", "test", "tags", "mean length")
    rows = {"ours": (*statistics["sentence_counts"], statistics["tag_count"], statistics["mean_length"])}
    if study["source"] in paper.STATISTICS:
        rows["paper"] = paper.STATISTICS[study["source"]]
    records = (
        {"source": name, **dict(zip(keys, [*(f"{count:,}" for count in row[:4]), f"{row[4]:.2f}"], strict=True))}
        for name, row in rows.items()
    )
    return create_table(study["name"], records)


def _describe_scores(study: Summary, row: Summary) -> dict[str, str | None]:
    is_plain, has_labels = row["is_tested_without_context"], study["statistics"]["tag_count"] > 2
    paper_micro, paper_macro = (
        None if is_plain else table.get(study["paper_name"], {}).get(row["method"])
        for table in (paper.MICRO_F1, paper.MACRO_F1)
    )
    note = ", tested without context" if is_plain else ""
    if row["dropped_corpus_count"]:
        note = f" (dev scores dropped the corpus in {row['dropped_corpus_count']} run(s))"
    return {
        "method": format_method(row["method"], row["alpha"]) + note,
        "seeds": str(len(row["seeds"])),
        "micro F1": _format_range(row["micro_f1"]),
        "paper": _format_optional(paper_micro, "{:.2f}"),
        "macro F1": _format_range(row["macro_f1"]) if has_labels else None,
        "paper, macro": _format_optional(paper_macro, "{:.2f}"),
        "against no context": row["against_no_context"] and format_comparison(**row["against_no_context"]),
    }


def build_score_tables(study: Summary) -> Iterator[Table]:
    for caption, rows in group_scores(study):
        yield from create_table(caption, (_describe_scores(study, row) for row in rows))


def _describe_coverage(study: Summary, row: Summary) -> dict[str, str | None]:
    paper_values = paper.COVERAGE.get(study["paper_name"], {}).get(row["method"])
    if paper_values is None or row["alpha"] not in (None, paper.SELECTED_ALPHAS[study["paper_name"]]):
        paper_values = None
    record: dict[str, str | None] = {"method": format_method(row["method"], row["alpha"])}
    for index, split in enumerate(("train", "test")):
        record[f"words, {split}"] = f"{100 * row['words'][index]:.1f}"
        record[f"paper, {split}"] = f"{paper_values[index]:.1f}" if paper_values else None
    return record | {
        "entities, train": f"{100 * row['entities'][0]:.1f}",
        "entities, test": f"{100 * row['entities'][1]:.1f}",
    }


def build_coverage_tables(study: Summary) -> list[Table]:
    if not (coverage := study["coverage"]):
        return []
    caption = "{}: {:,} training and {:,} test sentences with entities".format(
        study["name"], *coverage["sentence_counts"]
    )
    return create_table(caption, (_describe_coverage(study, row) for row in coverage["methods"]))


def build_sweep_tables(study: Summary) -> list[Table]:
    records = (
        {"encoder": sweep["encoder"], "method": format_method(sweep["method"])}
        | {f"α = {alpha:g}": "unfinished" if f1 is None else f"{100 * f1:.2f}" for alpha, f1 in sweep["dev_f1"].items()}
        | {"selected": _format_optional(sweep["alpha"], "{:g}")}
        | {"paper": _format_optional(paper.SELECTED_ALPHAS.get(study["paper_name"]), "{:g}")}
        for sweep in study["sweeps"]
    )
    return create_table(study["name"], records)


def build_time_tables(study: Summary) -> Iterator[Table]:
    paper_hours = paper.HOURS.get(study["paper_name"], {})
    for caption, rows in group_scores(study):
        records = (
            {
                "method": format_method(row["method"], row["alpha"]),
                "epochs": str(len(row["dev_curve"])),
                "time": str(timedelta(seconds=round(row["seconds"]["median"]))),
                "paper, on an A100": _format_optional(paper_hours.get(row["method"]), "{:g} hours"),
            }
            for row in rows
            if not row["is_tested_without_context"]
        )
        yield from create_table(caption, records)


def build_example_tables(study: Summary) -> Iterator[Table]:
    coverage = study["coverage"] or {"example_sentences": []}
    for index, sentence in enumerate(coverage["example_sentences"]):
        records = (
            {"method": format_method(row["method"], row["alpha"])}
            | {"context": " ¦ ".join(row["example_contexts"][index]) or "(none)"}
            for row in coverage["methods"]
        )
        yield from create_table(f"{study['name']}: {sentence}", records)


def _format_setting(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_format_setting, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def build_signature_tables(study: Summary) -> list[Table]:
    settings = study["signature"] | study["run_settings"]
    return create_table(
        study["name"],
        (
            {"key": key, "value": _format_setting(value)}
            for key, value in settings.items()
            if value not in (None, {}, [])
        ),
    )
