"""Checks plain data against the schema that the API server is given, so that both refuse the same things."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from halvard.api.rules import Problem, join, suggest
from halvard.api.schema import OPEN, Node

INT64 = range(-(2**63), 2**63)
TYPE_NAMES = {
    "object": "a map",
    "array": "a list",
    "string": "a string",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    None: "a string, a number or a boolean",
}


def shape_problems(value: Any, node: Node, path: str) -> Iterator[Problem]:
    if not _has_type(value, node.get("type")):
        yield Problem(path, _wrong_type(value, node))
    elif isinstance(value, dict):
        yield from _map_problems(value, node, path)
    elif isinstance(value, list):
        yield from _list_problems(value, node, path)
    elif complaint := _text_complaint(value, node) if isinstance(value, str) else _number_complaint(value, node):
        yield Problem(path, complaint)


def _has_type(value: Any, wanted: str | None) -> bool:
    match value:
        case bool():
            return wanted in ("boolean", None)
        case str():
            return wanted in ("string", None)
        case int() | float():
            return wanted in ("number", None) or (wanted == "integer" and value % 1 == 0)
    return (isinstance(value, dict) and wanted == "object") or (isinstance(value, list) and wanted == "array")


def _show(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _wrong_type(value: Any, node: Node) -> str:
    wanted = node.get("type")
    complaint = f"must be {TYPE_NAMES[wanted]}, not {_show(value)}"
    unquoted = isinstance(value, str) and re.fullmatch(r"[-+]?\.?\d[\d.]*([eE][-+]?\d+)?|true|false", value)
    if unquoted and wanted in ("number", "integer", "boolean"):
        return f"{complaint}; remove the quotes"
    if "enum" in node:
        return f"{complaint}; use one of {', '.join(node['enum'])}"
    if wanted is None:
        return f"{complaint}; write it as a string in quotes, for the trial to interpret"
    if wanted == "string" and not isinstance(value, list):
        return f"{complaint}; use {node['hint']}, in quotes" if "hint" in node else f"{complaint}; put it in quotes"
    if wanted == "array":
        return f"{complaint}; write the items in brackets, with commas between them"
    if wanted == "object" and node.get("properties"):
        return f"{complaint}; its fields are {', '.join(node['properties'])}"
    return complaint


def _text_complaint(text: str, node: Node) -> str | None:
    if "enum" in node and text not in node["enum"]:
        allowed = ", ".join(node["enum"])
        return f"{_show(text)} is not one of {allowed}; {suggest(text, node['enum'], 'choose one of these')}"
    if complaint := _size_complaint(len(text), node, "Length", "characters"):
        return complaint
    if "pattern" in node and not re.fullmatch(node["pattern"], text):
        return f"{_show(text)} is not valid; use {node['hint']}"
    return None


def _number_complaint(number: float, node: Node) -> str | None:
    if not math.isfinite(number):
        return f"must be finite, not {number}; give an ordinary number"
    if node.get("type") == "integer" and int(number) not in INT64:
        return "is too large for 64 bits; use a smaller number"
    if node.get("exclusiveMinimum") and number <= node["minimum"]:
        return f"must be above {node['minimum']:g}, not {number}"
    if number < node.get("minimum", -math.inf):
        return f"must be at least {node['minimum']:g}, not {number}"
    if number > node.get("maximum", math.inf):
        return f"must be at most {node['maximum']:g}, not {number}"
    return None


def _size_complaint(size: int, node: Node, keyword: str, unit: str) -> str | None:
    if size < node.get(f"min{keyword}", 0):
        return "must not be empty" if size == 0 else f"has {size} {unit}; give at least {node[f'min{keyword}']}"
    if size > node.get(f"max{keyword}", math.inf):
        return f"has {size} {unit}; give at most {node[f'max{keyword}']}"
    return None


def _map_problems(fields: dict[str, Any], node: Node, path: str) -> Iterator[Problem]:
    if complaint := _size_complaint(len(fields), node, "Properties", "entries"):
        yield Problem(path, complaint)
    known = node.get("properties", {})
    for name, value in fields.items():
        if child := known.get(name, node.get("additionalProperties")):
            yield from shape_problems(value, child, join(path, name))
        elif not node.get(OPEN):
            remedy = suggest(name, known, f"the fields here are {', '.join(known)}")
            yield Problem(join(path, name), f"is not a field; {remedy}")
    for name in node.get("required", []):
        if name not in fields:
            options = known[name].get("enum")
            remedy = f"use one of {', '.join(options)}" if options else "add it"
            yield Problem(join(path, name), f"is required; {remedy}")


def _list_problems(items: list[Any], node: Node, path: str) -> Iterator[Problem]:
    if complaint := _size_complaint(len(items), node, "Items", "items"):
        yield Problem(path, complaint)
        return
    problems = [p for index, item in enumerate(items) for p in shape_problems(item, node["items"], f"{path}[{index}]")]
    yield from problems
    if not problems and "x-kubernetes-list-type" in node:
        yield from _repeats(items, node.get("x-kubernetes-list-map-keys", [""])[0], path)


def _repeats(items: list[Any], key: str, path: str) -> Iterator[Problem]:
    seen = set()
    for index, item in enumerate(items):
        value = item[key] if key else item
        identity = (isinstance(value, bool), value)  # In Python, True equals 1.
        if identity in seen:
            yield Problem(join(f"{path}[{index}]", key), f"{_show(value)} appears twice; remove or change one")
        seen.add(identity)
