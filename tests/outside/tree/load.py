"""Loads each text of a JSON list with PyYAML's safe loader, and prints the values or errors."""

import datetime
import json
import math
import pathlib
import sys

import yaml


def described(value: object) -> list[object]:
    if isinstance(value, list):
        return ["list", [described(item) for item in value]]
    if isinstance(value, dict):
        return ["map", [[described(key), described(item)] for key, item in value.items()]]
    if isinstance(value, datetime.date):
        return ["date"]
    if isinstance(value, int | float) and not isinstance(value, bool):
        return ["number", float(value) if math.isfinite(value) else None]
    if isinstance(value, str):
        # Rust's text has no halves of a surrogate pair.
        return ["plain", value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")]
    return ["plain", value]


def loaded(text: str) -> dict[str, object]:
    try:
        return {"value": described(yaml.safe_load(text))}
    except (yaml.YAMLError, ValueError, KeyError, AttributeError) as error:
        return {"error": str(error)}


texts = json.loads(pathlib.Path(sys.argv[1]).read_text(encoding="utf-8"))
print(json.dumps([loaded(text) for text in texts]))
