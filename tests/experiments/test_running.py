import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from markdown_it import MarkdownIt

from sidelight.encoder.hardware import Hardware
from sidelight.experiments.running import assign_workers, run_experiment


def read_study(directory):
    (study,) = json.loads((directory / "results.json").read_text())["datasets"]
    for row in study["scores"]:
        del row["seconds"]
    return study


def list_result_files(directory):
    return {path.name: path.stat().st_mtime_ns for path in directory.glob("runs/*.json")}


@pytest.fixture(scope="module")
def finished_directory(config_path, tmp_path_factory):
    directory = tmp_path_factory.mktemp("finished")
    run_experiment(config_path, directory, worker_count=2, device="cpu")
    return directory


def test_other_seeds_use_the_alpha_with_the_best_dev_score(finished_directory):
    study = read_study(finished_directory)
    (sweep,) = study["sweeps"]
    row = next(row for row in study["scores"] if row["method"] == "equation-1")
    assert row["dev_f1"]["values"][0] == sweep["dev_f1"][str(row["alpha"])] == max(sweep["dev_f1"].values())
    assert study["finished_run_count"] == study["run_count"] == 9 == len(list_result_files(finished_directory)) - 1
    assert all(row["seeds"] == [0, 1] and row["micro_f1"]["min"] > 0.3 for row in study["scores"])
    assert not list(finished_directory.glob("cache/run-*"))


def test_a_killed_experiment_repeats_no_run_and_gives_the_same_tables(
    run_command, config_path, finished_directory, tmp_path
):
    arguments = ["experiment", config_path, "--output", tmp_path, "--workers", "2", "--device", "cpu"]
    with subprocess.Popen([sys.executable, "-m", "sidelight", *arguments], stderr=subprocess.PIPE) as process:
        while len(list_result_files(tmp_path)) < 4 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
        process.communicate(timeout=60)  # Workers share the pipe, so this returns only when they have exited.
    finished_files = list_result_files(tmp_path)
    assert run_command("experiment", "--output", tmp_path, "--report-only").returncode == 0
    assert 3 <= read_study(tmp_path)["finished_run_count"] < 9
    assert run_command(*arguments).returncode == 0
    assert finished_files.items() < list_result_files(tmp_path).items()
    assert read_study(tmp_path) == read_study(finished_directory)


def test_the_plan_and_results_alone_give_the_report_and_count_as_finished(
    run_command, config_path, finished_directory, tmp_path
):
    shutil.copytree(finished_directory / "runs", tmp_path / "runs")
    shutil.copy(finished_directory / "plan.json", tmp_path)
    assert run_command("experiment", "--output", tmp_path, "--report-only").returncode == 0
    assert (tmp_path / "report.html").read_text() == (finished_directory / "report.html").read_text()
    arguments = ["experiment", config_path, "--output", tmp_path, "--estimate-only"]
    assert run_command(*arguments).stderr.startswith("0 task(s)")
    assert run_command(*arguments, "--set", 'methods=["none"]', "--set", "seeds=[0, 2]").stderr.startswith("1 task(s)")


def test_reports_escape_user_text_and_the_summary_quotes_none(finished_directory, config_path):
    page, report, summary = (
        (finished_directory / name).read_text() for name in ("report.html", "report.md", "summary.md")
    )
    for html in (page, MarkdownIt().enable("table").render(report)):
        assert "&lt;b&gt;toy|: Omar &lt;script&gt; ![x](y)" in html
        assert "<script" not in html and "<b>" not in html
    assert page.count("src=") == page.count('src="data:') == 1
    assert "Table 2" in summary and "Omar" not in summary
    assert str(config_path.parent) not in page + (finished_directory / "results.json").read_text()


def test_workers_use_every_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    for device, count, expected in [("cuda", None, [0, 1]), ("cuda", 3, [0, 1, 0]), ("cuda:1", None, [1])]:
        workers = assign_workers(Hardware(torch.device(device), "bf16"), count, Path("log"))
        assert [worker.device for worker in workers] == [f"cuda:{index}" for index in expected]


def test_the_quick_configuration_runs_every_method_and_gives_table_1(run_command, shared_directory, tmp_path):
    config_path = Path(__file__).resolve().parents[2] / "configs/quick.toml"
    data_directory = shared_directory / "datasets"
    result = run_command("experiment", config_path, "--output", tmp_path, "--data-directory", data_directory)
    assert result.returncode == 0, result.stderr
    report = (tmp_path / "report.md").read_text()
    assert "| ours | 5,424 | 923 | 940 | 2 | 25.02 |" in report
    assert "| ours | 3,394 | 1,009 | 1,287 | 7 | 18.48 |" in report
    for study in json.loads((tmp_path / "results.json").read_text())["datasets"]:
        assert len({row["method"] for row in study["scores"]}) == 7
