"""`spec.task`: a built-in trainer, which fills in the parameters, the objectives and the trial."""

import importlib
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from halvard.api.base import Model
from halvard.api.rules import Check, Problem, Rule, suggest
from halvard.api.tasks.forecasting import Forecasting
from halvard.api.tasks.tabular import File, Tabular

if TYPE_CHECKING:
    from halvard.api.spec import StudySpec

FUNCTION = "halvard_tasks.run:main"
STORAGE_MOUNT = "/halvard/storage"
SUPPLIED = ("objectives", "parameters")  # fields of the spec that are required only without a task
NAMES = ("tabular", "forecasting")


class Task(Model):
    """A built-in trainer, in place of `objectives`, `parameters` and a program of your own."""

    tabular: Tabular | None = None
    forecasting: Forecasting | None = None
    output: File | None = None
    """Where to save the model, as `data` is given. The default is `model.halvard` beside the study's trials."""

    rules = (
        Rule(
            "",
            f"needs exactly one of {' and '.join(NAMES)}",
            f"[{', '.join(f'has(self.{name})' for name in NAMES)}].exists_one(given, given)",
            lambda task: sum(getattr(task, name) is not None for name in NAMES) == 1,
        ),
    )

    @property
    def name(self) -> str:
        return next((name for name in NAMES if getattr(self, name)), NAMES[0])

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.dump().get(self.name, {}))


class TaskStatus(Model):
    """How far a built-in trainer has got."""

    revision: int
    """The revision that this describes."""
    data: dict[str, float]
    """What was found in the data, such as its rows and columns."""
    notes: str | None = None
    """What to know about the data, such as columns that were left out."""
    model: str | None = None
    """The saved model, once the search has ended: on `storage`, or on this machine."""
    generation: int | None = None
    """The generation of the spec that the model was made for."""
    scores: dict[str, float] | None = None
    """The model's scores, on the test split and in validation."""
    summary: str | None = None
    """What the model is made of."""


def space(name: str) -> Any:
    return importlib.import_module(f"halvard_tasks.{name}.space")


def supplied(name: str) -> dict[str, Any]:
    objectives = [{"metric": "loss", "direction": "minimize"}]
    parameters = json.loads(json.dumps(space(name).PARAMETERS), parse_float=_as_stored)
    return {"objectives": objectives, "parameters": parameters, "fidelity": space(name).FIDELITY}


def _as_stored(number: str) -> float:
    """A cluster keeps 1.0 as 1."""
    return int(value) if (value := float(number)).is_integer() else value


def filled(spec: Any) -> Any:
    """A spec as it was written, with what its task supplies."""
    if not (isinstance(spec, dict) and isinstance(task := spec.get("task"), dict)):
        return spec
    name = next((name for name in NAMES if name in task), NAMES[0])
    trial = spec.get("trial") or {}
    usual = {"function": FUNCTION, "workingDir": STORAGE_MOUNT}
    return supplied(name) | spec | {"trial": usual | trial if isinstance(trial, dict) else trial}


def _overruled(spec: "StudySpec") -> Iterator[Problem]:
    if not spec.task:
        return
    own = type(spec).model_validate({"task": spec.task.dump(), "budget": spec.budget.dump()})
    for field in ("objectives", "parameters", "fidelity", "instances"):
        if getattr(spec, field) != getattr(own, field):
            yield Problem(field, "is the task's to set; remove it")
    if spec.trial and spec.trial.function != FUNCTION:
        yield Problem("trial.function", "is the task's to set; remove it")
    if spec.search.scheduler not in ("auto", "none", "median", "asha", "adaptive"):
        yield Problem("search.scheduler", "makes trials wait, which a task's cannot; use auto, asha, median or none")


def _unknown_names(spec: "StudySpec") -> Iterator[Problem]:
    if not spec.task:
        return
    known = space(spec.task.name)
    for index, model in enumerate(spec.task.settings.get("models", [])):
        if model not in known.MODELS:
            remedy = suggest(model, known.MODELS, f"use any of {', '.join(known.MODELS)}")
            yield Problem(f"task.{spec.task.name}.models[{index}]", f"{model} is not a kind of model; {remedy}")
    for index, constraint in enumerate(spec.constraints or []):
        if constraint.metric not in known.LIMITS or constraint.min is not None:
            remedy = f"give a max for any of {', '.join(known.LIMITS)}" if known.LIMITS else "remove it"
            yield Problem(f"constraints[{index}]", f"is not a limit that this task can keep to; {remedy}")
        elif constraint.metric == "fairness_gap" and "sensitive" not in spec.task.settings:
            yield Problem(
                f"constraints[{index}]", "needs groups to compare; name their column in task.tabular.sensitive"
            )


RULES = (
    Check(
        "task", "sets objectives, parameters, fidelity and trial.function, and needs trials that never wait", _overruled
    ),
    Check("task", "its models, and the metrics of its constraints, must be ones that it knows", _unknown_names),
)
