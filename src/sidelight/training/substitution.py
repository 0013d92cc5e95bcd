"""Synthetic training sentences in which gazetteer names replace the gold mentions."""

import numpy as np

from sidelight.document import Document, Entity
from sidelight.features.spans import iterate_labelled_sentences
from sidelight.training.examples import Example, build_examples
from dataclasses import replace


def make_augmenter(dataset, model, config):
    pairs = [(s, e) for d in dataset.train for s, e in iterate_labelled_sentences(d) if e]
    names = [e.name for e in model.gazetteer.entries if "," not in e.name and len(e.name.split()) <= 4]
    count = int(config.name_substitution * len(dataset.sentences))

    def augment(epoch):
        g = np.random.default_rng([config.seed, 2, epoch])
        documents = []
        for i in g.integers(len(pairs), size=count):
            sentence, entities = pairs[i]
            text, cursor, new = "", 0, []
            for entity in entities:
                text += sentence.text[cursor : entity.start - sentence.start]
                name = entity.text
                if g.random() < 0.7:
                    name = names[g.integers(len(names))]
                    name = " ".join(w if w.isupper() and len(w) <= 5 else w.lower() for w in name.split())
                    if entity.text[0].isupper() and not entity.text.isupper():
                        name = name[0].upper() + name[1:]
                new.append(Entity(len(text), len(text) + len(name), name, entity.label))
                text += name
                cursor = entity.end - sentence.start
            text += sentence.text[cursor:]
            from sidelight.document import Sentence
            d = Document(text, tuple(new), sentences=(Sentence(text, tuple(model.segmenter.split_words(text))),))
            documents.append(replace(d, sentences=tuple(model.segmenter.split_annotated_sentences(d))))
        return [Example(e.features.remove_gazetteer().remove_corpus() if g.random() < 0.8 else e.features, e.tags) for e in build_examples(documents, model)]

    return augment
