"""Tagging by loaded models: in bulk, with retrieval, and one sentence at a time."""

from argparse import Namespace
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from sections.machine import measure_product_limits
from sections.processes import SIDELIGHT_COMMAND, Worker, run_process
from sections.runtimes import GRAPH_RUNTIMES, Runtimes
from sections.workloads import Sample, create_sample, read_text_groups

MIN_AGREEMENT = 0.99
# The pipeline is slow and makes one call for each sentence, so it gets only every third.
PIPELINE_STEP = 3
SENTENCE_STEP = 6
CORPUS_NAMES = ("biomedical.txt.gz", "social.txt.gz", "web-snippets.txt.gz")
REFERENCE_NAMES = {"Sidelight": "Sidelight fp32"} | dict.fromkeys(GRAPH_RUNTIMES, "ONNXRuntime fp32")


@dataclass
class Result:
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    subword_counts: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    entities: set = field(default_factory=set)
    peak_bytes: int = 0

    def compute_rates(self) -> dict[str, float]:
        """Return subwords per second for each workload, and for all together."""
        rates = {name: self.subword_counts[name] / seconds for name, seconds in self.seconds.items()}
        return rates | {"all": sum(self.subword_counts.values()) / sum(self.seconds.values())}


def _create_samples(runtimes: Runtimes, options: Namespace) -> list[tuple[str, Sample]]:
    return [
        (workload, create_sample(texts, runtimes.model))
        for workload in options.workloads
        for texts in read_text_groups(options.data_directory, workload, options.subwords)[: options.rounds]
    ]


def _run_interleaved(workers: dict[str, Worker], samples: list[tuple[str, Sample]], **keywords: bool) -> dict:
    results = {name: Result() for name in workers}
    for sample_index, (workload, full_sample) in enumerate(samples):
        for name, result in results.items():
            sample = full_sample.select_sentences(PIPELINE_STEP) if name == "pipeline" and not keywords else full_sample
            response = workers[name].send_request(sample.create_request(**keywords))
            result.seconds[workload] += response["seconds"]
            result.subword_counts[workload] += sum(sample.subword_counts)
            result.peak_bytes = response["peak_bytes"]
            result.entities |= {
                (sample_index, index, *entity) for index, found in enumerate(response["entities"]) for entity in found
            }
    return results


def _compute_agreement(name: str, results: dict[str, Result]) -> float | None:
    """Return entity F1 against fp32 with the same decoding. The pipeline and Flair are fp32 with their own."""
    if REFERENCE_NAMES.get(name) not in results:
        return None
    actual, expected = results[name].entities, results[REFERENCE_NAMES[name]].entities
    return 2 * len(actual & expected) / (len(actual) + len(expected)) if actual or expected else 1.0


def _print_results(results: dict[str, Result], runtimes: Runtimes) -> None:
    columns = "".join(f"{name:>10}" for name in next(iter(results.values())).compute_rates())
    print(f"{'subwords/s':<42}{columns}  agreement  peak GB  share of limit")
    for name, result in results.items():
        rates, agreement = result.compute_rates(), _compute_agreement(name, results)
        precision = {"Sidelight": runtimes.precision, "pipeline": "fp32", "Flair": "fp32"}.get(name, name.split()[-1])
        limit = measure_product_limits().get(precision)
        share = f"{rates['all'] * runtimes.operations_per_subword / limit:.0%} of {precision}" if limit else "-"
        cells = "".join(f"{rate:>10,.0f}" for rate in rates.values())
        print(
            f"{name:<42}{cells}{f'{agreement:.2%}' if agreement else '-':>11}{result.peak_bytes / 1e9:>9.1f}  {share}"
        )


def _print_ratio(name: str, peer_name: str, results: dict[str, Result]) -> None:
    rates, peer_rates = results[name].compute_rates(), results[peer_name].compute_rates()
    print(f"{f'{name} / {peer_name}':<42}" + "".join(f"{rates[key] / peer_rates[key]:>10.2f}" for key in rates))


def run_tagging(runtimes: Runtimes, options: Namespace, work_directory: Path) -> None:
    names = ["Sidelight", "pipeline", "Flair", *GRAPH_RUNTIMES, "Sidelight fp32"]
    workers = {name: runtimes.get_worker(name) for name in names}
    if options.student and runtimes.name == options.models[0]:
        workers["Sidelight student"] = runtimes.get_worker("Sidelight student", options.student)
    results = _run_interleaved(workers, _create_samples(runtimes, options))
    _print_results(results, runtimes)
    accurate_names = [name for name in GRAPH_RUNTIMES if _compute_agreement(name, results) >= MIN_AGREEMENT]
    fastest_name = max(accurate_names, key=lambda name: results[name].compute_rates()["all"])
    for peer_name in ("pipeline", "Flair", fastest_name):
        _print_ratio("Sidelight", peer_name, results)
    for peer_name in ("pipeline", fastest_name, "Sidelight") if "Sidelight student" in results else ():
        _print_ratio("Sidelight student", peer_name, results)
    print(f"Agreement is over {len(results['Sidelight fp32'].entities):,} entities.")


def run_retrieval(runtimes: Runtimes, options: Namespace, work_directory: Path) -> None:
    """Rates count the subwords of the sentences, not those of their contexts."""
    index_directory = work_directory.parent / "index"
    if not index_directory.exists():
        paths = [options.data_directory.parent / "corpora" / name for name in CORPUS_NAMES]
        run_process(*SIDELIGHT_COMMAND, "index", *paths, "--output", index_directory)
    name = "Sidelight retrieval"
    workers = {name: runtimes.get_worker(name, runtimes.name, "auto", index_directory)}
    results = _run_interleaved(workers | {"Flair": runtimes.get_worker("Flair")}, _create_samples(runtimes, options))
    _print_results(results, runtimes)
    _print_ratio(name, "Flair", results)


def run_sentence(runtimes: Runtimes, options: Namespace, work_directory: Path) -> None:
    workers = {name: runtimes.get_worker(name) for name in ("Sidelight", "pipeline")}
    samples = [
        (workload, sample.select_sentences(SENTENCE_STEP)) for workload, sample in _create_samples(runtimes, options)
    ]
    results = _run_interleaved(workers, samples, is_separate=True)
    _print_results(results, runtimes)
    _print_ratio("Sidelight", "pipeline", results)
    call_count = sum(len(sample.texts) for _, sample in samples)
    for name, result in results.items():
        print(f"{name}: {1000 * sum(result.seconds.values()) / call_count:.0f} ms for each of {call_count} calls")
