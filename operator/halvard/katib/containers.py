"""The containers of a workload that Katib collects from, wherever its kind keeps them."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from halvard.katib.experiment import Data, Part, TrialTemplate, at, parse
from halvard.katib.notes import refusal
from halvard.katib.template import PATH

_LEADERS = ("master", "chief", "launcher")
_SHORT_FORMS = {"trainer": "node", "container": "main"}  # a TrainJob's and an Argo template's, which have no name


class _Variable(Part):
    name: str
    value: str = ""


class _Container(Part):
    command: list[str] = Field(default_factory=list)
    args: list[str] = Field(default_factory=list)
    env: list[_Variable] = Field(default_factory=list)
    volume_mounts: list[Data] = Field(default_factory=list)


def primary(workload: Data, template: TrialTemplate) -> dict[str, Data]:
    """By their paths."""
    name = template.primary_container_name
    found = dict(_named(workload, name, f"{PATH}.trialSpec"))
    for path, container in found.items():
        parse(_Container, container, path)
    if not found and workload["kind"] == "Job":
        raise refusal(f"{PATH}.primaryContainerName", f"the Job has no container named {name}; correct it")
    labelled = [value.lower() for key, value in template.primary_pod_labels.items() if key.endswith("replica-type")]
    for role in labelled or _LEADERS:
        if leading := {path: each for path, each in found.items() if f"replicaspecs.{role}." in path.lower()}:
            return leading
    return found


def _named(value: Any, name: str, path: str) -> Iterator[tuple[str, Data]]:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        below = f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}"
        own = at(child, "name")
        if isinstance(child, dict) and (
            _SHORT_FORMS.get(str(key)) == name
            or (path.endswith(".containers") and own == name)
            or (path.endswith(".steps") and f"step-{own}" == name)
        ):
            yield below, child
        else:
            yield from _named(child, name, below)
