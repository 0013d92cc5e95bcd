"""Sidelight, the transformers pipeline and Flair, each at its defaults. A loader imports only its own library."""

from collections.abc import Callable


def load_sidelight(model: str, precision: str = "auto", *corpus: str) -> Callable[[list], list]:
    import sidelight

    tagger = sidelight.load_tagger(model, precision=precision, corpus=corpus, device="cpu")
    return lambda texts: [
        [(entity.start, entity.end, entity.label) for entity in document.entities]
        for document in tagger.tag_texts(texts)
    ]


def load_pipeline(directory: str) -> Callable[[list], list]:
    import transformers

    transformers.logging.set_verbosity_error()
    pipeline = transformers.pipeline("ner", directory, aggregation_strategy="simple", device="cpu")
    return lambda texts: [
        [(entity["start"], entity["end"], entity["entity_group"]) for entity in entities]
        for entities in pipeline(texts)
    ]


def load_flair(directory: str) -> Callable[[list], list]:
    """The tagger has the checkpoint's encoder and classifier, and neither a recurrent layer nor a CRF."""
    import flair
    import torch
    import transformers
    from flair.data import Dictionary, Sentence
    from flair.embeddings import TransformerWordEmbeddings
    from flair.models import SequenceTagger

    flair.device = torch.device("cpu")
    flair.logger.setLevel("ERROR")
    transformers.logging.set_verbosity_error()
    checkpoint = transformers.AutoModelForTokenClassification.from_pretrained(directory)
    tags = Dictionary(add_unk=False)
    for _, tag in sorted(checkpoint.config.id2label.items()):
        tags.add_item(tag)
    embeddings = TransformerWordEmbeddings(directory)
    tagger = SequenceTagger(embeddings, tags, "ner", use_crf=False, use_rnn=False, reproject_embeddings=False).eval()
    tagger.linear = checkpoint.classifier

    def tag_sentences(word_lists: list) -> list:
        sentences = [Sentence(words) for words in word_lists]
        tagger.predict(sentences)
        return [[(span[0].idx, span[-1].idx, span.tag) for span in item.get_spans("ner")] for item in sentences]

    return tag_sentences
