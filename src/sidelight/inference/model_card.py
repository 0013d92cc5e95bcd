"""The model card, which states which of the user's text a model directory holds."""

import re
from pathlib import Path

from sidelight.artifacts.atomic_file import replace_atomically
from sidelight.inference.model import Model

_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(@.+)?", re.ASCII)


def describe_stored_text(model: Model) -> list[str]:
    """Return one sentence for each kind of the user's text that is stored with `model`."""
    retriever = model.retriever
    statements = {
        f"The full text of {len(retriever.corpus):,} corpus passages, with their file paths.": retriever.corpus,
        "A language model of the training text, such as its word trigrams.": retriever.language_model,
        f"{len(model.gazetteer):,} gazetteer names.": model.gazetteer,
        f"{len(model.training_links):,} training mentions with their identifiers.": model.training_links,
        "Hashes of the words of the training text, with counts.": retriever.prior.lexicon,
        "Hashes of the training sentences and mentions, which can confirm a guessed text.": model.training_record,
    }
    return [statement for statement, part in statements.items() if part] or [
        "No passage, n-gram, gazetteer name or file path."
    ]


def format_save_notice(model: Model, directory: Path) -> str:
    return "\n  ".join([f"Saved to {directory}. Your text in it:", *describe_stored_text(model)])


def _format_code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def _build_front_matter(encoder_name: str) -> list[str]:
    """The Hub rejects a `base_model` that is not a repository name, as a local encoder's name is not."""
    lines = ["library_name: sidelight", "pipeline_tag: token-classification", "tags:", "- named-entity-recognition"]
    match = _HUB_NAME.fullmatch(encoder_name)
    return [*lines, f"base_model: {match[1]}"] if match else lines


def write_model_card(model: Model, directory: Path) -> None:
    summary = model.summary
    dev_f1 = summary.get("dev_f1")
    distilled_count = summary.get("model_labelled_sentence_count")
    distilled = f", and {distilled_count:,} model-labelled ones" if distilled_count else ""
    lines = [
        *("---", *_build_front_matter(summary["encoder"]), "---", ""),
        *("# Sidelight named-entity tagger", ""),
        *('    sidelight tag DIRECTORY_OR_HUB_NAME --text "Some text."', ""),
        f"- Labels: {', '.join(map(_format_code, model.tag_set.labels))}",
        f"- Encoder: {_format_code(summary['encoder'])}, whose licence also applies to these weights",
        f"- Training sentences: {summary['sentence_count']:,}{distilled}",
        f"- Retrieval: {model.retriever.settings.method if model.retriever.corpus else 'no corpus'}",
        f"- Dev F1 at the end of training: {'not measured' if dev_f1 is None else f'{100 * dev_f1:.2f}'}",
        *("", "## Your text in this directory", ""),
        *(f"- {statement}" for statement in describe_stored_text(model)),
        "",
        "`sidelight export MODEL --output DIRECTORY --without-corpus` writes a copy that holds none of your text.",
        "The weights were trained on your data, and any trained network can memorise parts of it.",
    ]
    with replace_atomically(directory / "README.md") as path:
        path.write_text("\n".join(lines) + "\n", encoding="utf-8", errors="backslashreplace")
