"""A small training run on bundled data. The data is model-written and model-labelled, and its names are fictional."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sidelight.document import Document
from sidelight.formats import read_documents
from sidelight.inference import load_tagger
from sidelight.inference.export import export_model
from sidelight.training import train_tagger

DATA_DIRECTORY = Path(__file__).parent / "data"
DEMO_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class DemoResult:
    """Test sentences whose names occur in the corpus but not in the training data, and two taggings of them."""

    gold: list[Document]
    with_retrieval: list[Document]
    without_retrieval: list[Document]


def train_and_compare(
    output_directory: Path | None = None, device: str = "auto", precision: str = "auto"
) -> DemoResult:
    """Train on the bundled data. The model is deleted afterwards unless `output_directory` is given."""
    gold = list(read_documents(DATA_DIRECTORY / "test.jsonl"))
    texts = [document.text for document in gold]
    with TemporaryDirectory() as temporary_directory:
        model_directory = output_directory or Path(temporary_directory) / "model"
        with_retrieval = train_tagger(
            DATA_DIRECTORY / "train.jsonl",
            dev=DATA_DIRECTORY / "dev.jsonl",
            corpus=DATA_DIRECTORY / "corpus.txt",
            output_directory=model_directory,
            encoder=DEMO_ENCODER,
            epochs=4,
            device=device,
            precision=precision,
        ).tag_texts(texts)
        plain_directory = Path(temporary_directory) / "without-corpus"
        export_model(model_directory, plain_directory, without_corpus=True)
        without_retrieval = load_tagger(plain_directory, device=device, precision=precision).tag_texts(texts)
    return DemoResult(gold, with_retrieval, without_retrieval)
