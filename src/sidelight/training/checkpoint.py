"""The state of a training run, stored as one safetensors file without pickles."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch

from sidelight.artifacts.array_file import map_arrays, write_arrays
from sidelight.training.optimizer import Optimizer


@dataclass(frozen=True)
class EpochResult:
    """Scores are on the dev set, and are None if it has no entities or the epoch was not scored."""

    epoch: int
    loss: float
    precision: float | None
    recall: float | None
    f1: float | None
    seconds: float


@dataclass
class Progress:
    """`epoch_loss` and `epoch_seconds` accumulate over the steps of the current epoch."""

    step: int = 0
    epoch_loss: float = 0.0
    epoch_seconds: float = 0.0
    best_epoch: int = 0
    history: list[EpochResult] = field(default_factory=list)


@dataclass
class TrainingState:
    """Random numbers are seeded by the step, so no generator state is needed."""

    parameters: dict[str, torch.nn.Parameter]
    optimizer: Optimizer
    progress: Progress = field(default_factory=Progress)
    best_parameters: dict[str, torch.Tensor] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        tensors: dict[str, torch.Tensor] = {f"parameter/{name}": value for name, value in self.parameters.items()}
        tensors |= {f"best/{name}": value for name, value in self.best_parameters.items()}
        for index, values in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{key}": value for key, value in values.items()}
        arrays = {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
        write_arrays(path, arrays | {"progress": np.frombuffer(json.dumps(asdict(self.progress)).encode(), np.uint8)})

    def restore(self, path: Path) -> None:
        arrays = map_arrays(path)
        progress = json.loads(arrays.pop("progress").tobytes())
        self.progress = Progress(**progress | {"history": [EpochResult(**values) for values in progress["history"]]})
        optimizer_state: dict[int, dict[str, torch.Tensor]] = {}
        for full_name, array in arrays.items():
            kind, name, *keys = full_name.split("/")
            tensor = torch.from_numpy(array.copy())
            if kind == "parameter":
                self.parameters[name].data.copy_(tensor)
            elif kind == "best":
                self.best_parameters[name] = tensor
            else:
                optimizer_state.setdefault(int(name), {})[keys[0]] = tensor
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": optimizer_state})
