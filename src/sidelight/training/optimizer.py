"""AdamW with gradient clipping, and its learning-rate schedule."""

import math
from collections.abc import Iterable

import torch

_MAX_GRADIENT_NORM = 1.0
_FIRST_DECAY, _SECOND_DECAY, _EPSILON = 0.9, 0.999, 1e-8
_CHUNK_ELEMENTS = 2**17


def compute_rate_factor(step: int, step_count: int, warmup_share: float, schedule: str = "linear") -> float:
    """Return the share of the peak learning rate: a linear warm-up, then a linear decay to 0 or a constant rate."""
    warmup_count = math.floor(warmup_share * step_count)
    if step < warmup_count:
        return (step + 1) / warmup_count
    return 1.0 if schedule == "constant" else (step_count - step) / (step_count - warmup_count)


class Optimizer(torch.optim.AdamW):
    """torch 2.3 has no fused AdamW for the CPU, so there the update runs in chunks that stay in the cache."""

    def __init__(self, groups: dict[tuple[float, float], list[torch.nn.Parameter]]) -> None:
        """`groups` maps a peak learning rate and a weight decay to parameters."""
        self._parameters = [parameter for parameters in groups.values() for parameter in parameters]
        super().__init__(
            [{"params": values, "peak_rate": rate, "weight_decay": decay} for (rate, decay), values in groups.items()],
            betas=(_FIRST_DECAY, _SECOND_DECAY),
            eps=_EPSILON,
            fused=self._parameters[0].is_cuda,
        )

    @torch.no_grad()
    def apply_gradients(self, rate_factor: float) -> None:
        """Clip the gradients, update the parameters, and clear the gradients."""
        for group in self.param_groups:
            group["lr"] = group["peak_rate"] * rate_factor
        if self._parameters[0].device.type == "cpu":
            gradient_scale = min(1.0, _MAX_GRADIENT_NORM / (_compute_gradient_norm(self._parameters) + 1e-6))
            for group in self.param_groups:
                for parameter in group["params"]:
                    self._update_in_chunks(parameter, group["lr"], group["weight_decay"], gradient_scale)
        else:
            torch.nn.utils.clip_grad_norm_(self._parameters, _MAX_GRADIENT_NORM)
            self.step()
        self.zero_grad()

    def _update_in_chunks(self, parameter: torch.Tensor, rate: float, decay: float, gradient_scale: float) -> None:
        if parameter.grad is None:
            return
        state = self.state[parameter]
        if not state:
            state.update(
                step=torch.tensor(0.0), exp_avg=torch.zeros_like(parameter), exp_avg_sq=torch.zeros_like(parameter)
            )
        step = int(state["step"].add_(1))
        second_correction = 1 - _SECOND_DECAY**step
        step_size = rate * math.sqrt(second_correction) / (1 - _FIRST_DECAY**step)
        tensors = parameter, parameter.grad, state["exp_avg"], state["exp_avg_sq"]
        for values, gradient, first, second in zip(
            *(tensor.view(-1).split(_CHUNK_ELEMENTS) for tensor in tensors), strict=True
        ):
            gradient.mul_(gradient_scale)
            first.lerp_(gradient, 1 - _FIRST_DECAY)
            second.mul_(_SECOND_DECAY).addcmul_(gradient, gradient, value=1 - _SECOND_DECAY)
            # The gradient's memory is reused. Epsilon is inside the root, because rsqrt is faster than sqrt and divide.
            inverse_root = torch.add(second, second_correction * _EPSILON**2, out=gradient).rsqrt_()
            values.mul_(1 - rate * decay).addcmul_(first, inverse_root, value=-step_size)


def _compute_gradient_norm(parameters: Iterable[torch.Tensor]) -> float:
    gradients = [parameter.grad.view(-1) for parameter in parameters if parameter.grad is not None]
    return math.sqrt(sum(float(gradient @ gradient) for gradient in gradients))
