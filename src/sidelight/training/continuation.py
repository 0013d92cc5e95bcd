"""Continued training: a trained model's weights under a larger tag set, and replay of the data that it has seen."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import torch

from sidelight.document import Document
from sidelight.features.flags import CONTEXT_FLAG, get_flag_rows
from sidelight.inference.model import Model
from sidelight.network.network import Network
from sidelight.network.tag_set import TagSet, split_tag
from sidelight.training.config import TrainingConfig
from sidelight.training.examples import Example, build_examples
from sidelight.training.recipe import PARTIAL_CONTEXT_DROPOUT

_NEW_TAG_PENALTY = 3.0


def inherit_context_dropout(config: TrainingConfig, model: Model) -> TrainingConfig:
    """A model that was trained on bm25 contexts has a non-zero context flag, and by default continues with them."""
    is_trained_on_contexts = model.settings.has_corpus_flags and model.network.flag_embeddings[CONTEXT_FLAG].any()
    if is_trained_on_contexts and config.context_dropout is None and config.retrieval in ("auto", "bm25"):
        return config.model_copy(update={"context_dropout": PARTIAL_CONTEXT_DROPOUT})
    return config


def extend_tag_set(tag_set: TagSet, labels: Collection[str]) -> TagSet:
    """Return `tag_set` followed by the tags of those of `labels` that it lacks, in its own scheme."""
    scheme = "bioes" if any(split_tag(tag)[0] == "E" for tag in tag_set.tags) else "bio"
    added_tags = TagSet.from_labels(set(labels) - set(tag_set.labels), scheme).tags[1:]
    return TagSet(tag_set.tags + added_tags, tag_set.inside_can_start)


@torch.no_grad()
def copy_weights(source: Network, destination: Network) -> None:
    """Copy the head, the transitions and the flags. A new tag starts below the others, so the output is unchanged."""
    old_tag_set, count = source.crf.tag_set, source.head.out_features
    destination.head.weight[count:] = source.head.weight.mean(dim=0)
    destination.head.bias[count:] = source.head.bias.mean() - _NEW_TAG_PENALTY
    destination.head.weight[:count], destination.head.bias[:count] = source.head.weight, source.head.bias
    rows = torch.tensor([*range(count), -1])
    destination.crf.transitions[rows[:, None], rows] = source.crf.transitions
    flag_rows = get_flag_rows(old_tag_set.labels, destination.crf.tag_set.labels)[: len(source.flag_embeddings)]
    destination.flag_embeddings[flag_rows] = source.flag_embeddings


def build_continuation_examples(
    documents: Sequence[Document], model: Model, initial_model: Model, replay_share: float
) -> list[Example]:
    """Return the examples of `documents`. Those that `initial_model` has seen are sampled at `replay_share`.

    In a file that has none of a new label, that label counts as unannotated: its mentions are not trained as O.
    """
    tag_set, record = model.tag_set, initial_model.training_record
    is_new_tag = np.arange(len(tag_set.tags)) >= len(initial_model.tag_set.tags)
    documents_by_source = defaultdict(list)
    for document in documents:
        documents_by_source[document.source].append(document)
    examples = []
    for file_documents in documents_by_source.values():
        file_labels = list({entity.label for document in file_documents for entity in document.entities})
        is_unannotated = is_new_tag & ~np.isin(tag_set.tag_labels, file_labels)
        examples += [replace(item, is_unannotated=is_unannotated) for item in build_examples(file_documents, model)]
    is_seen = [
        bool(record and record.contains_sentence("".join(example.features.text.words)))
        and not is_new_tag[example.tags].any()
        for example in examples
    ]
    if all(is_seen):
        return examples
    return [
        replace(example, sampling_rate=replay_share) if is_replayed else example
        for example, is_replayed in zip(examples, is_seen, strict=True)
    ]
