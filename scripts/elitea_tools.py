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


def installed_tools() -> Iterator[Tool]:
    registry = importlib.import_module("elitea_sdk.tools")
    artifact = importlib.import_module("elitea_sdk.runtime.toolkits.artifact")
    toolkits = {name: entry.get("toolkit_class") for name, entry in registry.AVAILABLE_TOOLS.items()}
    toolkits["artifact"] = artifact.ArtifactToolkit
    for name, why in registry.FAILED_IMPORTS.items():
        print(f"skipped {name}: {why}", file=sys.stderr)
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


def type_of(schema: Schema) -> str:
    """The one JSON type that a schema allows beside null, or else `any`."""
    named = [branch.get("type", "any") for branch in schema.get("anyOf", [schema])]
    types = {name for each in named for name in (each if isinstance(each, list) else [each])} - {"null"}
    return str(types.pop()) if len(types) == 1 else "any"


def line(tool: str, toolkit: str, schema: Schema) -> str:
    required = schema.get("required", [])
    parameters = [
        f"{name}:{type_of(parameter)}{'' if name in required else '?'}"
        for name, parameter in schema.get("properties", {}).items()
    ]
    return "\t".join([tool, toolkit, *parameters])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("catalog", nargs="?", type=Path)
    catalog = parser.parse_args().catalog
    with contextlib.redirect_stdout(sys.stderr):
        lines = sorted(line(*tool) for tool in (listed_tools(catalog) if catalog else installed_tools()))
    print("\n".join(lines))


if __name__ == "__main__":
    main()
