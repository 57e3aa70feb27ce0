#!/usr/bin/env python3
"""Write awkward random pipelines, each with its input and replies: generate.py FOLDER COUNT [SEED].

They keep clear of the five forms to which `wfc` gives their documented meaning.
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

STATE: dict[str, list[Json]] = {
    "n": [{"type": "int"}, {"type": "int", "value": "2"}, {"type": "number"}, {"type": "float", "value": 1.5}],
    "text": [{"type": "str"}, {"type": "str", "value": "a\\nb"}, {"type": "string"}, {"type": "str", "value": 5}],
    "flag": [{"type": "bool"}, {"type": "bool", "value": "True"}, {"type": "bool", "value": "false"}],
    "items": [{"type": "list"}, {"type": "list", "value": ["x", "é"]}, {"type": "list", "value": "[1, 2]"}],
    "data": [{"type": "dict"}, {"type": "dict", "value": {"k": 1}}, {"type": "JSON"}],
    "messages": [{"type": "list"}],
    "input": [{"type": "str"}],
    "task": [{"type": "str"}, {"type": "str", "value": "other"}],
    "result": [{"type": "list"}],
}
VARIABLES = ["n", "text", "flag", "items", "data", "ghost", "input"]
IDS = ["a", "b", "Step 1", "step.2", "SEND_MAIL", "ab", "last"]
FSTRINGS = [
    *["{text}", "{n} of {items}", "{input}!", "{ghost}", "{{n}}", '{"k": {n}}', "{items[0]}", "{data.k}"],
    *["a { b", "{n!r:>6}", "{text:.1}", "{0} {n}", "{} {{text}}", "${HOME} {n}", "{n:.2f}", "{data} {flag}"],
]
TEMPLATES = [
    *["{{ n + 1 }}", " {{ n + 1 }}\n\n", "{{ n / 2 }}", "{{ text }}x", "{{ items + [n] }}", "yes", "True "],
    *["{{ (items + [text]) | tojson }}", "{{ not flag }}", "{{ data }}", "{{ input | upper }}", "7", ""],
    *["{% if flag %}{{ n }}{% else %}0{% endif %}", "{{ messages | length }}", "{{ text | from_json }}"],
    *["{{ last_tool_outcome.status }}", "{{ router_output }}", "{{ items[1:] }}", "{{ elitea_response }}"],
]
TESTS = ["n > 1", "flag", "not text", "'go' in input", "items | length > 1", "ghost", "data.k", "n == 0"]
PROGRAMS = [
    *["{'n': elitea_state.get('n', 0) + 1}", "alita_state['text']", "[1, 2]", "5", "4 / 2", "x = 1", "None"],
    *["print('hi')", "json.dumps({'flag': True})", "'plain'", "1 / 0", "{'input': 'go', 'ghost': 1}", "True"],
    *["{'messages': [{'role': 'user', 'content': 'q'}], 'text': 't'}", "{'items': [], 'n': None}", "'3'"],
    "r = {}\nif elitea_state.get('flag'):\n    r['n'] = 3\nr",
]
RESULTS: list[Any] = ["ok", "", 3, None, True, ["x", "y"], [{"k": 1}], {"n": 2, "text": "é"}, {"$error": "boom"}]
ANSWERS: list[Any] = [
    *["fine", "", "not json", {"$error": "busy"}, {"n": "7", "text": "t", "flag": "yes"}],
    {"n": 1, "text": "t", "flag": True, "items": [1], "data": {}, "ghost": "g", "input": "go"},
]


class Case:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.ids = self.random.sample(IDS, self.random.randint(1, 4))
        self.replies: Json = {"$options": {"step_limit": self.pick([4, 7, 12]), "raw_errors": self.chance(0.15)}}
        self.pipeline: Json = {"entry_point": self.ids[0], "nodes": [self.node(name) for name in self.ids]}
        if self.chance(0.95):
            self.pipeline["state"] = {name: self.pick(all) for name, all in STATE.items() if self.chance(0.8)}
        if self.chance(0.15):
            self.pipeline[self.pick(["interrupt_before", "interrupt_after"])] = [self.pick(self.ids)]
        self.input: Json = {"input": self.pick(["go", "stop"])}
        if self.chance(0.3):
            self.input |= self.pick([{"n": 0}, {"text": ""}, {"items": ["z"]}, {"extra": 1}])
        if self.chance(0.4):
            self.input["messages"] = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "yes?"}]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def some(self, choices: list[Any], most: int = 3) -> list[Any]:
        return self.random.sample(choices, self.random.randint(0, min(most, len(choices))))

    def script(self, key: str, choices: list[Any]) -> None:
        self.replies[key] = [self.pick(choices) for _ in range(3)]

    def target(self, name: str, is_forward: bool = False) -> str:
        later = self.ids[self.ids.index(name) + 1 :]
        if later and self.chance(0.7):
            return later[0]
        return self.pick([*(later if is_forward else self.ids), "END", "END", "nowhere"])

    def entry(self) -> Json:
        kind = self.pick(["fixed", "variable", "fstring", "fstring"])
        values: dict[str, list[Any]] = {
            "fixed": ["hello", "", 5, ["p", 1]],
            "variable": VARIABLES,
            "fstring": FSTRINGS,
        }
        return {"type": kind, "value": self.pick(values[kind])}

    def condition(self, name: str) -> str:
        first, second, third = (self.target(name) for _ in range(3))
        test, other = self.pick(TESTS), self.pick(TESTS)
        return self.pick(
            [
                f"{{% if {test} %}}\n{first}\n{{% elif {other} %}}{second}{{% else %}} {third}{{% endif %}}",
                f"{{% if {test} %}}{first}{{% endif %}}{{% if {other} %}}{second}{{% endif %}}",
                f"{{{{ '{first}' if {test} else text }}}}",
                "{{ input }}",
                first,
            ]
        )

    def branch(self, name: str, key: str) -> Json:
        listed: Json = {key: self.some([*self.ids, "END"], 5)}
        return listed | ({"default_output": self.target(name)} if self.chance(0.6) else {})

    def node(self, name: str) -> Json:
        kinds = ["llm", "code", "code", "state_modifier", "state_modifier", "router", "router", "decision"]
        kind = self.pick([*kinds, "toolkit", "agent", "tool", "loop", "loop_from_tool", "printer", "hitl"])
        node: Json = {"id": name, "type": kind}
        if self.chance(0.85):
            node["input"] = VARIABLES if self.chance(0.5) else self.some([*VARIABLES, "last_tool_outcome"])
        if self.chance(0.85) and kind != "loop_from_tool":
            node["output"] = self.some([*VARIABLES[:6], "messages"], 2)
        node |= getattr(self, kind)(name)
        if kind in ("router", "decision", "printer", "hitl"):
            return node
        if self.chance(0.15):
            inline = {"condition_definition": self.condition(name), "condition_input": VARIABLES}
            return node | {"condition": inline | self.branch(name, "conditional_outputs")}
        if self.chance(0.07) and kind != "llm":
            self.script(f"{name}/decision", [*self.ids, "END", "?"])
            return node | {"decision": self.branch(name, "nodes")}
        return node | {"transition": self.target(name)}

    def llm(self, name: str) -> Json:
        self.script(name, ANSWERS)
        mapping = {key: self.entry() for key in ("system", "task") if self.chance(0.9)}
        if self.chance(0.3):
            mapping["chat_history"] = {"type": "variable", "value": "messages"}
        return {"input_mapping": mapping, "structured_output": self.chance(0.4)}

    def code(self, _name: str) -> Json:
        return {"code": {"type": "fixed", "value": self.pick(PROGRAMS)}, "structured_output": self.chance(0.6)}

    def state_modifier(self, _name: str) -> Json:
        return {"template": self.pick(TEMPLATES), "variables_to_clean": self.some(VARIABLES[:6], 1)}

    def router(self, name: str) -> Json:
        return {"condition": self.condition(name)} | self.branch(name, "routes")

    def decision(self, name: str) -> Json:
        self.script(name, [*self.ids, "END", "", "something else"])
        return self.branch(name, "nodes")

    def toolkit(self, name: str) -> Json:
        self.script(name, RESULTS)
        return {"tool": "fetch it", "input_mapping": {key: self.entry() for key in self.some(["p", "q"])}}

    def agent(self, name: str) -> Json:
        self.script(name, [*RESULTS, {"output": "done", "n": 9, "text": None}, {"output": ["a", {"b": 1}]}])
        return {"tool": "Helper", "input_mapping": {"task": self.entry()}}

    def tool(self, name: str) -> Json:
        self.script(name, RESULTS)
        self.script(f"{name}/args", [{"p": 1}, 'Here: {"p": {"q": 2}}.', "none"])
        return {"tool": "fetch", "task": self.pick(["Do it", "{n}", "{last_message}", "{user_input}"])}

    def loop(self, name: str) -> Json:
        self.script(name, [[{"p": 1}, {"p": 2}], {"p": 3}, [], '```json\n[{"p": 4}]\n```', "no"])
        self.script(f"{name}/item", [*RESULTS, {"output": "o"}])
        return {"tool": "each", "task": "One call for each {x}"}

    def loop_from_tool(self, name: str) -> Json:
        self.script(name, [[{"k": 1, "text": "t"}, {"k": "v"}], {"k": [1]}, [], ["x"], {"$error": "boom"}])
        self.script(f"{name}/item", RESULTS)
        field = self.pick([("variable", "k"), ("variable", "text"), ("fstring", "{k}/{text}"), ("fstring", "{k}")])
        mapping = {"p": {"type": field[0], "value": field[1], "source": "tool"}, "q": self.entry()}
        return {"tool": "list", "loop_tool": "each", "variables_mapping": mapping}

    def printer(self, name: str) -> Json:
        if self.chance(0.8):
            self.script(name, ["go", "stop"])
        return {"input_mapping": {"printer": self.entry()}, "transition": self.target(name, is_forward=True)}

    def hitl(self, name: str) -> Json:
        if self.chance(0.8):
            self.script(name, ["approve", "Reject", "what", {"action": "edit", "value": "new"}])
        routes = {action: self.target(name, is_forward=True) for action in ("approve", "reject", "edit")}
        return {"user_message": self.entry(), "routes": routes, "edit_state_key": self.pick(["text", ""])}

    def write(self, folder: Path) -> None:
        self.replies["$resume"] = ["go", "stop"]
        folder.mkdir(parents=True)
        for name, value in [
            ("pipeline.yaml", self.pipeline),
            ("input.json", self.input),
            ("replies.json", self.replies),
        ]:
            (folder / name).write_text(json.dumps(value, ensure_ascii=False), "utf-8")


def main() -> None:
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    for seed in range(first, first + int(sys.argv[2])):
        Case(seed).write(Path(sys.argv[1]) / str(seed))


if __name__ == "__main__":
    main()
