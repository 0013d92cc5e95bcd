"""The runtimes that tag with one model's weights, each started on first use."""

import shutil
from functools import cached_property
from pathlib import Path

import torch

import sidelight
from sections.machine import FLOAT_PRECISION
from sections.processes import PEER_DIRECTORY, PEER_PYTHON, Worker, run_process
from sections.workloads import create_sample, read_text_groups
from sidelight.encoder.bert_config import convert_weights
from sidelight.encoder.checkpoint import TOKENIZER_PATTERNS, find_files, read_config

GRAPH_RUNTIMES = sorted({"OpenVINO fp32", f"OpenVINO {FLOAT_PRECISION}", "ONNXRuntime fp32", "ONNXRuntime int8"})


class Runtimes:
    def __init__(self, name: str, data_directory: Path, work_directory: Path) -> None:
        tagger = sidelight.load_tagger(name, device="cpu")
        self.name, self.model, self.precision = name, tagger.model, tagger.precision
        self._work_directory = work_directory
        self._workers: dict[str, Worker] = {}
        self._warm_up_sample = create_sample(read_text_groups(data_directory, "tweets", 400)[-2], self.model)

    @property
    def operations_per_subword(self) -> int:
        """The operations of the encoder's linear layers."""
        layers = [module for module in self.model.network.encoder.modules() if isinstance(module, torch.nn.Linear)]
        return sum(2 * layer.weight.numel() for layer in layers)

    @cached_property
    def checkpoint_directory(self) -> Path:
        """A Hugging Face checkpoint with the model's encoder and head. It lacks a trained model's CRF and flags."""
        if not (Path(self.name) / "manifest.json").exists():
            return self.model.encoder_directory
        import transformers

        config, directory = read_config(self.model.encoder_directory), self._work_directory / "checkpoint"
        tags = {"id2label": dict(enumerate(self.model.tag_set.tags)), "label2id": None}
        peer = transformers.AutoModelForTokenClassification.from_config(
            transformers.AutoConfig.for_model(**config | tags)
        )
        _copy_weights(self.model.network.encoder.state_dict(), peer, config)
        peer.classifier.load_state_dict(self.model.network.head.state_dict())
        peer.save_pretrained(directory)
        for path in find_files(self.model.encoder_directory, TOKENIZER_PATTERNS):
            shutil.copy(path, directory)
        return directory

    @cached_property
    def _graph_directory(self) -> Path:
        directory = self._work_directory / "graphs"
        run_process(PEER_PYTHON, PEER_DIRECTORY / "graph_runtimes.py", self.checkpoint_directory, directory)
        return directory

    def get_worker(self, name: str, *sidelight_arguments: object) -> Worker:
        """Return the warmed-up worker of a peer, or of Sidelight with the arguments of `load_sidelight`."""
        if name not in self._workers:
            runtime, *options = name.lower().split()
            if runtime == "sidelight":
                worker = Worker(runtime, *(sidelight_arguments or [self.name, *options]))
            else:
                worker = Worker(runtime, self._graph_directory if options else self.checkpoint_directory, *options)
            worker.send_request(self._warm_up_sample.create_request())
            worker.send_request(self._warm_up_sample.select_sentences(8).create_request(is_separate=True))
            self._workers[name] = worker
        return self._workers[name]

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()


def _copy_weights(weights: dict[str, torch.Tensor], peer: torch.nn.Module, config: dict) -> None:
    """Invert `convert_weights`: convert the index of each row of the peer's weights, and write to those rows."""
    targets = peer.base_model.state_dict()
    rows = [row for tensor in targets.values() for row in tensor]
    all_indices = torch.arange(len(rows)).split([len(tensor) for tensor in targets.values()])
    indices = dict(zip(targets, all_indices, strict=True))
    for name in filter(lambda name: "token_type" in name, targets):  # The position embeddings include token type 0.
        targets[name].zero_()
        indices[name] = indices[name] * 0
    for name, row_indices in convert_weights(config, indices).items():
        for index, values in zip(row_indices.long().tolist(), weights[name], strict=True):
            rows[index].copy_(values)
