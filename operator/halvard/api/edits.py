"""Which parts of a study may change, and when.

A search is rebuilt from its spec and its Trials, so a field is fixed once a trial exists unless it is listed here.
"""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from halvard.api.revisions import digest
from halvard.api.schema import Node, schema_of
from halvard.api.spec import StudySpec
from halvard.api.study import Study

LIVE = ("objectives.goal", "handPicked", "preferences", "budget", "parallelism", "suspend", "publish", "energy", "llm")
SPACE = ("parameters", "forbidden", "constraints")  # trials that still fit are kept
PROGRAM = ("trial", "task", "fidelity", "instances")  # `revisions` tells which changes to these start a revision
EDITABLE = (*LIVE, *PROGRAM)


def is_live(old: StudySpec, new: StudySpec) -> bool:
    """Whether a running search can take this edit. For any other, it is rebuilt from its Trials."""
    return digest(old) == digest(new) and all(fixed.is_same(old, new) for fixed in fixed_fields())


@dataclass(frozen=True)
class Fixed:
    """A field of the spec that a running search relies on."""

    field: str
    node: Node

    @property
    def always(self) -> bool:
        return self.field == "objectives"

    @property
    def message(self) -> str:
        if self.always:
            when = ", except for goal, as every trial is judged by it"
        else:
            when = f"{' under pbt' if self.field in SPACE else ''} once a trial has been created"
        return (
            f"cannot change{when}; create a new study under another name, "
            "and give it warmStart: [{study: NAME}] with this one's name to start from its results"
        )

    def is_same(self, old: StudySpec, new: StudySpec) -> bool:
        return self._value(old) == self._value(new)

    def allows(self, old: Study, new: StudySpec) -> bool:
        # Under pbt a model is trained by a line of trials, so none of them can be set aside alone.
        free = old.status.next_trial == 0 or (self.field in SPACE and old.spec.search.scheduler != "pbt")
        return (free and not self.always) or self.is_same(old.spec, new)

    @property
    def cel(self) -> str:
        # No request changes both spec and status, so the frequent status writes can skip the comparison.
        exempt = ["self.status != oldSelf.status"] + ([] if self.always else ["oldSelf.status.nextTrial == 0"])
        exempt += ["oldSelf.spec.search.scheduler != 'pbt'"] if self.field in SPACE else []
        return " || ".join([*exempt, f"{self._cel_value('self')} == {self._cel_value('oldSelf')}"])

    def _item_fields(self) -> dict[str, Node]:
        fields = self.node.get("items", {}).get("properties", {})
        return {name: node for name, node in fields.items() if f"{self.field}.{name}" not in EDITABLE}

    def _value(self, spec: StudySpec) -> str:
        value: Any = spec.dump().get(self.field)
        if fields := self._item_fields():
            value = [[item.get(name) for name in fields] for item in value or []]
        return json.dumps(value, sort_keys=True)  # As text, since True equals 1.

    def _cel_value(self, study: str) -> str:
        optional = f"{study}.spec.?{self.field}"
        fields = self._item_fields()
        if not fields:
            return f"[{optional}]"
        # Item by item: CEL's own equality ignores the order of keyed lists, and items get no defaults.
        row = ", ".join(f"dyn({_cel_field(name, node)})" for name, node in fields.items())
        return f"[{optional}.hasValue() ? {study}.spec.{self.field}.map(x, [{row}]) : []]"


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


@cache
def fixed_fields() -> tuple[Fixed, ...]:
    return tuple(Fixed(*each) for each in schema_of(StudySpec)["properties"].items() if each[0] not in EDITABLE)
