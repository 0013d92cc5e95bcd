from importlib.metadata import version

from sidelight.cli import console


def test_version_needs_no_command(run_command):
    result = run_command("--version")
    assert (result.returncode, result.stdout) == (0, f"sidelight {version('sidelight')}\n")


def test_logged_progress_stops_at_the_total(monkeypatch, capsys):
    monkeypatch.setattr(console, "PROGRESS_LOG_INTERVAL_SECONDS", 0)
    with console._log_progress("Labelling", 10) as advance_progress:
        advance_progress(12)
    assert capsys.readouterr().err == "Labelling: 100%, 0:00:00 left\n"
