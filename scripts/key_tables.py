#!/usr/bin/python3
"""Rewrites the tables of keys in the model reference from `takt schema`.

usage: scripts/key_tables.py build/takt docs/model.md
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

COMMON = ("type", "count", "to", "set", "on_blocked", "signals")
TYPES = {"integer": "whole number", "boolean": "flag", "string": "text"}
DEFINITIONS = {"time_value": "duration or value", "names": "name or list", "criterion": "rule"}


def takes(key: Schema) -> str:
    if "allOf" in key:
        return takes(key["allOf"][0])
    if "anyOf" in key:
        return ", ".join(map(takes, key["anyOf"]))
    if "$ref" in key:
        name = str(key["$ref"]).rpartition("/")[2]
        return DEFINITIONS.get(name, name)
    if "enum" in key or "const" in key:
        return ", ".join(f"`{word}`" for word in key.get("enum", [key.get("const")]))
    return {"object": "map", "array": "list", **TYPES}.get(key["type"], str(key["type"]))


def rows(section: Schema, skipped: tuple[str, ...] = (), prefix: str = "") -> Iterator[str]:
    for name, key in section.get("properties", {}).items():
        if name in skipped or "description" not in key:
            continue
        required = " Required." if name in section.get("required", []) else ""
        yield f"| `{prefix}{name}` | {takes(key)} | {key['description']}{required} |"
        yield from rows(key, prefix=f"{prefix}{name}.")


def table(section: Schema, skipped: tuple[str, ...] = ()) -> str:
    lines = list(rows(section, skipped))
    return "\n".join(["| key | takes | meaning |", "|---|---|---|", *lines, ""]) if lines else ""


def actor_type(schema: Schema) -> str:
    keys = schema["properties"]
    shared = ", ".join(f"`{name}`" for name in COMMON[2:] if name in keys)
    head = f"### `{keys['type']['const']}`\n\n{schema['description']} It also takes {shared}.\n"
    return "\n".join(filter(None, [head, table(schema, COMMON)]))


def main(takt: str, page: Path) -> None:
    schema = json.loads(subprocess.run([takt, "schema"], capture_output=True, check=True).stdout)
    types = [case["then"] for case in schema["definitions"]["actor"]["allOf"]]
    common = {name: each["properties"].get(name) for each in types[::-1] for name in COMMON[1:]}
    parts = {
        "run": table(schema["properties"]["run"]),
        "cluster": table(schema["properties"]["cluster"]),
        "common": table({"properties": common}),
        "types": "\n".join(map(actor_type, types)),
    }
    page.write_text(
        re.sub(
            r"(<!-- keys: (\w+) -->\n).*?(<!-- end of keys -->)",
            lambda found: found[1] + parts[found[2]] + found[3],
            page.read_text(),
            flags=re.DOTALL,
        )
    )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
