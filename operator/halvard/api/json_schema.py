"""A Study's manifest as a JSON Schema, for editors. It has the types and limits, but not the rules between fields."""

from typing import Any

from halvard.api.schema import OPEN, Node, schema_of
from halvard.api.study import Study
from halvard.api.tasks import SUPPLIED

_NOT_PASSED_ON = ("rules", "hint", "exclusiveMinimum")


def json_schema() -> dict[str, Any]:
    schema = _converted(schema_of(Study))
    schema["properties"]["status"] = {"description": "Written by the operator."}
    spec = schema["properties"]["spec"]
    spec["required"] = [field for field in spec["required"] if field not in SUPPLIED]
    spec["anyOf"] = [{"required": list(SUPPLIED)}, {"required": ["task"]}]
    schema["required"] = ["apiVersion", "kind", *schema["required"]]
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Halvard Study", **schema}


def _converted(node: Node) -> Node:
    schema = {key: value for key, value in node.items() if key not in _NOT_PASSED_ON and not key.startswith("x-")}
    schema.setdefault("type", ["string", "number", "boolean"])
    if node.get("exclusiveMinimum"):
        schema["exclusiveMinimum"] = schema.pop("minimum")
    if "hint" in node and "pattern" in node:
        schema["patternErrorMessage"] = f"Must be {node['hint']}."  # VS Code shows this in place of the pattern
    if node.get("x-kubernetes-list-type") == "set":
        schema["uniqueItems"] = True
    if "properties" in node:
        schema["properties"] = {name: _converted(child) for name, child in node["properties"].items()}
        schema["additionalProperties"] = node.get(OPEN, False)
    return schema | {key: _converted(node[key]) for key in ("items", "additionalProperties") if key in node}
