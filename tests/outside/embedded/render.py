"""Renders each template on standard input with Jinja2."""

import copy
import json
import sys
from typing import Any

import jinja2


def render(source: str, names: dict[str, Any]) -> dict[str, str | None]:
    try:
        template = jinja2.Environment().from_string(source)
    except jinja2.TemplateSyntaxError as error:
        return {"refused": error.message}
    try:
        return {"text": template.render(**copy.deepcopy(names))}
    except Exception as error:  # noqa: BLE001 - any exception is the answer
        return {"raised": repr(error)}


given = json.load(sys.stdin)
json.dump([render(source, given["names"]) for source in given["templates"]], sys.stdout)
