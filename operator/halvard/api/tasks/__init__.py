"""`spec.task`: a built-in trainer, which fills in the parameters, the objectives and the trial."""

import importlib
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from halvard.api.base import Model
from halvard.api.rules import Check, Problem, Rule, suggest
from halvard.api.tasks import networks
from halvard.api.tasks.architecture import Architecture, Hardware, Image
from halvard.api.tasks.forecasting import Forecasting
from halvard.api.tasks.status import TaskStatus as TaskStatus
from halvard.api.tasks.tabular import File, Tabular
from halvard_tasks.architecture import space as designs

if TYPE_CHECKING:
    from halvard.api.spec import StudySpec

FUNCTION = "halvard_tasks.run:main"
STORAGE_MOUNT = "/halvard/storage"
SUPPLIED = ("objectives", "parameters")  # fields of the spec that are required only without a task
NETWORKS = ("architecture", "image")
NAMES = ("tabular", "forecasting", *NETWORKS)


class Task(Model):
    """A built-in trainer, in place of `parameters` and a program of your own. Only for a network may you give
    `objectives`."""

    tabular: Tabular | None = None
    forecasting: Forecasting | None = None
    architecture: Architecture | None = None
    image: Image | None = None
    output: File | None = None
    """Where to save the model, as `data` is given. The default is `model.halvard` beside the study's trials."""

    rules = (
        Rule(
            "",
            f"needs exactly one of {', '.join(NAMES)}",
            f"[{', '.join(f'has(self.{name})' for name in NAMES)}].exists_one(given, given)",
            lambda task: sum(getattr(task, name) is not None for name in NAMES) == 1,
        ),
    )

    @property
    def name(self) -> str:
        return next((name for name in NAMES if getattr(self, name)), NAMES[0])

    @property
    def network(self) -> Architecture | None:
        return Architecture.model_validate(self.image.dump()) if self.image else self.architecture

    @property
    def trainer(self) -> str:
        """Its package in `halvard_tasks`."""
        return "architecture" if self.name in NETWORKS else self.name

    @property
    def settings(self) -> dict[str, Any]:
        if network := self.network:
            return {"hardware": Hardware().dump()} | network.dump()
        return dict(self.dump().get(self.name, {}))


def space(name: str) -> Any:
    return importlib.import_module(f"halvard_tasks.{name}.space")


def has_late_parameters(spec: "StudySpec") -> bool:
    """Whether its parameters only stand in for those that the survey finds. See `searched_spec`."""
    return bool(spec.task) and spec.parameters[0].values == designs.UNKNOWN["values"]


def serving_hardware(spec: "StudySpec") -> Hardware | None:
    """What has to be measured on, if anything."""
    if not (network := spec.task and spec.task.network):
        return None
    return network.hardware or (None if set(spec.judged_metrics).isdisjoint(designs.MEASURED) else Hardware())


def _for_a_network(written: object) -> dict[str, Any]:
    """What is written has not been checked yet. If it is wrong, the complaint should name it alone."""
    given = written if isinstance(written, dict) else {}
    method, epochs = given.get("method"), given.get("epochs")
    epochs = int(epochs) if isinstance(epochs, int | float) and 1 <= epochs < 1e9 else designs.EPOCHS
    return {
        "objectives": designs.OBJECTIVES,
        "parameters": designs.parameters(method),
        "fidelity": designs.fidelity(method, epochs),
    }


def supplied(name: str, written: object = None) -> dict[str, Any]:
    if name in NETWORKS:
        return _for_a_network(written)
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
    name = next((name for name in NAMES if task.get(name) is not None), NAMES[0])
    trial = spec.get("trial") or {}
    usual = {"function": FUNCTION, "workingDir": STORAGE_MOUNT}
    return supplied(name, task.get(name)) | spec | {"trial": usual | trial if isinstance(trial, dict) else trial}


def _overruled(spec: "StudySpec") -> Iterator[Problem]:
    if not spec.task:
        return
    own = type(spec).model_validate({"task": spec.task.dump(), "budget": spec.budget.dump()})
    for field in ("objectives", "parameters", "fidelity", "instances"):
        if getattr(spec, field) != getattr(own, field) and not (field == "objectives" and spec.task.network):
            yield Problem(field, "is the task's to set; remove it")
    if spec.trial and spec.trial.function != FUNCTION:
        yield Problem("trial.function", "is the task's to set; remove it")
    if spec.search.scheduler not in ("auto", "none", "median", "asha", "adaptive"):
        yield Problem("search.scheduler", "makes trials wait, which a task's cannot; use auto, asha, median or none")


def _unknown_names(spec: "StudySpec") -> Iterator[Problem]:
    if not spec.task or spec.task.network:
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


def _idle_picks(spec: "StudySpec") -> Iterator[Problem]:
    if spec.task and (models := spec.task.settings.get("models")):
        for index, pick in enumerate(spec.hand_picked or []):
            if pick.get("model", models[0]) not in models:
                complaint = f"is not among task.{spec.task.name}.models; add it there, or remove this setting"
                yield Problem(f"handPicked[{index}].model", complaint)


RULES = (
    Check(
        "task",
        "sets parameters, fidelity, trial.function and, but for a network, objectives; its trials never wait",
        _overruled,
    ),
    Check("task", "its models, and the metrics of its constraints, must be ones that it knows", _unknown_names),
    Check("handPicked", "under a task that lists its models, each must be for one of those", _idle_picks),
    *networks.RULES,
)
