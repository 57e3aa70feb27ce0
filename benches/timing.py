"""Runs a command and measures it."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
TOOLS = Path(os.environ.get("WFC_TOOLS", ROOT / "target/tools"))
RELEASE = Path(os.environ.get("WFC_RELEASE", ROOT / "target/measured"))
WFC = RELEASE / "wfc"
# The folders of the corpus.
TITLES = {"elitea": "ELITEA", "dify": "Dify", "flowise": "Flowise"}

Command = Sequence[str | Path | int]


@dataclass(frozen=True)
class Measured:
    """Seconds of one command. `cpu` is user and system time, with the children that it waited for."""

    cpu: float
    wall: float
    output: str

    def json(self) -> Any:
        return json.loads(self.output)


def once(command: Command, statuses: Sequence[int] = (0,)) -> Measured:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            errors.seek(0)
            raise RuntimeError(f"{command} ended with {process.returncode}: {errors.read()[-2000:]!r}")
        output.seek(0)
        return Measured(usage.ru_utime + usage.ru_stime, wall, output.read().decode())


def median(
    command: Command, runs: int = 9, statuses: Sequence[int] = (0,), prepare: Callable[[], object] = lambda: None
) -> Measured:
    all_runs = []
    for _ in range(runs):
        prepare()
        all_runs.append(once(command, statuses))
    return Measured(
        statistics.median(run.cpu for run in all_runs),
        statistics.median(run.wall for run in all_runs),
        all_runs[0].output,
    )


def peak_megabytes(command: Command) -> float:
    """A child starts with its parent's peak, so a bare interpreter launches the command."""
    launcher = (
        "import os, sys; os.dup2(os.open(os.devnull, os.O_WRONLY), 2); out = os.dup(1); os.dup2(2, 1); "
        "usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2]; "
        "os.write(out, str(usage.ru_maxrss).encode())"
    )
    return int(once([TOOLS / "conda/bin/python", "-S", "-c", launcher, *command]).output) / 1024


def verify(holds: bool, what: str) -> None:
    if not holds:
        raise RuntimeError(f"wrong answer: {what}")


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.001 else 1 if seconds < 0.1 else 0}f} ms"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*("---" for _ in cells))
