"""Pooling of a word's tag scores with those of its mentions in the contexts."""

import numpy as np
import torch

from sidelight.network.tag_set import TagSet

_MENTION_WEIGHT = 0.7
# Limits the ratio of two tag potentials, so that the sum for each label is positive in fp32.
_MIN_LOG_POTENTIAL = -60.0


def _compute_label_scores(emissions: torch.Tensor, membership: torch.Tensor) -> torch.Tensor:
    """Map [word, tag] to [word, label]: the log sum over each label's tags. `membership` is [tag, label]."""
    maxima = emissions.detach().amax(dim=1, keepdim=True)
    return ((emissions - maxima).clamp(min=_MIN_LOG_POTENTIAL).exp() @ membership).log() + maxima


def pool_mentions(
    emissions: torch.Tensor, mention_emissions: torch.Tensor, word_indices: np.ndarray, tag_set: TagSet
) -> torch.Tensor:
    """Move the label scores of each word in `emissions` towards the mean of its mentions, more so for more mentions.

    Within a label the differences between tags stay the word's own, because a mention has other neighbours.

    Args:
        mention_emissions: [mention, tag]
        word_indices: [mention], the row of `emissions` that each mention repeats.
    """
    device = emissions.device
    labels, label_indices = np.unique(tag_set.tag_labels, return_inverse=True)
    membership = torch.from_numpy(label_indices[:, None] == np.arange(len(labels))).to(device, torch.float32)
    rows, mention_rows, counts = np.unique(word_indices, return_inverse=True, return_counts=True)
    row_tensor, count_tensor = torch.from_numpy(rows).to(device), torch.from_numpy(counts[:, None]).to(device)
    totals = emissions.new_zeros(len(rows), emissions.shape[1])
    totals = totals.index_add(0, torch.from_numpy(mention_rows).to(device), mention_emissions)
    mention_scores = _compute_label_scores(totals / count_tensor, membership)
    differences = mention_scores - _compute_label_scores(emissions.index_select(0, row_tensor), membership)
    weights = _MENTION_WEIGHT * count_tensor / (count_tensor + 1)
    return emissions.index_add(0, row_tensor, (weights * differences) @ membership.T)
