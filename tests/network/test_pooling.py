import numpy as np
import torch

from sidelight.network.pooling import pool_mentions
from sidelight.network.tag_set import TagSet


def test_label_scores_move_towards_the_mentions_and_boundaries_stay():
    tag_set = TagSet.from_labels(["A", "B"], "bio")
    torch.manual_seed(0)
    emissions, mentions = 5 * torch.randn(3, 5), 5 * torch.randn(3, 5)
    pooled = pool_mentions(emissions, mentions, np.array([2, 0, 2]), tag_set)
    assert pooled[1].tolist() == emissions[1].tolist()
    for row, mention_rows, weight in [(0, [1], 0.7 / 2), (2, [0, 2], 0.7 * 2 / 3)]:
        for tags in ([0], [1, 2], [3, 4]):
            difference = mentions[mention_rows].mean(dim=0)[tags].logsumexp(0) - emissions[row, tags].logsumexp(0)
            torch.testing.assert_close(pooled[row, tags], emissions[row, tags] + weight * difference)
