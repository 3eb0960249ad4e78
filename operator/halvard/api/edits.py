"""Which parts of a study may change, and when.

A search is rebuilt from its spec and its Trials, so a field is fixed once a trial exists unless it is listed here.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from halvard.api.schema import Node, schema_of
from halvard.api.spec import StudySpec
from halvard.api.study import Study

EDITABLE = (
    "objectives.goal",
    "handPicked",
    "budget",
    "parallelism",
    "suspend",
    "trial.gpus",
    "trial.perWorker",
    "trial.queue",
    "trial.resources",
    "trial.timeout",
    "trial.reuse",
    "trial.podTemplate",
)
NEVER_EDITABLE = ("objectives",)


@dataclass(frozen=True)
class Fixed:
    """A field of the spec that must stay as it is."""

    field: str
    node: Node

    @property
    def always(self) -> bool:
        return self.field in NEVER_EDITABLE

    @property
    def message(self) -> str:
        exceptions = [path.split(".")[-1] for path in EDITABLE if path.startswith(f"{self.field}.")]
        when = "" if self.always else " once a trial has been created"
        but = f", except for {', '.join(exceptions)}" if exceptions else ""
        return f"cannot change{when}{but}; create a new study under another name"

    def allows(self, old: Study, new: StudySpec) -> bool:
        return (not self.always and old.status.next_trial == 0) or self._value(old.spec) == self._value(new)

    @property
    def cel(self) -> str:
        # No request changes both spec and status, so the frequent status writes can skip the comparison.
        exempt = ["self.status != oldSelf.status"] + ([] if self.always else ["oldSelf.status.nextTrial == 0"])
        return " || ".join([*exempt, f"{self._cel_value('self')} == {self._cel_value('oldSelf')}"])

    def _item_fields(self) -> dict[str, Node]:
        fields = self.node.get("items", {}).get("properties", {})
        return {name: node for name, node in fields.items() if f"{self.field}.{name}" not in EDITABLE}

    def _value(self, spec: StudySpec) -> str:
        value: Any = spec.dump()
        for name in self.field.split("."):
            value = (value or {}).get(name)
        if fields := self._item_fields():
            value = [[item.get(name) for name in fields] for item in value or []]
        return json.dumps(value, sort_keys=True)  # As text, since True equals 1.

    def _cel_value(self, study: str) -> str:
        path = [_escape(name) for name in self.field.split(".")]
        optional = f"{study}.spec.?{'.?'.join(path)}"
        fields = self._item_fields()
        if any("x-kubernetes-list-type" in child for child in self.node.get("properties", {}).values()):
            return _cel_field(self.field, self.node, f"dyn({study}.spec)")
        if not fields:
            return f"[{optional}]"
        # Item by item: CEL's own equality ignores the order of keyed lists, and items get no defaults.
        row = ", ".join(f"dyn({_cel_field(name, node)})" for name, node in fields.items())
        return f"[{optional}.hasValue() ? {study}.spec.{'.'.join(path)}.map(x, [{row}]) : []]"


def _escape(name: str) -> str:
    return f"__{name}__" if name in ("function", "namespace") else name


def _cel_field(name: str, node: Node, owner: str = "dyn(x)") -> str:
    optional = f"{owner}.?{_escape(name)}"
    if "rules" in node:  # A model, whose own fields may have defaults.
        fields = (f"dyn({_cel_field(field, child, optional)})" for field, child in node["properties"].items())
        return f"[{', '.join(fields)}]"
    if node.get("type") == "array":
        return f"[0] + {optional}.orValue([])"  # Joining makes an ordered list of a set.
    return f"{optional}.orValue({json.dumps(node['default'])})" if "default" in node else optional


def _fixed(node: Node, prefix: str) -> Iterator[Fixed]:
    for name, child in node["properties"].items():
        field = prefix + name
        if child["type"] == "object" and any(path.startswith(f"{field}.") for path in EDITABLE):
            yield from _fixed(child, f"{field}.")
        elif field not in EDITABLE:
            yield Fixed(field, child)


@cache
def fixed_fields() -> tuple[Fixed, ...]:
    return tuple(_fixed(schema_of(StudySpec), ""))
