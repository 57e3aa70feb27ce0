"""Runs Dify files on the real engine, with seeded inputs and replies that `wfc run` can be given too.

Usage: engine.py ORACLE_FOLDER RUNS FILE...   Prints one JSON list of runs.
"""

import importlib
import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

yaml: Any = importlib.import_module("yaml")
dsl: Any = importlib.import_module("graphon.dsl.errors")
sys.path.insert(0, sys.argv[1])
oracle: Any = importlib.import_module("dify_oracle")

Json = dict[str, Any]
TEXT = {"text": "string"}
TOOL = {**TEXT, "files": "array[file]", "json": "array[object]"}
OUTPUTS = {
    "llm": {**TEXT, "usage": "object", "reasoning_content": "string"},
    "tool": TOOL,
    "agent": TOOL,
    "document-extractor": TEXT,
    "knowledge-retrieval": {"result": "array[object]"},
    "parameter-extractor": {"__is_success": "number", "__reason": "string"},
    "http-request": {"body": "string", "status_code": "number", "headers": "object", "files": "array[file]"},
}


def compared_values(tree: Any) -> Iterator[str]:
    if isinstance(tree, dict):
        if "comparison_operator" in tree and isinstance(tree.get("value"), str):
            yield tree["value"]
        tree = list(tree.values())
    if isinstance(tree, list):
        for part in tree:
            yield from compared_values(part)


class Script:
    """Draws values from those that the file's conditions test for, so that runs take many routes."""

    def __init__(self, graph: Json, seed: int) -> None:
        self.random = random.Random(seed)
        self.may_fail = seed > 0
        tested = [text for text in compared_values(graph) if "{{" not in text]
        self.texts = [*tested, "some text", 'it\'s "两"\nlines'] + ([""] if seed else [])
        self.numbers = [int(text) for text in tested if text.isdigit()] + [0, 1, 7]

    def value(self, kind: str) -> Any:
        if kind in ("array[file]", "file-list"):
            return []
        if kind.startswith("array["):
            return [self.value(kind[6:-1]) for _ in range(self.random.choice([1, 2, 3]))]
        if kind in ("number", "integer"):
            return self.random.choice(self.numbers)
        if kind in ("boolean", "bool", "checkbox"):
            return self.random.random() < 0.5
        if kind in ("object", "json_object", "file"):
            return {"content": self.value("string"), "n": self.value("number")}
        return self.random.choice(self.texts)

    def field(self, field: Json) -> Any:
        options = field.get("options") or field.get("enum")
        is_choice = options and field.get("type") in ("select", "string")
        return self.random.choice(options) if options and is_choice else self.value(field.get("type", ""))

    def reply(self, data: Json) -> Json:
        if self.may_fail and self.random.random() < (0.5 if data.get("error_strategy") else 0.02):
            return {"$error": "it broke"}
        if data["type"] == "question-classifier":
            chosen = self.random.choice(data["classes"])
            return {"class_id": chosen["id"], "class_name": chosen["name"]}
        kinds = dict(OUTPUTS.get(data["type"], {}))
        kinds |= {each["name"]: each["type"] for each in data.get("parameters") or []}
        kinds |= {name: each["type"] for name, each in (data.get("outputs") or {}).items()}
        extras = (data.get("output_schema") or {}).get("properties") or {}
        kinds |= {name: each.get("type", "").replace("array", "array[object]") for name, each in extras.items()}
        reply = {name: self.value(kind) for name, kind in kinds.items()}
        if data.get("structured_output_enabled") and "structured_output" in data:
            fields = data["structured_output"]["schema"]["properties"]
            reply["structured_output"] = {name: self.field(field) for name, field in fields.items()}
        return reply


def run(path: str, text: str, document: Json, seed: int) -> Json:
    graph = document["workflow"]["graph"]
    script = Script(graph, seed)
    nodes = {node["id"]: node["data"] for node in graph["nodes"]}
    inputs: Json = {"files": [], "user_id": "user"}
    if document["app"]["mode"] != "workflow":
        inputs |= {"query": script.value("string"), "conversation_id": "chat", "dialogue_count": 1}
    for data in nodes.values():
        if data["type"] == "start":
            inputs |= {field["variable"]: script.field(field) for field in data.get("variables") or []}
    replies = {name: [script.reply(data)] for name, data in nodes.items() if data["type"] in oracle.MOCKED}

    def answer(name: str, _data: Json, _pool: Any) -> Any:
        reply = replies[name][0]
        return RuntimeError(reply["$error"]) if "$error" in reply else (reply, reply.get("class_id", "source"))

    result = {"file": path, "seed": seed, "inputs": inputs, "replies": replies}
    try:
        last, order = oracle.run(text, inputs, answer)
    except dsl.DslError as error:
        return result | {"status": "refused", "error": str(error)}
    except RuntimeError as error:
        return result | {"status": "error", "error": str(error)}
    if "Aborted" in type(last).__name__:
        return result | {"status": "step-limit"}
    # The oracle names every failure's class `Mock`.
    output = json.dumps(last.outputs, default=lambda segment: segment.to_object()).replace("Mock", "Error")
    return result | {"status": "done", "output": json.loads(output), "path": order}


def main() -> None:
    yaml.safe_load = lambda text: yaml.load(text, yaml.CSafeLoader)
    runs = []
    for path in sys.argv[3:]:
        text = Path(path).read_text(encoding="utf-8")
        document = yaml.safe_load(text)
        runs += [run(path, text, document, seed) for seed in range(int(sys.argv[2]))]
    json.dump(runs, sys.stdout)


main()
