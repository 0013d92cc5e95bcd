"""A causal Hugging Face language model, fine-tuned on the training text."""

import shutil
from collections.abc import Iterable, Sequence
from itertools import batched
from pathlib import Path
from typing import Self

import numpy as np
import torch
import transformers
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from sidelight.artifacts.array_file import map_arrays, write_arrays
from sidelight.encoder.batching import group_by_length
from sidelight.encoder.checkpoint import TOKENIZER_PATTERNS, find_files, read_config, resolve_checkpoint
from sidelight.encoder.hardware import Hardware
from sidelight.encoder.tokenizer import load_tokenizer
from sidelight.errors import SidelightError
from sidelight.progress import track_progress
from sidelight.retrieval.hashing import hash_text

_BATCH_SIZE, _LEARNING_RATE = 16, 5e-5
_MAX_WINDOW_SUBWORDS = 256
_BATCH_SUBWORDS = 1024  # Bounds the logits, which are [subword, vocabulary].
_CHUNK_TEXTS = 1024
_PADDING_ID = -100
_PERPLEXITIES_NAME = "perplexities.safetensors"


def resolve_causal_checkpoint(name: str, allow_pickle: bool) -> Path:
    directory = resolve_checkpoint(name, allow_pickle)
    config = read_config(directory)
    is_causal = any(item.endswith(("ForCausalLM", "LMHeadModel")) for item in config.get("architectures") or ())
    if not is_causal or config.get("model_type") not in transformers.CONFIG_MAPPING:
        raise SidelightError(f"{name} is not a causal language model. Use kneser-ney or distilbert/distilgpt2.")
    return directory


class CausalModel:
    """Perplexities are cached by the hash of their text and are saved with the weights, so a corpus is scored once."""

    def __init__(self, directory: Path, hardware: Hardware) -> None:
        transformers.logging.set_verbosity_error()
        self._directory, self._hardware = directory, hardware
        self._tokenizer = load_tokenizer(directory)
        model = transformers.AutoModelForCausalLM.from_pretrained(directory, trust_remote_code=False)
        self._model = model.float().to(hardware.device).eval()
        self._log_perplexities: dict[int, float] = {}
        if (directory / _PERPLEXITIES_NAME).exists():
            arrays = map_arrays(directory / _PERPLEXITIES_NAME)
            self._log_perplexities.update(zip(arrays["hashes"].tolist(), arrays["values"].tolist(), strict=True))

    def fit(self, texts: Sequence[str]) -> Self:
        """Fine-tune the weights in place for one epoch, with a learning rate that falls linearly to 0."""
        windows = [window for _, window in self._build_windows(texts)]
        batches = list(batched(np.random.default_rng(0).permutation(len(windows)), _BATCH_SIZE))
        optimizer = torch.optim.AdamW(self._model.train().parameters())
        torch.manual_seed(0)
        with (
            self._hardware.enable_determinism(),
            track_progress("Training the language model", len(batches)) as advance,
        ):
            for step, indices in enumerate(batches):
                optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / len(batches))
                self._run_step([windows[index] for index in indices], optimizer)
                advance(1)
        self._model.eval()
        self._log_perplexities.clear()
        return self

    def _run_step(self, windows: list[list[int]], optimizer: torch.optim.Optimizer) -> None:
        lengths = [len(window) - 1 for window in windows]
        for group in group_by_length(lengths, _BATCH_SUBWORDS):
            (self._compute_surprisals([windows[index] for index in group]).sum() / sum(lengths)).backward()
        torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    def _build_windows(self, texts: Sequence[str]) -> list[tuple[int, list[int]]]:
        """Return text indices with subword ids. A text's windows overlap by one id, so each id is predicted once."""
        config = self._model.config
        end_id = int(np.ravel(config.eos_token_id or 0)[0])
        start_id = end_id if config.bos_token_id is None else config.bos_token_id
        size = min(_MAX_WINDOW_SUBWORDS, getattr(config, "max_position_embeddings", _MAX_WINDOW_SUBWORDS))
        sequences = [[start_id, *ids, end_id] for ids in self._tokenizer.encode_texts(list(texts))]
        return [
            (index, ids[start : start + size + 1])
            for index, ids in enumerate(sequences)
            for start in range(0, len(ids) - 1, size)
        ]

    def _compute_surprisals(self, windows: list[list[int]]) -> torch.Tensor:
        """Return [window], the summed negative log probabilities. Padding follows the text, so it needs no mask."""
        ids = pad_sequence(list(map(torch.tensor, windows)), True, _PADDING_ID).to(self._hardware.device)
        with self._hardware.enable_autocast():
            logits = self._model(input_ids=ids[:, :-1].clamp(min=0), use_cache=False).logits
        losses = functional.cross_entropy(logits.flatten(0, 1).float(), ids[:, 1:].flatten(), reduction="none")
        return losses.view(len(windows), -1).sum(dim=1)

    @torch.inference_mode()
    def _score_texts(self, texts: Sequence[str]) -> list[float]:
        text_indices, windows = zip(*self._build_windows(texts), strict=True)
        lengths = [len(window) - 1 for window in windows]
        surprisals = np.zeros(len(windows))
        for group in group_by_length(lengths, _BATCH_SUBWORDS):
            surprisals[group] = self._compute_surprisals([windows[index] for index in group]).cpu().numpy()
        return (np.bincount(text_indices, surprisals) / np.bincount(text_indices, lengths)).astype(np.float32).tolist()

    def compute_log_perplexities(self, texts: Iterable[str]) -> np.ndarray:
        """Return each text's mean negative log probability per subword, the end marker included."""
        results = []
        with track_progress("Computing perplexities") as advance_progress:
            for chunk in batched(texts, _CHUNK_TEXTS):
                if new_texts := [text for text in chunk if hash_text(text) not in self._log_perplexities]:
                    values = self._score_texts(new_texts)
                    self._log_perplexities.update(zip(map(hash_text, new_texts), values, strict=True))
                results += [self._log_perplexities[hash_text(text)] for text in chunk]
                advance_progress(len(chunk))
        return np.array(results)

    def save(self, path: Path) -> None:
        """Write a checkpoint with safetensors weights to the directory that is `path` without its suffix."""
        path = path.with_suffix("")
        self._model.config._name_or_path = ""
        self._model.save_pretrained(path)
        for file in find_files(self._directory, TOKENIZER_PATTERNS):
            shutil.copyfile(file, path / file.name)
        hashes, values = list(self._log_perplexities), list(self._log_perplexities.values())
        arrays: dict[str, np.ndarray] = {"hashes": np.array(hashes, np.uint64), "values": np.array(values, np.float32)}
        write_arrays(path / _PERPLEXITIES_NAME, arrays)
