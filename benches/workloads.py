"""Generated workflows of any size."""

import json

import yaml


def counter_loop(rounds: int, in_python: bool = False) -> str:
    """An ELITEA pipeline that takes two steps a round."""
    code = {"type": "fixed", "value": "{'n': elitea_state.get('n', 0) + 1}"}
    in_code: dict[str, object] = {"type": "code", "code": code, "structured_output": True}
    in_jinja: dict[str, object] = {"type": "state_modifier", "template": "{{ n + 1 }}"}
    add = {"id": "add", **(in_code if in_python else in_jinja), "input": ["n"], "output": ["n"], "transition": "again"}
    again = {
        "id": "again",
        "type": "router",
        "condition": f"{{% if n < {rounds} %}}add{{% else %}}END{{% endif %}}",
        "input": ["n"],
        "routes": ["add", "END"],
        "default_output": "END",
    }
    return yaml.safe_dump({"entry_point": "add", "state": {"n": {"type": "int", "value": 0}}, "nodes": [add, again]})


def pipeline(nodes: int, misspelt: bool = False) -> str:
    """An ELITEA pipeline of counter loops in a row, four nodes each. `misspelt` plants a fixable fault in each."""
    parts = nodes // 4
    state = "".join(f"  n{i}: {{type: int, value: 0}}\n  text{i}: {{type: str}}\n" for i in range(parts))
    body = "".join(
        f"""\
  - id: reset{i}
    type: state_modifier
    template: "0"
    output: [n{i}]
    transition: draft{i}
  - id: draft{i}
    type: llm
    input_mapping:
      system: {{type: fixed, value: Be brief.}}
      task: {{type: fstring, value: "Improve this: {{text{i}}}"}}
    input: [text{i}]
    output: [text{i}]
    transition: count{i}
  - id: count{i}
    type: code
    code:
      type: fixed
      value: |
        done = elitea_state.get('n{i}', 0)
        {{'n{i}': done + 1}}
    input: [n{i}]
    output: [n{i}]
    structured_output: true
    transition: again{i}
  - id: again{i}
    type: router
    condition: "{{% if n{i} < 3 %}}draft{i}{{% else %}}{following}{{% endif %}}"
    input: [{"" if misspelt else f"n{i}, "}text{i}]
    routes: [draft{i}, {following}]
    default_output: {following}
"""
        for i in range(parts)
        for following in [f"reset{i + 1}" if i + 1 < parts else "END"]
    )
    return f"entry_point: reset0\nstate:\n  messages: {{type: list}}\n{state}nodes:\n{body}"


def program(lines: int) -> str:
    """A `.wf` workflow of counter loops in a row, six lines each."""
    body = "".join(
        f"""\
  var n{i} = 0
  while n{i} < 3 {{
    text = llm("Improve this, round {{{{ n{i} }}}}: {{{{ text }}}}")
    n{i} += 1
  }}

"""
        for i in range(lines // 6)
    )
    return f"workflow main(topic: str) -> str {{\n  var text = topic\n{body}  return text\n}}\n"


def unguarded_loops(loops: int) -> str:
    """Each has a variable of its own, so that work on all variables for each finding shows."""
    body = "".join(f'var t{i} = ""\nwhile t{i} != "done" {{ t{i} = llm("Go on") }}\n' for i in range(loops))
    return f"workflow main() {{\n{body}}}\n"


def nested_loops(depth: int) -> str:
    opening = "".join(f"var n{i} = 0\nwhile n{i} < 2 {{\nn{i} += 1\n" for i in range(depth))
    return "workflow main() {\n" + opening + 'llm("again")\n' + "}\n" * (depth + 1)


def appending_loop(items: int) -> str:
    return f"""\
workflow main() -> int {{
  var all: list[int] = []
  while len(all) < {items} max {items} {{
    all += [len(all)]
  }}
  return len(all)
}}
"""


def yielding_loop(items: int, body: str = "yield item * 2", header: str = "") -> str:
    return f"""\
workflow main() -> int {{
  let all = for item in range(0, {items}) max {items} {header} {{
    {body}
  }}
  return len(all)
}}
"""


def dify_iteration(items: int) -> str:
    """A Dify workflow that renders one template for each of a list of integers."""
    numbers = {"name": "numbers", "value": list(range(items)), "value_type": "array[number]"}
    inside = {"iteration_id": "each"}
    nodes: dict[str, dict[str, object]] = {
        "start": {"type": "start", "variables": []},
        "each": {
            "type": "iteration",
            "iterator_selector": ["conversation", "numbers"],
            "output_selector": ["render", "output"],
            "start_node_id": "first",
        },
        "first": {"type": "iteration-start", **inside},
        "render": {
            "type": "template-transform",
            "template": "v={{ v }}",
            "variables": [{"variable": "v", "value_selector": ["each", "item"]}],
            **inside,
        },
        "end": {"type": "end", "outputs": [{"variable": "all", "value_selector": ["each", "output"]}]},
    }
    graph = {
        "nodes": [
            {"id": name, "data": {"title": name, **data}, **({"parentId": "each"} if "iteration_id" in data else {})}
            for name, data in nodes.items()
        ],
        "edges": [
            {"id": f"{source}-{target}", "source": source, "sourceHandle": "source", "target": target}
            for source, target in [("start", "each"), ("first", "render"), ("each", "end")]
        ],
    }
    workflow = {"conversation_variables": [numbers], "environment_variables": [], "graph": graph}
    app = {"app": {"name": "iteration", "mode": "workflow"}, "kind": "app", "version": "0.3.0", "workflow": workflow}
    return yaml.safe_dump(json.loads(json.dumps(app)), default_flow_style=None)


GITHUB_WORKFLOW = """\
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: make test
        if: ${{ github.ref == 'refs/heads/main' }}
"""
