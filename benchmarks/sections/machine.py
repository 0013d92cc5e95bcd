"""The processor's name, and its measured limit for matrix products."""

import platform
import re
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import torch

from sidelight.encoder.hardware import select_hardware
from sidelight.encoder.int8_product import Int8Matrix, has_int8_kernels
from sidelight.encoder.streams import map_in_streams

ROW_COUNT, INPUT_SIZE, OUTPUT_SIZE = 1024, 768, 3072
FLOAT_PRECISION = select_hardware("cpu").precision


def describe_machine() -> str:
    path = Path("/proc/cpuinfo")
    fields = dict(re.findall(r"^(\w[\w ]*?)\s*: (.*)$", path.read_text() if path.exists() else "", re.MULTILINE))
    flags = [flag for flag in fields.get("flags", "").split() if re.fullmatch(r"avx2|avx.*_(vnni|bf16)|amx_.*", flag)]
    name = f"{fields.get('model name', platform.processor())}, family {fields.get('cpu family')}"
    limits = ", ".join(f"{precision} {rate / 1e9:.0f}" for precision, rate in measure_product_limits().items())
    return f"{name} ({' '.join(flags)}), {torch.get_num_threads()} threads; matrix products in GFLOP/s: {limits}"


@cache
def measure_product_limits() -> dict[str, float]:
    """Return the best operations per second in each native precision, with one stream for each core."""
    rows, weight = torch.rand(ROW_COUNT, INPUT_SIZE), torch.randn(OUTPUT_SIZE, INPUT_SIZE)
    products = {"fp32": lambda _: rows @ weight.T}
    if FLOAT_PRECISION == "bf16":
        bf16_rows, bf16_weight = rows.bfloat16(), weight.bfloat16()
        products["bf16"] = lambda _: bf16_rows @ bf16_weight.T
    if has_int8_kernels():
        matrix = Int8Matrix(weight)
        products["int8"] = lambda _: matrix.multiply_rows(rows)
    return {precision: max(_measure_rate(product) for _ in range(5)) for precision, product in products.items()}


def _measure_rate(product: Callable) -> float:
    count = 4 * torch.get_num_threads()
    start_time = time.perf_counter()
    map_in_streams(lambda index: len(product(index)), range(count))
    return count * 2 * ROW_COUNT * INPUT_SIZE * OUTPUT_SIZE / (time.perf_counter() - start_time)
