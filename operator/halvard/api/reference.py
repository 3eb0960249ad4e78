"""The reference page, written from the models."""

import json
import re
from collections.abc import Iterable, Iterator

from halvard.api.edits import LIVE, PROGRAM, SPACE, fixed_fields
from halvard.api.revisions import HOUSING
from halvard.api.rules import Check, Rule, join
from halvard.api.schema import Node, schema_of
from halvard.api.study import Study
from halvard.api.trial import Trial

INTRODUCTION = """\
# Reference

Every field of the `Study` and `Trial` resources (`halvard.dev/v1alpha1`). `kubectl explain study.spec` shows the same
descriptions.

`halvard validate`, `halvard run` and `halvard.Search` apply the types, limits and rules below, and name each field at
fault. The API server applies the types and limits, and the rules as far as it can:

| Checked | Meaning |
| --- | --- |
| on apply | The API server refuses the study. |
| on apply, cluster only | The same, but `halvard run` does not need it. |
| by the operator | A CRD cannot express it. The study is accepted, then fails with reason `InvalidSpec`. |

A `null` among choices is also left to the operator. Run `halvard validate` in CI to catch all of these before applying.
"""

YAML = """\
## YAML

`halvard validate` and `halvard run` read a file as kubectl does. It is YAML or JSON of up to 3 MiB, in UTF-8 or UTF-16,
and may hold other resources, as documents or as a `List`, beside exactly one Study. Anchors and `<<` work, and a field
set to `null` counts as absent. In JSON, write an emoji as itself: a pair of `\\u` escapes is refused.

| Written | Means |
| --- | --- |
| `1e-5` | The number 0.00001. In quotes it is text, which `min` and `max` refuse. |
| `1.0`, `1E3` | The integers 1 and 1000: a cluster keeps no trace of the decimal point. A `float` parameter still \
gives its trial floats. Where a command tells the choice `1.0` from `1`, write `"1.0"`. |
| `true`, `false` | Booleans. A command gets them as `true` and `false`. As choices, they differ from 1 and 0. |
| `1:30` | Text. |

These are refused when a file is read, with their line. A cluster sees only what kubectl or Helm made of them.

| Written | kubectl sends | Write instead |
| --- | --- | --- |
| `yes`, `no`, `on`, `off`, `y`, `n` | A boolean, although Kustomize keeps the text | `"on"`, or `true` |
| `2024-01-01` | Text, although Kustomize adds a time | `"2024-01-01"` |
| `010`, `0x10` or `1.10` as a choice | 8, 16 and 1.1 | `"010"`, or `8` |
| `{trials: 1,000}`, or another key in braces with no value | `trials: 1` | `{trials: 1000}`, or `null` |
| A key twice | The last | The key once |
| A key above a `<<` that sets it too | The merged value | `<<` first |
| A tag other than `!!str`, `!!map` and `!!seq` | The tagged type | The plain value |
"""

LIMITS = {
    "minimum": "at least {:g}",
    "maximum": "at most {:g}",
    "maxItems": "{} at most",
    "maxProperties": "{} at most",
    "maxLength": "{} characters at most",
    "hint": "{}",
}


def reference() -> str:
    sections = [INTRODUCTION, *_sections("Study", schema_of(Study), "")]
    sections += [_edits(), YAML, *_sections("Trial", schema_of(Trial), "")]
    return "\n".join(sections)


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ("---",) * len(header), *rows])


def _sections(kind: str, node: Node, path: str) -> Iterator[str]:
    fields = {name: child for name, child in node["properties"].items() if path or name in ("spec", "status")}
    yield f"### {kind} `{path}`\n" if path else f"## {kind}\n"
    yield f"{node['description']}\n"
    if path:
        rows = (_field(name, child, required=name in node.get("required", [])) for name, child in fields.items())
        yield _table(("Field", "Type", "Default", "Description"), rows)
    if node["rules"]:
        yield _table(
            ("Field", "Message if its rule is broken", "Checked"), (_rule(rule, path) for rule in node["rules"])
        )
    for name, child in fields.items():
        item = child.get("items", child)
        if "rules" in item:
            yield from _sections(kind, item, join(path, name) + ("[]" if "items" in child else ""))


def _field(name: str, node: Node, *, required: bool) -> tuple[str, ...]:
    default = f"`{json.dumps(node['default'])}`" if node.get("default", {}) not in ({}, "") else ""
    return (
        f"`{name}`",
        ", ".join([_type(node), *_limits(node)]),
        "required" if required else default,
        node["description"],
    )


def _type(node: Node) -> str:
    if "enum" in node:
        return ", ".join(f"`{option}`" for option in node["enum"])
    if "items" in node:
        distinct = "distinct " if node.get("x-kubernetes-list-type") == "set" else ""
        keys = "".join(f", each with its own `{key}`" for key in node.get("x-kubernetes-list-map-keys", []))
        return f"list of {distinct}{_type(node['items'])}s{keys}"
    return "map" if "additionalProperties" in node else str(node.get("type", "scalar"))


def _limits(node: Node) -> list[str]:
    wording = LIMITS | ({"minimum": "above {:g}"} if node.get("exclusiveMinimum") else {})
    return [text.format(node[keyword]) for keyword, text in wording.items() if keyword in node]


def _rule(rule: Rule | Check, path: str) -> tuple[str, ...]:
    checked = "by the operator" if rule.cel is None else "on apply, cluster only" if rule.cluster_only else "on apply"
    return f"`{rule.field or path}`", re.sub(r"[*$]", r"\\\g<0>", rule.message), checked


def _edits() -> str:
    groups = {
        "At any time": [*LIVE, *(f"trial.{field}" for field in HOUSING)],
        "At any time, keeping the trials that still fit; under `pbt`, only while `status.nextTrial` is 0": SPACE,
        "At any time, starting a new revision if what runs has changed": PROGRAM,
        "Only while `status.nextTrial` is 0": [f.field for f in fixed_fields() if not (f.always or f.field in SPACE)],
        "Never, apart from the above": [fixed.field for fixed in fixed_fields() if fixed.always],
    }
    rows = ((when, ", ".join(f"`{field}`" for field in fields)) for when, fields in groups.items())
    return (
        "## Editing a study\n\n[Studies](studies.md#editing) says what each edit does. A Trial's `spec` never changes."
        f"\n\n{_table(('May change', 'Fields of `spec`'), rows)}"
    )
