"""The runs that a built-in trainer needs besides its trials: a survey of the data first, and the finish last."""

import math
import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Literal

from halvard.api import tasks
from halvard.api.cause import Cause
from halvard.api.spec import StudySpec
from halvard.api.study import Study
from halvard.api.tasks import TaskStatus
from halvard.control.ports import Worker, WorkerLostError, Workspace
from halvard.search import Search
from halvard_tasks.contract import Guidance, Means
from halvard_trial.duration import seconds
from halvard_trial.protocol import Assignment, Result

Chore = Literal["survey", "finish"]

GRACE = 0.2  # seconds for a trial to stop; a trainer that is in a library's loop would take the model's time
POLL_SECONDS = 0.5
MOST_LOSSES = 3
FAILURES = {"survey": Cause("BadData", "The data cannot be used"), "finish": Cause("NoModel", "No model was saved")}


class Chores:
    def __init__(self, revision: int, stored: TaskStatus | None) -> None:
        self._revision = revision
        self.status = stored if stored and stored.revision == revision else None
        self._narrowed: tuple[StudySpec, StudySpec] | None = None
        self._losses = 0

    def due(self, study: Study, search: Search) -> Chore | None:
        if study.spec.task and not self.status:
            return "survey"
        ending = search.ending if self._lacks_model(study) else None
        # Where no trial kept to the limits, the finish says so and sets aside any earlier model.
        return "finish" if ending and (not ending.failed or ending.reason == "NoFeasibleTrial") else None

    def _lacks_model(self, study: Study) -> bool:
        return bool(self.status and self.status.generation != study.metadata.generation)

    def searched(self, spec: StudySpec) -> StudySpec:
        """What is searched, given the survey. It is the same object for as long as `spec` is."""
        if not (spec.task and self.status):
            return spec
        if not self._narrowed or self._narrowed[0] is not spec:
            guidance = tasks.space(spec.task.name).guide(spec.task.settings, self.status.data, _means(spec))
            self._narrowed = spec, _narrowed(spec, guidance)
        return self._narrowed[1]

    def instruct(self, assignment: Assignment, spec: StudySpec, elapsed: float) -> Assignment:
        """Adds a task's orders to a trial's."""
        if not spec.task:
            return assignment
        root = PurePath(assignment.directory).parents[1]
        return replace(assignment, task=self._orders(spec, root, _left(self.searched(spec), elapsed)), grace=GRACE)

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
            self._losses += 1
            if not loss.blame_trial and self._losses <= MOST_LOSSES:
                raise
            facts, result = {}, Result("failed", loss.cause.reason, loss.cause.message)
        if result.outcome == "finished":
            self._note(chore, study, facts, result.output or None, str(orders["output"]))
        return _failure(chore, result) if result.outcome == "failed" else None

    def _note(self, chore: Chore, study: Study, facts: dict[str, float], words: str | None, model: str) -> None:
        if self.status and chore == "finish":
            made = {"model": model, "generation": study.metadata.generation, "scores": facts, "summary": words}
            self.status = self.status.model_copy(update=made)
        else:
            self.status = TaskStatus(revision=self._revision, data=facts, notes=words)

    def _orders(self, spec: StudySpec, root: PurePath, seconds_left: float | None) -> dict[str, Any]:
        assert spec.task
        return {
            "name": spec.task.name,
            "settings": spec.task.settings,
            "means": vars(_means(spec)),
            "seed": spec.search.seed,
            "root": str(root),
            "revision": self._revision,
            "output": spec.task.output or str(root / "model.halvard"),
            "seconds_left": seconds_left,
            "chore": None,
            "trials": [],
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


def _means(spec: StudySpec) -> Means:
    limits = {limit.metric: limit.max for limit in spec.constraints or [] if limit.max is not None}
    return Means(_left(spec, 0), spec.budget.trials, spec.parallelism, limits)


def _left(spec: StudySpec, elapsed: float) -> float | None:
    return seconds(spec.budget.duration) - elapsed if spec.budget.duration else None


def _narrowed(spec: StudySpec, guidance: Guidance) -> StudySpec:
    parameters: dict[str, Any] = {}
    for parameter in spec.parameters:  # a task lists parents before their children
        when = {
            name: [value for value in values if name in parameters and not parameters[name].objection(value)]
            for name, values in (parameter.when or {}).items()
        }
        if all(when.values()):
            values = guidance.only.get(parameter.name, parameter.values)
            parameters[parameter.name] = parameter.model_copy(update={"when": when or None, "values": values})
    first = [{name: value for name, value in params.items() if name in parameters} for params in guidance.first]
    changes: dict[str, Any] = {"parameters": [*parameters.values()], "hand_picked": [*(spec.hand_picked or []), *first]}
    if spec.fidelity and guidance.least_step:
        changes["fidelity"] = spec.fidelity.model_copy(update={"min": guidance.least_step})
    if total := _left(spec, 0):
        duration = f"{max(total - guidance.reserve, total / 2):.1f}s"
        changes["budget"] = spec.budget.model_copy(update={"duration": duration})
    return spec.model_copy(update=changes)
