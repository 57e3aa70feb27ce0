"""How the time of each command grows with its input."""

from collections.abc import Callable, Sequence
from pathlib import Path

import workloads
from timing import WFC, Command, median, milliseconds, once, peak_megabytes, print_header, print_row, verify

NODES = (100, 1_000, 10_000)
ITEMS = (1_000, 10_000, 100_000)
NO_LIMIT = ("--step-limit", 100_000_000)


def row(
    work: str,
    file: Path,
    make: Callable[[int], str],
    sizes: Sequence[int],
    arguments: Command,
    expected: Callable[[int], str] = lambda _: "",
) -> None:
    """The file is written anew for each run, since some commands change it."""
    cells = []
    command: Command = [WFC, arguments[0], file, *arguments[1:]]
    for size in sizes:
        text = make(size)
        measured = median(command, 5, prepare=lambda text=text: file.write_text(text))  # type: ignore[misc]
        verify(expected(size) in "".join(measured.output.split()), f"{work} at {size}")
        cells.append(milliseconds(measured.cpu))
    file.write_text(text)
    print_row(work, " / ".join(f"{size:,}" for size in sizes), *cells, f"{peak_megabytes(command):.0f} MB")


def resume(scratch: Path) -> None:
    file, replies, checkpoint = scratch / "paused.wf", scratch / "replies.json", scratch / "paused.checkpoint"
    replies.write_text('{"llm": ["fine"]}')
    command: Command = [WFC, "resume", checkpoint, "--answer", "yes", "--replies", replies, "--format", "json"]
    cells = []
    for size in ITEMS:
        program = workloads.yielding_loop(size, 'yield llm("Item {{ item }}")')
        file.write_text(program.replace("  return", '  ask("Go on?")\n  return'))
        checkpoint.unlink(True)
        once([WFC, "run", file, "--replies", replies, "--checkpoint", checkpoint], (3,))
        paused = checkpoint.read_bytes()
        measured = median(command, 5, prepare=lambda paused=paused: checkpoint.write_bytes(paused))  # type: ignore[misc]
        verify(measured.json()["output"] == size, f"resume at {size}")
        cells.append(milliseconds(measured.cpu))
    checkpoint.write_bytes(paused)
    print_row("`resume`, calls", " / ".join(f"{size:,}" for size in ITEMS), *cells, f"{peak_megabytes(command):.0f} MB")


def measure(scratch: Path) -> None:
    yaml, wf = scratch / "large.yaml", scratch / "large.wf"
    pipeline, program = workloads.pipeline, workloads.program
    as_json = ("--format", "json")
    print_header("command, unit", "sizes", "small", "middle", "large", "memory when large")
    row("`check`, ELITEA nodes", yaml, pipeline, NODES, ["check", *NO_LIMIT, *as_json], lambda _: "[]")
    row("`check`, `.wf` lines", wf, program, NODES, ["check", *as_json], lambda _: "[]")
    faulty: Command = ["check", *NO_LIMIT, "--fail-on", "error", *as_json]
    row("`check`, `.wf` loops with no guard", wf, workloads.unguarded_loops, NODES, faulty, lambda _: "unguarded-loop")
    row("`cost`, ELITEA nodes", yaml, pipeline, NODES, ["cost", *as_json], lambda size: f'"max":{3 * size // 4},')
    row("`cost`, loops nested", wf, workloads.nested_loops, (5, 10, 20), ["cost", *as_json], lambda n: f'"max":{2**n},')
    row("`compile`, ELITEA nodes", yaml, pipeline, NODES, ["compile"], lambda _: "wfc-machine")
    row("`compile --target elitea`, `.wf` lines", wf, program, NODES, ["compile", "--target", "elitea"])
    row("`graph`, ELITEA nodes", yaml, pipeline, NODES, ["graph"], lambda _: "</svg>")
    row("`fmt`, `.wf` lines", wf, lambda size: program(size).replace("  ", ""), NODES, ["fmt"])
    fix: Command = ["check", "--fix", "--unsafe-fixes", *NO_LIMIT]
    row("`check --fix`, ELITEA nodes", yaml, lambda size: pipeline(size, misspelt=True), NODES, fix)
    for work, make in (("appends", workloads.appending_loop), ("yields", workloads.yielding_loop)):
        row(f"`run` of a loop that {work}, items", wf, make, ITEMS, ["run", *as_json], lambda size: f'"output":{size},')
    resume(scratch)
