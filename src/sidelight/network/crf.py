"""The CRF's parameters and losses. Inference runs on the CPU, where its many small steps are fastest."""

from collections.abc import Sequence

import numpy as np
import torch

from sidelight.network.lattice import Posterior
from sidelight.network.tag_set import TagSet

# Makes an uncertain word move towards its given tag, while a confident one keeps an open tag.
OPEN_TAG_PENALTY = 1.0


def _attach_gradient(scores: torch.Tensor, gradient: np.ndarray) -> torch.Tensor:
    """Return a scalar whose value is 0 and whose gradient with respect to `scores` is `gradient`."""
    return ((scores - scores.detach()) * torch.from_numpy(gradient.astype(np.float32)).to(scores.device)).sum()


class ConditionalRandomField(torch.nn.Module):
    def __init__(self, tag_set: TagSet) -> None:
        super().__init__()
        self.tag_set = tag_set
        self.transitions = torch.nn.Parameter(torch.zeros(tag_set.is_legal.shape))

    def get_legal_transitions(self) -> np.ndarray:
        return np.where(self.tag_set.is_legal, self.transitions.detach().cpu().numpy(), -np.inf)

    def compute_loss(
        self, emissions: torch.Tensor, tags: np.ndarray, lengths: Sequence[int], is_open: np.ndarray | None = None
    ) -> torch.Tensor:
        """Return the negative log-likelihood of `tags` [word] under `emissions` [word, tag], summed over sentences.

        `is_open` [word, tag] marks other tags that count as correct, less `OPEN_TAG_PENALTY`. The gradient is the
        expected count of each emission and transition over all paths, minus that over the correct paths.
        """
        scores, transitions = emissions.detach().cpu().numpy(), self.get_legal_transitions()
        offsets = np.where(np.zeros(scores.shape, bool) if is_open is None else is_open, -OPEN_TAG_PENALTY, -np.inf)
        offsets[np.arange(len(tags)), tags] = 0
        posterior = Posterior(scores, transitions, lengths)
        correct = Posterior(scores + offsets, transitions, lengths)
        transition_gradient = posterior.compute_transition_counts() - correct.compute_transition_counts()
        return (
            float((posterior.log_partitions - correct.log_partitions).sum())
            + _attach_gradient(emissions, posterior.marginals - correct.marginals)
            + _attach_gradient(self.transitions, transition_gradient)
        )

    def compute_divergence(
        self, emissions: torch.Tensor, target_emissions: torch.Tensor, lengths: Sequence[int]
    ) -> torch.Tensor:
        """Return KL(target ‖ model) between the distributions over tag sequences. Only `emissions` gets a gradient."""
        scores, target_scores = emissions.detach().cpu().numpy(), target_emissions.detach().cpu().numpy()
        transitions = self.get_legal_transitions()
        posterior, target = Posterior(scores, transitions, lengths), Posterior(target_scores, transitions, lengths)
        value = (target.marginals * (target_scores - scores)).sum()
        value += (posterior.log_partitions - target.log_partitions).sum()
        return float(value) + _attach_gradient(emissions, posterior.marginals - target.marginals)
