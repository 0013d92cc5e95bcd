"""Token marginals in torch, for the CL-KL loss, which needs their gradient."""

from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence

from sidelight.network.crf import ConditionalRandomField

# A finite score, because the gradient of logsumexp over -inf alone is NaN.
_ILLEGAL_SCORE = -1e4


def _compute_prefix_scores(sentences: Sequence[torch.Tensor], transitions: torch.Tensor) -> list[torch.Tensor]:
    """Return, for each [word, tag] of `sentences`, the log sum of the paths that reach it, without its emission."""
    padded = pad_sequence(list(sentences))
    steps = [transitions[-1, :-1].expand(len(sentences), -1)]
    for emissions in padded[:-1].unbind():
        steps.append(((steps[-1] + emissions)[:, :, None] + transitions[:-1, :-1]).logsumexp(dim=1))
    return [scores[: len(sentence)] for scores, sentence in zip(torch.stack(steps, dim=1), sentences, strict=True)]


def compute_log_marginals(
    crf: ConditionalRandomField, emissions: torch.Tensor, lengths: Sequence[int], temperature: float = 1.0
) -> torch.Tensor:
    """Return [word, tag] on the CPU: the log marginals, divided by `temperature` and normalised again."""
    emissions = emissions.cpu()
    transitions = torch.where(torch.from_numpy(crf.tag_set.is_legal), crf.transitions.cpu(), _ILLEGAL_SCORE)
    sentences = emissions.split(list(lengths))
    forward = _compute_prefix_scores(sentences, transitions)
    backward = _compute_prefix_scores([sentence.flip(0) for sentence in sentences], transitions.T)
    scores = torch.cat(forward) + emissions + torch.cat([scores.flip(0) for scores in backward])
    return (scores / temperature).log_softmax(dim=1)


def compute_token_divergence(
    crf: ConditionalRandomField,
    emissions: torch.Tensor,
    target_emissions: torch.Tensor,
    lengths: Sequence[int],
    temperature: float,
) -> torch.Tensor:
    """Return temperature² × KL(target ‖ model), summed over words. The target gets no gradient."""
    with torch.no_grad():
        target = compute_log_marginals(crf, target_emissions, lengths, temperature)
    difference = target - compute_log_marginals(crf, emissions, lengths, temperature)
    return (temperature**2 * (target.exp() * difference).sum()).to(emissions.device)
