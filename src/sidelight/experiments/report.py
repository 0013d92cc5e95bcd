"""The report, which is built from the stored plan and results alone."""

import base64
import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from sidelight.artifacts.atomic_file import replace_atomically
from sidelight.artifacts.manifest import write_json
from sidelight.errors import SidelightError
from sidelight.experiments import tables
from sidelight.experiments.records import PLAN_NAME, Plan
from sidelight.experiments.results import StudyResults
from sidelight.experiments.summary import Summary, summarize_study
from sidelight.extras import require_extra
from sidelight.rendering.escaping import escape_control_characters

logger = logging.getLogger(__name__)

_EXAMPLES_TITLE = "Example retrievals"
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&#~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_SECTIONS: list[tuple[str, str, Callable[[Summary], Iterable[tables.Table]] | None]] = [
    (
        "The paper's claims",
        "A difference is within noise unless the paired bootstrap gives p < 0.05; p is not corrected for the number of "
        "tests. The late change is dev F1 in the last quarter of the epochs minus the best earlier stretch of that "
        "length, and counts as a fall below -0.5.",
        tables.build_claim_tables,
    ),
    (
        "Table 1: datasets",
        "Sentences in each split, labels plus O, and words per training sentence.",
        tables.build_statistics_tables,
    ),
    (
        "Table 2: test F1",
        "Medians over seeds, with their range. The last column is the difference in micro F1, with its 95% interval "
        "and two-sided p-value from a paired bootstrap over test documents and seeds. The paper trained BioBERT and "
        "XLM-RoBERTa for up to 200 epochs.",
        tables.build_score_tables,
    ),
    (
        "Table 3: coverage",
        "The percentage of entity words, and of whole entities, that occur in their sentence's contexts. "
        "The paper's figures for equation 1 stand beside the α that it selected.",
        tables.build_coverage_tables,
    ),
    ("Dev F1 by epoch", "Lines are medians over seeds, and bands are their range.", None),
    ("The α sweep", "Dev F1, which alone selects α.", tables.build_sweep_tables),
    (
        "Training time",
        "The median time of one run's optimisation steps in one worker, without retrieval and evaluation.",
        tables.build_time_tables,
    ),
    (_EXAMPLES_TITLE, "Test sentences, and what each method retrieved for them.", tables.build_example_tables),
    ("Signature", "Data checksums and settings. Several values mean that runs differ.", tables.build_signature_tables),
]


@dataclass(frozen=True)
class _Section:
    """`figures` holds each figure's caption, file name and base64 data."""

    title: str
    text: str
    tables: list["tables.Table"] = field(default_factory=list)
    figures: list[tuple[str, str, str]] = field(default_factory=list)


def escape_markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", escape_control_characters(text))


def _write_file(path: Path, content: bytes) -> None:
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)


def _write_figures(studies: list[Summary], directory: Path) -> list[tuple[str, str, str]]:
    from sidelight.experiments.figures import build_figures

    entries = []
    for number, figure in enumerate((figure for study in studies for figure in build_figures(study)), 1):
        _write_file(path := directory / f"dev-f1-{number}.svg", figure.svg)
        entries.append((figure.caption, path.name, base64.b64encode(figure.svg).decode()))
    return entries


def _describe_status(studies: list[Summary], versions: dict[str, str]) -> list[str]:
    finished_count, run_count = (sum(study[key] for study in studies) for key in ("finished_run_count", "run_count"))
    lines = [f"{finished_count} of {run_count} training runs have finished."] if run_count else []
    if names := [study["name"] for study in studies if study["is_sampled"]]:
        lines.append(f"Only a sample of the data of {', '.join(names)} is used, so it does not test the paper.")
    return [*lines, f"Versions: {', '.join(f'{name} {version}' for name, version in versions.items())}."]


def write_report(output_directory: str | Path) -> None:
    """Write report.html, report.md, results.json, the figures, and summary.md, which quotes no text of the data."""
    require_extra("experiment", "An experiment's report", "matplotlib")
    directory = Path(output_directory)
    if not (directory / PLAN_NAME).is_file():
        raise SidelightError(f"{directory} has no {PLAN_NAME}. Give the --output of an experiment that has started.")
    plan = Plan.load(directory / PLAN_NAME)
    studies = [summarize_study(StudyResults(study, directory)) for study in plan.studies]
    write_json(directory / "results.json", {"versions": plan.versions, "datasets": studies})
    sections = [
        _Section(title, text, [table for study in studies for table in build_tables(study)])
        if build_tables
        else _Section(title, text, figures=_write_figures(studies, directory))
        for title, text, build_tables in _SECTIONS
    ]
    sections = [section for section in sections if section.tables or section.figures]
    public_sections = [section for section in sections if section.title != _EXAMPLES_TITLE]
    status = _describe_status(studies, plan.versions)
    for name, shown in [("report.html", sections), ("report.md", sections), ("summary.md", public_sections)]:
        suffix = Path(name).suffix
        environment = Environment(
            loader=PackageLoader("sidelight.experiments"),
            autoescape=suffix == ".html",
            finalize=escape_markdown if suffix == ".md" else escape_control_characters,
            trim_blocks=True,
            undefined=StrictUndefined,
        )
        text = environment.get_template(f"report{suffix}.jinja").render(status=status, sections=shown)
        _write_file(directory / name, text.encode())
    logger.info("Wrote %s.", directory / "report.html")
