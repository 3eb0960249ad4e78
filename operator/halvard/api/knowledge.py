"""What the user already knows: settings that are worth a trial, and earlier studies."""

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated

from halvard.api.base import Model, ObjectName, Params, is_among
from halvard.api.parameters import Choice, Parameter
from halvard.api.rules import Check, Problem, Rule, Schema, suggest
from halvard.api.tasks import has_late_parameters

if TYPE_CHECKING:
    from halvard.api.spec import StudySpec

HandPicked = Annotated[dict[str, Choice], Schema(minProperties=1, maxProperties=128)]
MOST_SETTINGS = 64


class WarmStart(Model):
    """Earlier work whose best settings are tried first, and then searched around. Its scores are not used."""

    study: ObjectName | None = None
    """Another study in the same namespace, which this one waits for. For `halvard run`, one in `.halvard`."""
    folder: Annotated[str, Schema(minLength=1, maxLength=4096)] | None = None
    """A study folder, relative to the manifest. For `halvard run` only."""
    settings: Annotated[list[HandPicked], Schema(minItems=1, maxItems=MOST_SETTINGS)] | None = None
    """The settings themselves, best first, as `halvard import` writes them from another tool's results."""

    rules = (
        Rule(
            "study",
            "exactly one of study, folder and settings is required; give each source an item of its own",
            "[has(self.study), has(self.folder), has(dyn(self).settings)].exists_one(given, given)",
            lambda source: sum(given is not None for given in (source.study, source.folder, source.settings)) == 1,
        ),
        Rule(
            "folder",
            "cannot be read on a cluster; name a study in the namespace, or use halvard import runs",
            "!has(self.folder) || has(self.study) || has(dyn(self).settings)",
            lambda source: source.folder is None or source.study or source.settings,
            cluster_only=True,
        ),
    )


def _unfit_picks(spec: "StudySpec") -> Iterator[Problem]:
    parameters = {parameter.name: parameter for parameter in spec.parameters}
    picks = [] if has_late_parameters(spec) else spec.hand_picked or []  # the task's own rule refuses those
    for index, pick in enumerate(picks):
        field = f"handPicked[{index}]"
        if complaints := {name: found for name in pick if (found := _complaint(name, pick, parameters))}:
            yield from (Problem(f"{field}.{name}", complaint) for name, complaint in complaints.items())
            continue
        for number, rule in enumerate(spec.forbidden or []):
            if rule.is_certain(parameters, pick):
                yield Problem(field, f"is forbidden by forbidden[{number}]; change one of them")
        if any(pick == other and all(is_among(pick[name], [other[name]]) for name in pick) for other in picks[:index]):
            yield Problem(field, "appears twice, and no setting is tried twice; remove one")


def _complaint(name: str, pick: Params, parameters: Mapping[str, Parameter]) -> str | None:
    if name not in parameters:
        return f"is not a parameter; {suggest(name, parameters, 'declare it, or remove it here')}"
    for parent, values in (parameters[name].when or {}).items():
        if parent not in pick or not is_among(pick[parent], values):
            return f"is used only when {parent} is {' or '.join(map(json.dumps, values))}; set that too, or remove it"
    return parameters[name].objection(pick[name])


RULES = (
    Check(
        "handPicked",
        "each must give possible values to active parameters, and be neither forbidden nor repeated",
        _unfit_picks,
    ),
)
