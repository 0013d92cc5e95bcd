"""Selection of the device and the precision."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch

from sidelight.encoder.int8_product import has_int8_kernels
from sidelight.errors import SidelightError


@dataclass(frozen=True)
class Hardware:
    """`precision` is fp32 or bf16. `int8_mode` concerns only tagging and corpus encoding: training ignores it."""

    device: torch.device
    precision: str
    int8_mode: Literal["never", "auto", "always"] = "never"

    def enable_autocast(self) -> AbstractContextManager:
        if self.precision == "bf16":
            return torch.autocast(self.device.type, torch.bfloat16)
        return nullcontext()

    @contextmanager
    def enable_determinism(self) -> Iterator[None]:
        """Some CUDA kernels add in an arbitrary order unless they are told not to. The CPU kernels in use never do."""
        was_deterministic = torch.are_deterministic_algorithms_enabled()
        is_changed = self.device.type == "cuda" and not was_deterministic
        if is_changed:
            torch.use_deterministic_algorithms(True)
            try:
                torch.ones(2, 2, device=self.device).matrix_power(2)
            except RuntimeError:  # The calling program used cuBLAS before CUBLAS_WORKSPACE_CONFIG was set.
                torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            if is_changed:
                torch.use_deterministic_algorithms(False)

    def prepare_for_inference(self, module: torch.nn.Module) -> None:
        """Move `module` to the device and store its linear layers in this precision, so autocast need not convert."""
        module.to(self.device).eval().requires_grad_(False)
        if self.precision == "bf16":
            for layer in module.modules():
                if isinstance(layer, torch.nn.Linear):
                    layer.to(torch.bfloat16)

    @property
    def subword_budget(self) -> int:
        """The number of subwords in one forward pass."""
        return 1024 if self.device.type == "cpu" else 8192


def select_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    if precision not in ("auto", "fp32", "bf16", "int8"):
        raise SidelightError(f"--precision {precision} is unknown. Use auto, fp32, bf16 or int8.")
    selected_device = _select_device(device)
    if selected_device.type == "cuda":
        # Deterministic training needs this, and torch reads it once, at the first matrix product of the process.
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    if precision == "bf16" and selected_device.type == "mps":
        raise SidelightError("--precision bf16 is not available on mps. Use --precision fp32.")
    supports_int8 = selected_device.type == "cpu" and has_int8_kernels()
    if precision == "int8":
        if not supports_int8:
            raise SidelightError("--precision int8 needs --device cpu and an x86 processor with AVX2. Use auto.")
        return Hardware(selected_device, "fp32", "always")
    if precision == "auto":
        precision = "bf16" if _has_native_bf16(selected_device) else "fp32"
        return Hardware(selected_device, precision, "auto" if supports_int8 else "never")
    return Hardware(selected_device, precision)


def _select_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if not re.fullmatch(r"cpu|mps|cuda(:\d+)?", name):
        raise SidelightError(f"--device {name} is unknown. Use auto, cpu, cuda, cuda:N or mps.")
    device = torch.device(name)
    device_counts = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    if (device.index or 0) >= device_counts[device.type]:
        raise SidelightError(f"--device {name} is not available on this machine. Use --device cpu.")
    return device


def _has_native_bf16(device: torch.device) -> bool:
    """torch's own CPU check also accepts emulated bf16, which is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    cpu_info_path = Path("/proc/cpuinfo")
    if device.type != "cpu" or not cpu_info_path.exists():
        return False
    return not {"avx512_bf16", "amx_bf16"}.isdisjoint(cpu_info_path.read_text().split())
