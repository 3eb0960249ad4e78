"""A model as a structural OpenAPI schema: the dialect of a CRD, with no references and one type to a field."""

from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from halvard.api.base import Model
from halvard.api.rules import Schema

Node = dict[str, Any]

OPEN = "x-kubernetes-preserve-unknown-fields"
SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number"}


@cache
def schema_of(model: type[Model]) -> Node:
    """Shared between callers, so not to be changed. Beside the standard keywords it holds the model's `rules`."""
    fields = {field.alias: field for field in model.model_fields.values()}
    node: Node = {
        "type": "object",
        "description": _one_line(model.__doc__ or ""),
        "properties": {name: _property(field) for name, field in fields.items()},
        "rules": model.rules,
    }
    if required := [name for name, field in fields.items() if field.is_required()]:
        node["required"] = required
    if model.model_config.get("extra") == "allow":
        node[OPEN] = True
    return node


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _property(field: FieldInfo) -> Node:
    node = _node(field.rebuild_annotation())
    if field.description:
        node = node | {"description": _one_line(field.description)}
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    if isinstance(default, Model):
        return node | {"default": {}}
    return node | {"default": default} if type(default) in SCALARS else node


def _node(annotation: Any) -> Node:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        node = _node(arguments[0])
        for schema in arguments[1:]:
            assert isinstance(schema, Schema), f"only Schema(...) reaches the CRD, not {schema!r}"
            node = node | schema.keywords
        if "properties" in node and not node.pop("open", False):
            return {key: node[key] for key in node if key != OPEN}
        return node
    if origin in (Union, UnionType):
        options = set(arguments) - {NoneType}
        if len(options) == 1:
            return _node(options.pop())
        return {"type": "number"} if options == {int, float} else {OPEN: True}
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin is list:
        return {"type": "array", "items": _node(arguments[0])}
    if origin is dict:
        values = arguments[1]
        return {"type": "object"} | ({OPEN: True} if values is Any else {"additionalProperties": _node(values)})
    return {"type": SCALARS[annotation]} if annotation in SCALARS else schema_of(annotation)
