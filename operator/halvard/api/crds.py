"""The CustomResourceDefinitions, built from the models."""

import re
from typing import Any

from halvard.api.base import GROUP, VERSION, Model
from halvard.api.edits import fixed_fields
from halvard.api.names import STUDY_LABEL
from halvard.api.schema import Node, schema_of
from halvard.api.study import Study
from halvard.api.tasks import SUPPLIED
from halvard.api.trial import Trial

VALIDATIONS = "x-kubernetes-validations"


def study_crd() -> dict[str, Any]:
    schema = _root(Study)
    spec = schema["properties"]["spec"]
    spec["required"] = [field for field in spec["required"] if field not in SUPPLIED]
    schema[VALIDATIONS] += [
        _validation(
            f"spec.{field}", "is required, unless there is a task", f"has(self.spec.{field}) || has(self.spec.task)"
        )
        for field in SUPPLIED
    ]
    schema[VALIDATIONS] += map(_skipped_on_status_writes, spec.pop(VALIDATIONS))
    schema[VALIDATIONS] += [_validation(f"spec.{fixed.field}", fixed.message, fixed.cel) for fixed in fixed_fields()]
    columns = [
        _column("Phase", "string", ".status.phase"),
        _column("Running", "integer", ".status.trials.running"),
        _column("Succeeded", "integer", ".status.trials.succeeded"),
        _column("Pruned", "integer", ".status.trials.pruned"),
        _column("Failed", "integer", ".status.trials.failed"),
        _column("Best", "number", ".status.best.score"),
        _column("Best-Trial", "integer", ".status.best.trial"),
        _column("Revision", "integer", ".status.revision"),
        _column("Pending", "integer", ".status.trials.pending", wide=True),
        _column("Paused", "integer", ".status.trials.paused", wide=True),
        _column("Sampler", "string", ".status.sampler", wide=True),
        _column("Scheduler", "string", ".status.scheduler", wide=True),
        _column("Params", "string", ".status.best.params", wide=True),
    ]
    return _crd("Study", "studies", schema, columns)


def trial_crd() -> dict[str, Any]:
    schema = _root(Trial)
    schema["properties"]["spec"][VALIDATIONS] = [
        _validation("", "cannot change, as it records what was tried", "self == oldSelf")
    ]
    columns = [
        _column("Study", "string", ".metadata.labels." + STUDY_LABEL.replace(".", r"\.")),
        _column("Number", "integer", ".spec.number"),
        _column("Phase", "string", ".status.phase"),
        _column("Score", "number", ".status.score"),
        _column("Resource", "number", ".status.resource"),
        _column("Revision", "integer", ".spec.revision"),
        _column("Reason", "string", ".status.reason"),
        _column("Worker", "string", ".status.worker", wide=True),
        _column("Params", "string", ".spec.params", wide=True),
    ]
    return _crd("Trial", "trials", schema, columns)


def _crd(kind: str, plural: str, schema: Node, columns: list[dict[str, Any]]) -> dict[str, Any]:
    version = {
        "name": VERSION,
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "additionalPrinterColumns": [*columns, _column("Age", "date", ".metadata.creationTimestamp")],
        "schema": {"openAPIV3Schema": schema},
    }
    names = {"kind": kind, "listKind": f"{kind}List", "plural": plural, "singular": kind.lower()}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": names | {"categories": ["halvard"]},
            "versions": [version],
        },
    }


def _column(name: str, kind: str, path: str, *, wide: bool = False) -> dict[str, Any]:
    return {"name": name, "type": kind, "jsonPath": path} | ({"priority": 1} if wide else {})


def _validation(field: str, message: str, cel: str) -> dict[str, str]:
    return {"rule": cel, "message": message} | ({"fieldPath": f".{field}"} if field else {})


def _skipped_on_status_writes(validation: dict[str, str]) -> dict[str, Any]:
    """Moves a rule from `spec` to the root. There it can see that the status changed, and so that the spec did not."""
    rule = re.sub(r"\bself\b", "self.spec", validation["rule"])
    unfilled = " || ".join(f"!has(self.spec.{field})" for field in SUPPLIED)  # the operator checks those
    if rule.startswith("!has(self.spec.task) ||"):  # it is written for a spec that is not filled in
        unfilled = "false"
    return validation | {
        "rule": f"(oldSelf.hasValue() && self.status != oldSelf.value().status) || {unfilled} || ({rule})",
        "fieldPath": ".spec" + validation.get("fieldPath", ""),
        "optionalOldSelf": True,
    }


def _root(model: type[Model]) -> Node:
    schema = _published(schema_of(model), in_list=False)
    # The API server defines these three itself.
    schema["properties"] |= {
        "apiVersion": {"type": "string"},
        "kind": {"type": "string"},
        "metadata": {"type": "object"},
    }
    schema["required"] = ["spec"]
    return schema


def _published(node: Node, *, in_list: bool) -> Node:
    """A copy with only the keywords that the API server knows."""
    schema = {key: value for key, value in node.items() if key not in ("rules", "hint")}
    if in_list:
        # A client-side diff compares whole lists, so a default inside one would show as drift for ever.
        schema.pop("default", None)
    if "properties" in node:
        schema["properties"] = {name: _published(child, in_list=in_list) for name, child in node["properties"].items()}
    if "additionalProperties" in node:
        schema["additionalProperties"] = _published(node["additionalProperties"], in_list=in_list)
    if "items" in node:
        schema["items"] = _published(node["items"], in_list=True)
    if validations := [_validation(rule.field, rule.message, rule.cel) for rule in node.get("rules", ()) if rule.cel]:
        schema[VALIDATIONS] = validations
    return schema
