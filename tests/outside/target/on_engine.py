"""Runs compiled pipelines on the real runtime, answering from the replies of the `.wf` they came from.

Usage: on_engine.py ORACLE_FOLDER CASES.json. Prints a JSON list of the oracle's reports.
"""

import importlib
import json
import sys
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, sys.argv[1])
oracle = importlib.import_module("oracle")


class Run(oracle.Run):
    """Looks a reply up by what the node calls, not by the node's id."""

    def __init__(self, text: str, replies: dict[str, Any]) -> None:
        super().__init__(text, replies)
        for node in self.listed:
            if node["type"] == "printer" and "ask" in replies:
                self.replies[node["id"]] = replies["ask"]

    def reply(self, key: str) -> Any:
        node = self.node()
        tool = ".".join(node[part] for part in ("toolkit_name", "tool") if part in node)
        key = {"llm": "llm", "printer": "ask"}.get(node["type"], tool)
        given = self.calls[-1]["args"] if tool else {}
        for reply in self.replies.get(key, []):
            if isinstance(reply, dict) and "$args" in reply and reply["$args"].items() <= given.items():
                if "$error" in reply:
                    raise RuntimeError(reply["$error"])
                return reply["$value"]
        reply = super().reply(key)
        return reply["$value"] if isinstance(reply, dict) and "$value" in reply else reply


def main() -> None:
    oracle.load_sdk()
    time.sleep = lambda _: None
    cases = json.loads(Path(sys.argv[2]).read_text("utf-8"))
    run = (
        Run(case["pipeline"], case["replies"]).execute({"input": "start", **case["input"]}, case["limit"])
        for case in cases
    )
    print(json.dumps(list(run)))


if __name__ == "__main__":
    main()
