import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_directory():
    directory = Path(__file__).resolve().parents[2] / "shared"
    if not (directory / "datasets").is_dir():
        pytest.skip("../shared is absent")
    return directory


@pytest.fixture
def run_command(monkeypatch, capsys):
    """Return a function that runs the command line in this process and returns a CompletedProcess."""
    from sidelight.cli.main import run_application

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["sidelight", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            run_application()
        output = capsys.readouterr()
        return subprocess.CompletedProcess(sys.argv, exit_info.value.code or 0, output.out, output.err)

    return run
