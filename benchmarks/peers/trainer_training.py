"""Print the seconds of the second epoch of a tuned Hugging Face Trainer, without a CRF.

It has length-grouped batches with dynamic padding, no logging or saving, and the given precision.
Usage: trainer_training.py ENCODER_DIRECTORY CONLL_FILE BATCH_SIZE PRECISION [frozen], to freeze the word embeddings.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import transformers
from transformers.trainer_pt_utils import get_length_grouped_indices

IGNORED_LABEL = -100


class EpochTimer(transformers.TrainerCallback):
    def __init__(self) -> None:
        self.end_times = []

    def on_epoch_end(self, *arguments: object, **keywords: object) -> None:
        self.end_times.append(time.perf_counter())


class LengthGroupedTrainer(transformers.Trainer):
    def _get_train_sampler(self) -> list[int]:
        """Group as `group_by_length` does on a full dataset. On a small sample, that option groups nothing."""
        lengths = [len(example["input_ids"]) for example in self.train_dataset]
        return get_length_grouped_indices(lengths, self.args.train_batch_size, mega_batch_mult=50)


def read_examples(path: Path, tokenizer: transformers.PreTrainedTokenizerFast) -> tuple[list[dict], int]:
    sentences = [[line.split() for line in block.splitlines()] for block in path.read_text().strip().split("\n\n")]
    tags = sorted({tag for rows in sentences for _, tag in rows})
    examples = []
    for rows in sentences:
        encoding = tokenizer([word for word, _ in rows], is_split_into_words=True)
        labels = [IGNORED_LABEL if index is None else tags.index(rows[index][1]) for index in encoding.word_ids()]
        examples.append({**encoding, "labels": labels})
    return examples, len(tags)


def measure_second_epoch(encoder: str, path: Path, batch_size: int, precision: str, is_frozen: bool) -> float:
    transformers.logging.set_verbosity_error()
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
    examples, tag_count = read_examples(path, tokenizer)
    model = transformers.AutoModelForTokenClassification.from_pretrained(encoder, num_labels=tag_count)
    model.get_input_embeddings().requires_grad_(not is_frozen)
    collator, timer = transformers.DataCollatorForTokenClassification(tokenizer), EpochTimer()
    with TemporaryDirectory() as directory:
        arguments = transformers.TrainingArguments(
            directory,
            per_device_train_batch_size=batch_size,
            num_train_epochs=2,
            use_cpu=True,
            bf16=precision == "bf16",
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        LengthGroupedTrainer(model, arguments, collator, examples, callbacks=[timer]).train()
    return timer.end_times[1] - timer.end_times[0]


if __name__ == "__main__":
    print(measure_second_epoch(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4], "frozen" in sys.argv[5:]))
