#!/usr/bin/env python3
"""Write the built-in catalog of ELITEA's tools to standard output.

    pip install 'elitea-sdk[runtime,tools]'
    scripts/elitea_tools.py > src/frontend/elitea/tools.tsv

Given a file, it converts that tool catalog and needs no SDK.
"""

import argparse
import contextlib
import importlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]
Tool = tuple[str, str, Schema]


def installed_tools(unimported: dict[str, str]) -> Iterator[Tool]:
    """Adds to `unimported` each toolkit that lacks a package, with the reason."""
    registry = importlib.import_module("elitea_sdk.tools")
    toolkits = {name: entry.get("toolkit_class") for name, entry in registry.AVAILABLE_TOOLS.items()}
    unimported.update(registry.FAILED_IMPORTS)
    try:
        toolkits["artifact"] = importlib.import_module("elitea_sdk.runtime.toolkits.artifact").ArtifactToolkit
    except ImportError as error:
        unimported["artifact"] = str(error)
    for name, toolkit in toolkits.items():
        try:
            settings = toolkit.toolkit_config_schema().model_json_schema()
            schemas = settings["properties"]["selected_tools"]["args_schemas"]
        except (AttributeError, KeyError) as error:  # Some toolkits list their tools only once they are connected.
            print(f"skipped {name}: {error!r}", file=sys.stderr)
            continue
        for tool, schema in schemas.items():
            yield tool, name, schema


def listed_tools(catalog: Path) -> Iterator[Tool]:
    for name, toolkit in json.loads(catalog.read_text("utf-8"))["toolkits"].items():
        for tool in toolkit["tools"]:
            yield tool["name"], name, tool["inputSchema"]


def types_of(schema: Schema, definitions: Schema) -> set[str]:
    if "$ref" in schema:
        return types_of(definitions.get(schema["$ref"].rpartition("/")[2], {}), definitions)
    if branches := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return {name for branch in branches for name in types_of(branch, definitions)}
    named = schema.get("type", "any")
    return set(named) if isinstance(named, list) else {named}


def type_of(schema: Schema, definitions: Schema) -> str:
    """The one JSON type that a schema allows beside null, or else `any`."""
    types = types_of(schema, definitions) - {"null"}
    return types.pop() if len(types) == 1 else "any"


def line(tool: str, toolkit: str, schema: Schema) -> str:
    required, definitions = schema.get("required", []), schema.get("$defs", {})
    parameters = [
        f"{name}:{type_of(parameter, definitions)}{'' if name in required else '?'}"
        for name, parameter in schema.get("properties", {}).items()
    ]
    return "\t".join([tool, toolkit, *parameters])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("catalog", nargs="?", type=Path)
    catalog = parser.parse_args().catalog
    unimported: dict[str, str] = {}
    with contextlib.redirect_stdout(sys.stderr):
        lines = sorted(line(*tool) for tool in (listed_tools(catalog) if catalog else installed_tools(unimported)))
    print("\n".join(lines))
    if unimported:
        reasons = "".join(f"\n  {name}: {why}" for name, why in unimported.items())
        sys.exit(f"the catalog is not whole, since these toolkits cannot be imported:{reasons}")


if __name__ == "__main__":
    main()
