"""Building of a stored index."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sidelight.artifacts.checksums import compute_file_checksum
from sidelight.artifacts.job import (
    check_job_directory,
    check_outside_inputs,
    delete_damaged_files,
    is_job_finished,
    run_job,
)
from sidelight.artifacts.manifest import (
    MANIFEST_NAME,
    compute_json_checksum,
    get_artifact_kind,
    read_json,
    read_manifest,
    write_manifest,
)
from sidelight.document import Document, Sentence
from sidelight.errors import SidelightError
from sidelight.formats.options import ReadOptions
from sidelight.formats.raw import list_input_files
from sidelight.retrieval.corpus import Corpus, is_index, open_shards, read_corpus
from sidelight.retrieval.merging import merge_appended_shards
from sidelight.retrieval.settings import METHODS, VECTOR_METHODS
from sidelight.segmentation import Segmenter

if TYPE_CHECKING:
    from sidelight.encoder.hardware import Hardware
    from sidelight.retrieval.token_vectors import TokenEncoder

_SAMPLE_SIZE = 500


def compute_corpus_checksum(paths: Sequence[Path]) -> str:
    """Return a checksum of the files' contents. A pipe is not read, and a missing file is an error."""
    files = [file.path for file in list_input_files([path for path in paths if not is_index(path)])]
    files += [path / MANIFEST_NAME for path in paths if is_index(path)]
    return compute_json_checksum([compute_file_checksum(Path(file)) for file in files if Path(file).is_file()])


def sample_sentences(corpus: Corpus) -> list[Sentence]:
    texts = [corpus.get_hit(index, 0).text for index in range(0, len(corpus), max(1, len(corpus) // _SAMPLE_SIZE))]
    return [sentence for text in texts for sentence in Segmenter().split_sentences(Document(text))]


def select_token_encoder(
    name: str | None,
    layer: int | None,
    corpus_paths: Sequence[Path],
    sentences: Sequence[Sentence],
    hardware: "Hardware",
    allow_pickle: bool = False,
) -> "TokenEncoder":
    """Return the encoder `name`, else the one that an index in `corpus_paths` holds, else the script's default."""
    from sidelight.encoder.alignment import WordAligner
    from sidelight.encoder.defaults import check_vocabulary, select_default_encoders
    from sidelight.retrieval.token_vectors import TokenEncoder, VectorSource

    for path in corpus_paths:
        if get_artifact_kind(path) == "index" and (values := read_manifest(path, "index")["vectors"]):
            source = VectorSource(**values)
            if name in (None, source.name) and layer in (None, source.layer):
                return TokenEncoder.load(path, source, hardware)
    name = name or select_default_encoders([sentence.text for sentence in sentences]).retrieval
    encoder = TokenEncoder.from_checkpoint(name, layer, hardware, allow_pickle)
    check_vocabulary(name, WordAligner(encoder.tokenizer), sentences)
    return encoder


def check_method(method: str) -> None:
    if method not in ("auto", *METHODS) or method == "none":
        raise SidelightError(f"--retrieval {method} is not a search method. Use auto, {', '.join(METHODS[1:])}.")


def build_index(
    paths: Sequence[Path],
    output_directory: Path,
    *,
    retrieval: str = "auto",
    retrieval_encoder: str | None = None,
    layer: int | None = None,
    append: bool = False,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    precision: str = "auto",
    allow_pickle: bool = False,
    read_options: ReadOptions | None = None,
) -> Corpus:
    """Store the distinct passages of `paths` with an inverted index, and with token vectors for BERTScore.

    Vectors are stored if `retrieval` is a BERTScore method, or is "auto" with `retrieval_encoder` or `layer`.
    With `append`, the passages that the index lacks become new shards of it.
    """
    check_method(retrieval)
    options = read_options or ReadOptions()
    check_outside_inputs(output_directory, paths)
    check_job_directory(output_directory, "index", resume=resume, overwrite=overwrite or resume or append)
    base = read_manifest(output_directory, "index") if append else {"shards": [], "vectors": None}
    has_vectors = retrieval in VECTOR_METHODS or (retrieval == "auto" and bool(retrieval_encoder or layer))
    has_vectors |= base["vectors"] is not None
    inputs = {
        "the corpus": compute_corpus_checksum(paths),
        "the file options": repr(options),
        "--append": append,
        "the retrieval encoder": [retrieval_encoder, layer] if has_vectors else None,
    }
    if resume and is_job_finished(output_directory, inputs):
        return read_corpus([output_directory], options)
    with run_job(output_directory, "index", inputs, resume=resume, overwrite=overwrite or append):
        if append:  # Read again under the lock: another process may have appended since.
            base = read_json(output_directory / MANIFEST_NAME)["content"]
        else:
            delete_damaged_files(output_directory)
        corpus = read_corpus(paths, options, open_shards(output_directory, base["shards"]), output_directory)
        if append and not has_vectors:  # Vectors are stored per shard, so merging would encode them again.
            corpus = Corpus(merge_appended_shards(corpus.shards, output_directory))
        files = [output_directory / f"{shard.name}.safetensors" for shard in corpus.shards]
        content: dict[str, Any] = {
            "shards": [shard.name for shard in corpus.shards],
            "vectors": None,
            "job_checksum": compute_json_checksum(inputs),
        }
        if has_vectors:
            from sidelight.encoder.hardware import select_hardware

            encoder = select_token_encoder(
                retrieval_encoder,
                layer,
                [output_directory] * append + list(paths),
                sample_sentences(corpus),
                select_hardware(device, precision),
                allow_pickle,
            )
            files.append(encoder.save(output_directory))
            files += [output_directory / name for name in encoder.encode_corpus(corpus, output_directory)]
            content["vectors"] = asdict(encoder.source)
        write_manifest(output_directory, "index", content, files)
        corpus = Corpus(open_shards(output_directory, content["shards"]))
    return corpus
