import torch

from sidelight.training.optimizer import Optimizer, compute_rate_factor


def test_chunked_update_equals_torch_adamw_with_clipping():
    torch.manual_seed(0)
    actual = torch.nn.Parameter(torch.randn(400, 400))
    expected = torch.nn.Parameter(actual.detach().clone())
    optimizer, reference = Optimizer({(0.02, 0.1): [actual]}), torch.optim.AdamW([expected], lr=0.01, weight_decay=0.1)
    for scale in (1.0, 0.001, 5.0):
        expected.grad = scale * (torch.rand(400, 400) + 0.5) * torch.randn(400, 400).sign()
        actual.grad = expected.grad.clone()
        torch.nn.utils.clip_grad_norm_([expected], 1.0)
        reference.step()
        optimizer.apply_gradients(0.5)
    torch.testing.assert_close(actual, expected, atol=1e-5, rtol=0)


def test_learning_rate_rises_and_then_falls_linearly():
    assert [compute_rate_factor(step, 6, 0.4) for step in range(6)] == [0.5, 1, 1, 0.75, 0.5, 0.25]
