"""Sorts the objects that were given into Experiments and what belongs to each."""

from collections import Counter
from dataclasses import dataclass, field

from halvard.api.validation import InvalidStudyError
from halvard.katib import results, study, template
from halvard.katib.experiment import Data, Experiment, at, parse
from halvard.katib.notes import Notes


@dataclass
class Outcome:
    """What became of one Experiment: a `study` with `notes`, or else a `refusal`."""

    name: str
    study: Data | None = None
    notes: Notes = field(default_factory=Notes)
    refusal: str = ""


def convert_all(objects: list[Data]) -> tuple[list[Outcome], Counter[str]]:
    """Also counts, by kind, the objects that no Study has taken in."""
    bodies = [each for each in objects if each["kind"] == "Experiment"]
    trials = [each for each in objects if each["kind"] == "Trial" and "kubeflow.org/" in str(each.get("apiVersion"))]
    outcomes, used = [], set(map(id, bodies))
    for body in bodies:
        outcomes.append(outcome := Outcome(str(at(body, "metadata", "name") or "with no name")))
        try:
            experiment = parse(Experiment, body)
            own = [trial for trial in trials if results.belongs(trial, experiment, only_one=len(bodies) == 1)]
            outcome.study = study.convert(experiment, objects, own, outcome.notes)
            used.update(map(id, [*own, template.config_map_of(experiment, objects)]))
        except InvalidStudyError as error:
            outcome.refusal = str(error)
    return outcomes, Counter(each["kind"] for each in objects if id(each) not in used)
