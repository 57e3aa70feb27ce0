"""`wfc` beside the tools and engines that it has a target against."""

import shutil
import statistics
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path

import workloads
from timing import (
    RELEASE,
    ROOT,
    SHARED,
    TITLES,
    TOOLS,
    WFC,
    Command,
    median,
    milliseconds,
    once,
    peak_megabytes,
    print_header,
    print_row,
    verify,
)

NO_LIMIT = 100_000_000


def corpus(name: str) -> None:
    folder = SHARED / "corpus" / name
    files = sorted(folder.iterdir())
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    own = median(["taskset", "-c", "0", WFC, "check", folder, "--format", "json"], 21, (1,))
    verify(len(own.json()) > 0, f"no finding in {name}")
    peer = median([TOOLS / "python/bin/yamllint", "--format", "parsable", *files], 3, (0, 1))
    floor = float(once([RELEASE / "bare_parsers", *files]).output)
    print_row(
        f"`check` of the {TITLES[name]} corpus ({len(files)} files, {megabytes:.1f} MB)",
        f"{milliseconds(own.cpu)}, {own.cpu / floor:.1f}x the bare parsers",
        f"yamllint: {milliseconds(peer.cpu)}",
        f"{peer.cpu / own.cpu:.0f}x",
        "60x",
    )


def small_file(scratch: Path) -> None:
    (scratch / "small.yaml").write_text(workloads.pipeline(4))
    (scratch / "push.yml").write_text(workloads.GITHUB_WORKFLOW)
    own = median([WFC, "check", scratch / "small.yaml"], 201)
    peer = median([TOOLS / "conda/bin/actionlint", "-shellcheck=", "-pyflakes=", scratch / "push.yml"], 201)
    cells = milliseconds(own.cpu), f"actionlint: {milliseconds(peer.cpu)}", f"{peer.cpu / own.cpu:.1f}x", "2x"
    print_row("`check` of one small file, whole process", *cells)


def run(file: Path) -> Command:
    return [WFC, "run", file, "--format", "json", "--step-limit", NO_LIMIT]


def on_engine(engine: str, file: Path, expected: object) -> float:
    command: Command = [TOOLS / engine / "bin/python", ROOT / "benches/engine.py", engine, SHARED / "oracle", file]
    reports = [once(command).json() for _ in range(3)]
    verify(reports[0]["result"] == expected, f"{engine} on {file.name}")
    return statistics.median(float(report["seconds"]) for report in reports)


def print_rates(work: str, own: float, peer_name: str, peer: float, target: str) -> None:
    print_row(work, f"{own:,.0f} steps/s", f"{peer_name}: {peer:,.0f} steps/s", f"{own / peer:,.0f}x", target)


def counter(scratch: Path, work: str, rounds: int, in_python: bool, target: str) -> None:
    file = scratch / "counter.yaml"
    file.write_text(workloads.counter_loop(rounds, in_python))
    own = median(run(file), 5)
    verify(own.json()["state"]["n"] == rounds, work)
    file.write_text(workloads.counter_loop(500, in_python))
    print_rates(work, 2 * rounds / own.cpu, "elitea-sdk", 1000 / on_engine("elitea", file, 500), target)


def iteration(scratch: Path) -> None:
    file = scratch / "iteration.yaml"
    file.write_text(workloads.dify_iteration(1000))
    expected = {"all": [f"v={item}" for item in range(1000)]}
    own = median(run(file), 21)
    verify(own.json()["output"] == expected, "the iteration")
    peer = on_engine("dify", file, expected)
    print_rates("an iteration of 1,000 templates", 1000 / own.cpu, "graphon", 1000 / peer, "1,000x")
    # At 1,000 items, most of `wfc`'s time is starting and reading the file.
    file.write_text(workloads.dify_iteration(100_000))
    own = median(run(file), 5)
    verify(len(own.json()["output"]["all"]) == 100_000, "the long iteration")
    print_rates("the same, with `wfc` given 100,000", 100_000 / own.cpu, "graphon", 1000 / peer, "")


def parallel_calls(scratch: Path) -> None:
    file, checkpoint = scratch / "calls.wf", scratch / "calls.checkpoint"
    with subprocess.Popen([sys.executable, ROOT / "benches/slow_server.py"], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            call = f'yield http("http://127.0.0.1:{int(server.stdout.readline())}/{{{{ item }}}}")'
            file.write_text(workloads.yielding_loop(1000, call, "parallel 50"))
            own = median([*run(file), "--checkpoint", checkpoint], 5, prepare=lambda: checkpoint.unlink(True))
        finally:
            server.kill()
    verify(own.json()["output"] == 1000, "the parallel calls")
    cells = f"{milliseconds(own.wall)} of wall time", "the ideal: 1,000 ms", f"{own.wall - 1:+.0%}", "within 10%"
    print_row("1,000 HTTP calls of 50 ms at `parallel 50`, with a checkpoint", *cells)


def many_files(scratch: Path) -> None:
    folder = scratch / "many"
    originals = sorted(file for name in TITLES for file in (SHARED / "corpus" / name).iterdir())
    for number, original in enumerate(islice(cycle(originals), 10_000)):
        (folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, folder / str(number // 100) / f"{number}{original.suffix}")
    check: Command = [WFC, "check", folder, "--format", "concise"]
    one, two = (median(["taskset", "-c", cores, *check], 5, (1,)) for cores in ("0", "0,1"))
    verify(one.output == two.output, "one core and two disagree")
    print_row(
        "`check` of 10,000 files",
        f"{milliseconds(two.wall)} of wall time on two cores, {peak_megabytes(check):.0f} MB",
        f"itself on one: {milliseconds(one.wall)}",
        f"{one.wall / two.wall:.2f}x",
        "1.8x, under 100 MB",
    )


def measure(scratch: Path) -> None:
    print_header("work", "`wfc`", "peer", "ratio", "target")
    for name in TITLES:
        corpus(name)
    small_file(scratch)
    counter(scratch, "a counter loop", 500_000, False, "1,000x")
    iteration(scratch)
    counter(scratch, "a loop through a Python code node", 20_000, True, "20x")
    parallel_calls(scratch)
    many_files(scratch)
