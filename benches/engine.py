"""Runs a workflow on its platform's own engine: `engine.py elitea|dify ORACLE_FOLDER FILE`.

Prints the CPU seconds of the run, without the engine's import, and its result.
"""

import importlib
import json
import sys
import time
from pathlib import Path

NO_LIMIT = 1_000_000


def elitea(text: str) -> tuple[float, object]:
    oracle = importlib.import_module("oracle")
    oracle.load_sdk()
    graph = oracle.Run(text)
    runnable = graph.build()
    # The stand-in for the code sandbox asks which node is running.
    graph.visit("add", 0)
    started = time.process_time()
    result = runnable.invoke({"input": "start"}, {"configurable": {"thread_id": "bench"}, "recursion_limit": NO_LIMIT})
    return time.process_time() - started, result["n"]


def dify(text: str) -> tuple[float, object]:
    oracle = importlib.import_module("dify_oracle")
    started = time.process_time()
    last, _ = oracle.run(text, {}, None, NO_LIMIT)
    return time.process_time() - started, last.outputs


if __name__ == "__main__":
    engine, oracle_folder, file = sys.argv[1:]
    sys.path.insert(0, oracle_folder)
    seconds, answer = {"elitea": elitea, "dify": dify}[engine](Path(file).read_text())
    print(json.dumps({"seconds": seconds, "result": answer}))
