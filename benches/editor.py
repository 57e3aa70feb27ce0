"""How long the language server takes to answer, by wall time as an editor sees it."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import workloads
from timing import SHARED, TITLES, WFC, milliseconds, print_header, print_row, verify

Json = dict[str, Any]


class Editor:
    """A client with one open file."""

    def __init__(self, file: Path, text: str) -> None:
        self.server = subprocess.Popen([WFC, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.document = {"uri": file.as_uri()}
        self.count = 0
        self.request("initialize", {"capabilities": {}})
        self.send({"method": "initialized", "params": {}})
        opened = {**self.document, "languageId": file.suffix[1:], "version": 0, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})
        self.findings()

    def send(self, message: Json) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, wanted: Callable[[Json], bool]) -> Json:
        assert self.server.stdout
        while True:
            length = int(self.server.stdout.readline().split(b":")[1])
            self.server.stdout.readline()
            message: Json = json.loads(self.server.stdout.read(length))
            if wanted(message):
                return message

    def findings(self) -> Json:
        return self.receive(lambda message: message.get("method") == "textDocument/publishDiagnostics")

    def request(self, method: str, params: Json | None) -> Any:
        self.count += 1
        self.send({"id": self.count, "method": method, "params": params})
        return self.receive(lambda message: message.get("id") == self.count and "method" not in message)["result"]

    def type_space(self) -> Json:
        """Adds a space at the end of the first line."""
        self.count += 1
        place = {"line": 0, "character": 1_000_000}
        change = {"range": {"start": place, "end": place}, "text": " "}
        params = {"textDocument": {**self.document, "version": self.count}, "contentChanges": [change]}
        self.send({"method": "textDocument/didChange", "params": params})
        return self.findings()

    def close(self) -> None:
        self.request("shutdown", None)
        self.send({"method": "exit"})
        self.server.wait()


def samples(action: Callable[[], object], count: int) -> list[float]:
    seconds = []
    for _ in range(count):
        started = time.perf_counter()
        verify(action() is not None, "the language server gave no answer")
        seconds.append(time.perf_counter() - started)
    return seconds


def largest_files(scratch: Path) -> None:
    print_header("from an edit to its findings", "size", "median", "95th percentile")
    for name in TITLES:
        file = max((SHARED / "corpus" / name).iterdir(), key=lambda file: file.stat().st_size)
        editor = Editor(scratch / file.name, file.read_text())
        seconds = samples(editor.type_space, 200)
        editor.close()
        cells = milliseconds(statistics.median(seconds)), milliseconds(statistics.quantiles(seconds, n=20)[-1])
        print_row(f"the largest {TITLES[name]} file", f"{file.stat().st_size // 1000} KB", *cells)


def requests(scratch: Path, lines: int) -> dict[str, float]:
    editor = Editor(scratch / "edited.wf", workloads.program(lines).replace("  return", "return"))
    counter = {"line": 3, "character": 9}
    at = {"position": counter}
    screen = {"range": {"start": {"line": 0, "character": 0}, "end": {"line": 50, "character": 0}}}
    methods: dict[str, Json] = {
        "hover": {"position": {"line": 3, "character": 3}},
        "definition": at,
        "references": {**at, "context": {"includeDeclaration": True}},
        "rename": {**at, "newName": "rounds"},
        "completion": at,
        "documentSymbol": {},
        "inlayHint": screen,
        "codeAction": {**screen, "context": {"diagnostics": []}},
        "formatting": {"options": {"tabSize": 2, "insertSpaces": True}},
    }

    def median_of(method: str) -> float:
        params = {"textDocument": editor.document, **methods[method]}
        return statistics.median(samples(lambda: editor.request(f"textDocument/{method}", params), 11))

    seconds = {"didChange": statistics.median(samples(editor.type_space, 11))} | {
        name: median_of(name) for name in methods
    }
    editor.close()
    return seconds


def measure(scratch: Path) -> None:
    largest_files(scratch)
    sizes = (100, 1_000, 10_000)
    columns = [requests(scratch, lines) for lines in sizes]
    print_header("request on a `.wf` file", *(f"{lines:,} lines" for lines in sizes))
    for method in columns[0]:
        print_row(f"`{method}`", *(milliseconds(column[method]) for column in columns))
