"""The processes in which the runtimes run."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile

PROJECT_DIRECTORY = Path(__file__).resolve().parents[2]
PEER_DIRECTORY = PROJECT_DIRECTORY / "benchmarks/peers"
PEER_PYTHON = PROJECT_DIRECTORY / ".venv-peers/bin/python"
SIDELIGHT_COMMAND = [sys.executable, "-m", "sidelight"]
# Every process may cache bytecode, as in an ordinary installation, and none contacts the network.
ENVIRONMENT = os.environ | {
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONPYCACHEPREFIX": str(PROJECT_DIRECTORY / ".venv-peers/bytecode"),
    "PYTHONWARNINGS": "ignore",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def run_process(*command: object) -> tuple[float, str]:
    """Return the wall-clock seconds and the output of `command`."""
    start_time = time.perf_counter()
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, env=ENVIRONMENT)
    if result.returncode:
        raise RuntimeError(f"{command} exited with status {result.returncode}:\n{result.stderr}")
    return time.perf_counter() - start_time, result.stdout


def measure_peer_seconds(script_name: str, *arguments: object) -> float:
    """Run a script of peers/, whose output ends with the seconds that it measured."""
    return float(run_process(PEER_PYTHON, PEER_DIRECTORY / script_name, *arguments)[1].split()[-1])


class Worker:
    """A process that keeps one runtime loaded. See peers/tagging_worker.py."""

    def __init__(self, runtime: str, *arguments: object) -> None:
        python = sys.executable if runtime == "sidelight" else PEER_PYTHON
        command = [python, PEER_DIRECTORY / "tagging_worker.py", runtime, *map(str, arguments)]
        self._log = TemporaryFile("w+")
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log, text=True, env=ENVIRONMENT
        )

    def send_request(self, request: dict) -> dict:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if line := self._process.stdout.readline():
            return json.loads(line)
        self._log.seek(0)
        raise RuntimeError(f"{self._process.args} failed:\n{self._log.read()}")

    def close(self) -> None:
        self._process.communicate()
        self._log.close()
