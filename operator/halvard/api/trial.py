"""The Trial resource. Together, a study's Trials hold all that its search knows."""

from typing import Literal

from pydantic import Field

from halvard.api.base import Metadata, Model, Number, Params

Phase = Literal["Pending", "Running", "Paused", "Succeeded", "Pruned", "Failed"]


class Parent(Model):
    """The trial whose checkpoint it started from, under `pbt`."""

    trial: int
    """Its number."""
    step: int
    """The step of that checkpoint."""


class TrialSpec(Model):
    """What is tried."""

    number: int
    """Its place in the study, from 0."""
    revision: int = 1
    """The revision of the study that it belongs to, which the label `halvard.dev/revision` repeats."""
    program: str | None = None
    """A digest of the fields that a new revision would change."""
    params: Params
    """Its settings. Inactive conditional parameters are left out."""
    resource: Number | None = None
    """The resource that its first run was given."""
    floor: Number | None = None
    """The step before which it is not compared with others."""
    bracket: int | None = None
    """The group of trials that it competes with, under `halving`, `hyperband` and `pbt`."""
    parent: Parent | None = None
    origin: str | None = None
    """Under sampler `llm`: `llm` if the model proposed it, or else why the default sampler did."""


class Rung(Model):
    """The exact result on which the trial was judged at one level of the resource."""

    resource: Number
    """The level."""
    metrics: dict[str, float]
    """The objectives and constrained metrics there."""


class Curve(Model):
    """The first objective by step, thinned to at most 100 points and rounded to six digits."""

    steps: list[Number] = Field(default_factory=list)
    """The steps, rising."""
    values: list[float] = Field(default_factory=list)
    """The value at each."""


class TrialStatus(Model):
    """How the trial went."""

    phase: Phase = "Pending"
    """The state in one word. Only a `Succeeded` trial has a full result."""
    reason: str | None = None
    """Why it was pruned, failed, is run again or lacks some metrics, in one word."""
    message: str | None = None
    """The same in full, with a failed trial's last output."""
    metrics: dict[str, float] = Field(default_factory=dict)
    """Its metrics at `resource`, or at its best step under `aggregate: best`. With `instances`, their means over
    those run so far. Values that are not finite are left out."""
    score: float | None = None
    """Its value of the first objective, once it has succeeded."""
    resource: Number | None = None
    """The step that it has reached, or how many instances it has run."""
    start: int | None = None
    """The step at which it was last paused, under `resume`."""
    target: Number | None = None
    """The resource that its latest run was given."""
    attempt: int = 1
    """Goes up each time that a run has to be repeated."""
    rungs: list[Rung] = Field(default_factory=list)
    """Its results at the rungs that it has reached."""
    instances: list[dict[str, float]] | None = None
    """The objectives and constrained metrics on each instance that it has run, in their order."""
    curve: Curve | None = None
    worker: str | None = None
    """The pod or process of its latest run."""
    start_time: str | None = None
    """When it first ran."""
    completion_time: str | None = None
    """When it ended."""
    seconds: float = 0
    """How long its runs have taken together."""
    joules: float = 0
    """The energy that its runs have used together."""
    energy_source: str | None = None
    """Where that figure came from: any of `NVML`, `RAPL` and `estimate`, joined by `+`."""
    output: str | None = None
    """The end of its output."""


class Trial(Model):
    """One set of settings that a study has tried. The operator creates these."""

    api_version: Literal["halvard.dev/v1alpha1"] = "halvard.dev/v1alpha1"
    kind: Literal["Trial"] = "Trial"
    metadata: Metadata
    spec: TrialSpec
    status: TrialStatus = Field(default_factory=TrialStatus)
