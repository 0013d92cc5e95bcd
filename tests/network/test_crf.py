"""The CRF against exhaustive enumeration of tag sequences."""

import itertools

import numpy as np
import pytest
import torch
from seqeval.metrics.sequence_labeling import get_entities

from sidelight.network.crf import OPEN_TAG_PENALTY, ConditionalRandomField
from sidelight.network.lattice import Posterior, compute_margins, find_best_tags
from sidelight.network.tag_set import TagSet, WordSpan
from sidelight.network.token_marginals import compute_token_divergence

TAG_SETS = {
    "bio": TagSet.from_labels(["A", "B"], "bio"),
    "bioes": TagSet.from_labels(["A"], "bioes"),
    "iob1": TagSet(["I-A", "O", "B-A", "I-B"], inside_can_start=True),
}


def enumerate_paths(emissions, crf):
    """Return the legal tag sequences and their differentiable scores."""
    boundary = len(crf.tag_set.tags)
    paths = torch.tensor(list(itertools.product(range(boundary), repeat=len(emissions))))
    padded = torch.nn.functional.pad(paths, (1, 1), value=boundary)
    is_legal = torch.from_numpy(crf.tag_set.is_legal)[padded[:, :-1], padded[:, 1:]].all(dim=1)
    scores = emissions[torch.arange(len(emissions)), paths].double().sum(dim=1)
    scores = scores + crf.transitions[padded[:, :-1], padded[:, 1:]].double().sum(dim=1)
    return paths[is_legal].numpy(), scores[is_legal]


@pytest.fixture(params=itertools.product(TAG_SETS, [1.0, 30.0], range(4)), ids=str)
def case(request):
    name, scale, seed = request.param
    torch.manual_seed(seed)
    crf = ConditionalRandomField(TAG_SETS[name])
    crf.transitions.data.normal_()
    lengths = torch.randint(1, 5, (4,)).tolist()
    emissions = (scale * torch.randn(sum(lengths), len(crf.tag_set.tags))).requires_grad_()
    return crf, emissions, lengths


def test_partition_marginals_best_path_and_span_probabilities(case):
    crf, emissions, lengths = case
    arguments = emissions.detach().numpy(), crf.get_legal_transitions(), lengths
    posterior, best_tags = Posterior(*arguments), find_best_tags(*arguments)
    for index, (start, end) in enumerate(itertools.pairwise([0, *itertools.accumulate(lengths)])):
        paths, scores = enumerate_paths(emissions[start:end].detach(), crf)
        probabilities = scores.softmax(dim=0).detach().numpy()
        marginals = np.einsum("p,pwt->wt", probabilities, np.eye(emissions.shape[1])[paths])
        assert posterior.log_partitions[index] == pytest.approx(scores.logsumexp(dim=0).item(), abs=1e-9)
        np.testing.assert_allclose(posterior.marginals[start:end], marginals, atol=1e-9)
        tags = best_tags[start:end]
        assert tags.tolist() == paths[probabilities.argmax()].tolist()
        for span in crf.tag_set.decode_spans(tags):
            span_tags = tags[span.start : span.end]
            has_span = [
                (path[span.start : span.end] == span_tags).all() and span in crf.tag_set.decode_spans(path)
                for path in paths
            ]
            actual = posterior.compute_span_probability(start + span.start, span_tags, crf.tag_set.continues)
            assert actual == pytest.approx(probabilities[has_span].sum(), abs=1e-9)


def test_margin_is_the_distance_to_the_best_path_with_another_tag(case):
    crf, emissions, lengths = case
    expected = []
    for rows in emissions.detach().split(lengths):
        paths, scores = enumerate_paths(rows, crf)
        expected += [(scores.max() - scores[is_other].max()).item() for is_other in (paths != paths[scores.argmax()]).T]
    actual = compute_margins(emissions.detach().numpy(), crf.get_legal_transitions(), lengths)
    np.testing.assert_allclose(actual, expected, atol=1e-9)


def test_loss_and_its_gradients(case):
    crf, emissions, lengths = case
    enumerations = [enumerate_paths(rows, crf) for rows in emissions.split(lengths)]
    tags = np.concatenate([paths[len(paths) // 2] for paths, _ in enumerations])
    expected = -sum(scores.log_softmax(dim=0)[len(scores) // 2] for _, scores in enumerations)
    actual = crf.compute_loss(emissions, tags, lengths)
    assert actual.item() == pytest.approx(expected.item(), rel=1e-5)
    gradients = [torch.autograd.grad(loss, [emissions, crf.transitions]) for loss in (actual, expected)]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=0)


def test_divergence_and_its_gradient(case):
    crf, emissions, lengths = case
    target = torch.randn_like(emissions)
    expected = 0
    for rows, target_rows in zip(emissions.split(lengths), target.split(lengths), strict=True):
        model_log, target_log = (enumerate_paths(values, crf)[1].log_softmax(dim=0) for values in (rows, target_rows))
        expected += (target_log.exp() * (target_log - model_log)).sum()
    actual = crf.compute_divergence(emissions, target, lengths)
    assert actual.item() == pytest.approx(expected.item(), rel=1e-4)
    torch.testing.assert_close(
        *(torch.autograd.grad(loss, emissions) for loss in (actual, expected)), atol=1e-5, rtol=0
    )


@pytest.mark.parametrize("scheme", ["bio", "bioes"])
def test_legal_sequences_are_exactly_the_encodings_of_entities(scheme):
    tag_set = TagSet.from_labels(["A", "creative-work"], scheme)
    boundary = len(tag_set.tags)
    for path in itertools.product(range(boundary), repeat=3):
        spans = tag_set.decode_spans(np.array(path))
        is_legal = all(tag_set.is_legal[pair] for pair in itertools.pairwise([boundary, *path, boundary]))
        assert is_legal == (tuple(tag_set.encode_spans(spans, 3)) == path)
        if is_legal:
            entities = get_entities([tag_set.tags[tag] for tag in path])
            assert spans == [WordSpan(start, last + 1, label) for label, start, last in entities]


def test_extreme_scores_of_illegal_tags_give_a_legal_path_and_finite_marginals():
    crf = ConditionalRandomField(TagSet.from_labels(["A"], "bio"))
    emissions = np.tile([[1e4, 0, 0], [0, 0, 1e4]], (500, 1)).astype(np.float32)[1:]
    tags = find_best_tags(emissions, crf.get_legal_transitions(), [len(emissions)])
    assert all(crf.tag_set.is_legal[pair] for pair in itertools.pairwise([3, *tags, 3]))
    marginals = Posterior(emissions, crf.get_legal_transitions(), [len(emissions)]).marginals
    np.testing.assert_allclose(marginals.sum(axis=1), 1)


def test_loss_with_open_tags_sums_over_the_correct_paths(case):
    crf, emissions, lengths = case
    outside = int(crf.tag_set.is_outside.argmax())
    is_correct = crf.tag_set.is_outside | (crf.tag_set.tag_labels == "A")
    is_open = np.arange(sum(lengths))[:, None] % 3 * is_correct > 0
    expected = 0
    for rows, open_rows in zip(emissions.split(lengths), np.split(is_open, np.cumsum(lengths)[:-1]), strict=True):
        paths, scores = enumerate_paths(rows, crf)
        is_allowed = (open_rows[np.arange(len(rows)), paths] | (paths == outside)).all(axis=1)
        penalties = torch.from_numpy(OPEN_TAG_PENALTY * (paths != outside).sum(axis=1))
        expected += scores.logsumexp(dim=0) - (scores - penalties)[is_allowed].logsumexp(dim=0)
    actual = crf.compute_loss(emissions, np.full(sum(lengths), outside), lengths, is_open)
    assert actual.item() == pytest.approx(expected.item(), rel=1e-5, abs=1e-6)
    gradients = [torch.autograd.grad(loss, [emissions, crf.transitions]) for loss in (actual, expected)]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=0)


def test_token_divergence_at_a_temperature(case):
    crf, emissions, lengths = case
    target_emissions, temperature = emissions.detach().flip(0), 2.0

    def enumerate_log_marginals(all_rows):
        columns = []
        for rows in all_rows.split(lengths):
            paths, scores = enumerate_paths(rows, crf)
            has_tag = torch.from_numpy(paths[:, :, None] == np.arange(rows.shape[1]))
            columns.append(torch.where(has_tag, scores[:, None, None], -1e4).logsumexp(dim=0))
        return (torch.cat(columns) / temperature).log_softmax(dim=1)

    target = enumerate_log_marginals(target_emissions).detach()
    expected = temperature**2 * (target.exp() * (target - enumerate_log_marginals(emissions))).sum()
    actual = compute_token_divergence(crf, emissions, target_emissions, lengths, temperature)
    assert actual.item() == pytest.approx(expected.item(), rel=1e-4, abs=1e-4)
    gradients = [torch.autograd.grad(loss, [emissions, crf.transitions]) for loss in (actual, expected)]
    torch.testing.assert_close(*gradients, atol=2e-3, rtol=0)
