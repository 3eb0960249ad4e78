"""The runs that a built-in trainer needs besides its trials: a survey, perhaps a measurement, and the finish last."""

import json
import math
import secrets
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Literal

from halvard.api import tasks
from halvard.api.cause import Cause
from halvard.api.revisions import Revision
from halvard.api.searched import means, searched_spec
from halvard.api.spec import StudySpec
from halvard.api.study import Study
from halvard.api.tasks.status import ChoicePoint, TaskStatus
from halvard.control.ports import Worker, WorkerLostError, Workspace
from halvard.search import Search
from halvard_tasks.contract import Survey
from halvard_trial.duration import seconds
from halvard_trial.protocol import Assignment, Result

Chore = Literal["survey", "measure", "finish"]

GRACE = 0.2  # seconds for a trial to stop; a trainer that is in a library's loop would take the model's time
POLL_SECONDS = 0.5
MOST_LOSSES = 3
FAILURES = {
    "survey": Cause("BadData", "The data cannot be used"),
    "measure": Cause("NotMeasured", "Latency could not be measured"),
    "finish": Cause("NoModel", "No model was saved"),
}


class Chores:
    def __init__(self, revision: Revision, stored: TaskStatus | None) -> None:
        self._revision = revision
        holds = stored and stored.revision == revision.number and stored.describes(revision.program)
        self.status = stored if holds else None
        self._searched: tuple[StudySpec, StudySpec] | None = None
        self._losses = Counter[Chore]()

    def before_trials(self, spec: StudySpec) -> Chore | None:
        if not self.status:
            return "survey" if spec.task else None
        return "measure" if self.status.hardware is None and tasks.serving_hardware(spec) else None

    def due(self, study: Study, search: Search) -> Chore | None:
        if chore := self.before_trials(study.spec):
            return chore
        ending = search.ending if self._lacks_model(study) else None
        # Where no trial kept to the limits, the finish says so and sets aside any earlier model.
        return "finish" if ending and (not ending.failed or ending.reason == "NoFeasibleTrial") else None

    def _lacks_model(self, study: Study) -> bool:
        return bool(self.status and self.status.generation != study.metadata.generation)

    def searched(self, study: Study) -> StudySpec:
        """What is searched, given the survey. It is the same object for as long as the study's spec is."""
        if not self.status:
            return study.spec
        if not self._searched or self._searched[0] is not study.spec:
            self._searched = study.spec, searched_spec(study, self.status)
        return self._searched[1]

    def instruct(self, assignment: Assignment, study: Study, elapsed: float) -> Assignment:
        """Adds a task's orders to a trial's."""
        if not study.spec.task:
            return assignment
        root, left = PurePath(assignment.directory).parents[1], _left(self.searched(study), elapsed)
        return replace(assignment, task=self._orders(study.spec, root, left), grace=GRACE)

    async def do(
        self,
        chore: Chore,
        study: Study,
        search: Search,
        worker: Worker,
        workspace: Workspace,
        elapsed: float,
        is_recalled: Callable[[], object],
    ) -> Cause | None:
        """Gives why the study cannot go on, if it cannot. Raises WorkerLostError if it should be tried again."""
        root = PurePath(workspace.directory).parents[1]
        succeeded = sorted(search.history.phases["Succeeded"])
        orders = self._orders(study.spec, root, _left(study.spec, elapsed)) | {"chore": chore, "trials": succeeded}
        orders |= {"best": search.best and search.best.trial, "front": [result.trial for result in search.front]}
        assignment = Assignment(
            f"{chore}-{secrets.token_hex(4)}",
            study.metadata.name,
            search.next_trial,
            params={},
            inactive=[],
            objectives=["loss"],
            directory=str(root / chore),
            function=tasks.FUNCTION,
            working_dir=workspace.working_dir,
            task=orders,
            grace=GRACE,
        )
        try:
            facts, result = await _follow(worker, assignment, is_recalled)
        except WorkerLostError as loss:
            self._losses[chore] += 1
            if not loss.blame_trial and self._losses[chore] <= MOST_LOSSES:
                raise
            facts, result = {}, Result("failed", loss.cause.reason, loss.cause.message)
        if result.outcome == "finished":
            try:
                self._note(chore, study, facts, result, str(orders["output"]))
            except (ValueError, TypeError, AttributeError) as error:
                return Cause(FAILURES[chore].reason, f"What the survey found cannot be searched: {error}"[:1000])
        return _failure(chore, result) if result.outcome == "failed" else None

    def _note(self, chore: Chore, study: Study, facts: dict[str, float], result: Result, model: str) -> None:
        words = result.output or None
        if not self.status:
            number, program, late = self._revision.number, self._revision.program, _late_parameters(result.findings)
            self.status = TaskStatus(revision=number, program=program, data=facts, notes=words, **late)
        elif chore == "measure":
            notes = "\n".join(part.strip() for part in (self.status.notes, words) if part)
            measured = {"hardware": facts, "notes": notes or None} | _late_parameters(result.findings)
            self.status = self.status.model_copy(update=measured)
        else:
            made = {"model": model, "generation": study.metadata.generation, "scores": facts, "summary": words}
            self.status = self.status.model_copy(update=made)

    def _orders(self, spec: StudySpec, root: PurePath, seconds_left: float | None) -> dict[str, Any]:
        assert spec.task
        return {
            "name": spec.task.trainer,
            "settings": spec.task.settings,
            "means": vars(means(spec)),
            "seed": spec.search.seed,
            "root": str(root),
            "revision": self._revision.number,
            "output": spec.task.output or str(root / "model.halvard"),
            "seconds_left": seconds_left,
            "chore": None,
            "trials": [],
            "best": None,
            "front": [],
        }


async def _follow(
    worker: Worker, assignment: Assignment, is_recalled: Callable[[], object]
) -> tuple[dict[str, float], Result]:
    facts, heard = dict[str, float](), 0
    await worker.start(assignment)
    while True:
        if is_recalled():
            await worker.stop(assignment.run)
        update = await worker.poll(heard, POLL_SECONDS)
        if update.run != assignment.run or (update.result and update.result.outcome == "interrupted"):
            raise WorkerLostError(
                Cause("Interrupted", (update.result and update.result.message) or "Its worker ended.")
            )
        for point in update.points:
            heard = point.sequence
            facts |= {name: value for name, value in point.metrics.items() if math.isfinite(value)}
        if update.result:
            return facts, update.result


def _failure(chore: Chore, result: Result) -> Cause:
    kind, _, words = result.message.partition(": ")
    if kind.endswith("TaskError"):
        return Cause(FAILURES[chore].reason, words)
    return Cause(FAILURES[chore].reason, f"{FAILURES[chore].message}: {result.message}\nLast output:\n{result.output}")


def _left(spec: StudySpec, elapsed: float) -> float | None:
    return seconds(spec.budget.duration) - elapsed if spec.budget.duration else None


def _late_parameters(findings: str) -> dict[str, Any]:
    """As the status holds them. A user's own code has run in the survey, so its limits are checked here too."""
    survey = Survey({}, **json.loads(findings or "{}"))
    if not (choices := survey.open_choices):
        return {}
    return {
        "choices": [ChoicePoint(name=name, options=options) for name, options in choices.items()],
        "screened": [[choices[name].index(str(first[name])) for name in choices] for first in survey.first] or None,
    }
