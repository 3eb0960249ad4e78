"""Katib's `kubeflow.org/v1beta1` Experiment. Its CRD has no schema, so an unknown field is noted and not refused."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field

from halvard.api.base import Metadata, Model, Value
from halvard.api.rules import Schema, join, suggest
from halvard.api.schema import schema_of
from halvard.api.shape import shape_problems
from halvard.api.validation import refuse
from halvard.katib.notes import Notes

Data = dict[str, Any]
Expression = Annotated[str, Schema(maxLength=4096)]


class Part(Model):
    model_config = ConfigDict(extra="allow", validate_by_name=False)


class Pair(Part):
    name: str
    value: str


class Objective(Part):
    type: Literal["minimize", "maximize"]
    objective_metric_name: str
    goal: float | None = None
    additional_metric_names: list[str] = Field(default_factory=list)
    metric_strategies: list[Pair] = Field(default_factory=list)


class Algorithm(Part):
    algorithm_name: str
    algorithm_settings: list[Pair] = Field(default_factory=list)


class FeasibleSpace(Part):
    min: str = ""
    max: str = ""
    step: str = ""
    values: list[str] = Field(default_factory=list, alias="list")
    distribution: Literal["uniform", "logUniform", "normal", "logNormal", "unknown", ""] = "uniform"


class Parameter(Part):
    name: str
    parameter_type: Literal["double", "int", "discrete", "categorical"]
    feasible_space: FeasibleSpace


class TrialParameter(Part):
    name: str
    reference: str
    description: str = ""


class ConfigMapSource(Part):
    config_map_name: str
    config_map_namespace: str = ""
    template_path: str


class TrialTemplate(Part):
    trial_spec: Data | None = None
    config_map: ConfigMapSource | None = None
    trial_parameters: Annotated[list[TrialParameter], Schema(maxItems=256)] = Field(default_factory=list)
    primary_container_name: Annotated[str, Schema(minLength=1)]
    primary_pod_labels: dict[str, str] = Field(default_factory=dict)
    success_condition: Expression = ""
    failure_condition: Expression = ""
    retain: bool = False


class FileSystemPath(Part):
    path: str = ""
    kind: str = ""
    format: Literal["TEXT", "JSON", ""] = ""


class Filter(Part):
    metrics_format: list[Expression] = Field(default_factory=list)


class HttpGet(Part):
    path: str = ""
    port: Value = 0


class Source(Part):
    file_system_path: FileSystemPath = Field(default_factory=FileSystemPath)
    filter: Filter = Field(default_factory=Filter)
    http_get: HttpGet = Field(default_factory=HttpGet)


class Collector(Part):
    kind: Literal["StdOut", "File", "TensorFlowEvent", "PrometheusMetric", "Custom", "Push", "None"] = "StdOut"
    custom_collector: Data | None = None


class MetricsCollector(Part):
    collector: Collector = Field(default_factory=Collector)
    source: Source = Field(default_factory=Source)


class Spec(Part):
    objective: Objective
    algorithm: Algorithm
    early_stopping: Algorithm | None = None
    parallel_trial_count: Annotated[int, Schema(minimum=1)] = 3
    max_trial_count: Annotated[int, Schema(minimum=1)] | None = None
    max_failed_trial_count: Annotated[int, Schema(minimum=0)] | None = None
    resume_policy: Literal["Never", "LongRunning", "FromVolume", ""] = "Never"
    parameters: Annotated[list[Parameter], Schema(maxItems=128)] = Field(default_factory=list)
    nas_config: Data | None = None
    trial_template: TrialTemplate
    metrics_collector_spec: MetricsCollector = Field(default_factory=MetricsCollector)


class Experiment(Part):
    api_version: Literal["kubeflow.org/v1beta1"]
    kind: str
    metadata: Metadata
    spec: Spec
    status: Data = Field(default_factory=dict)


P = TypeVar("P", bound=Part)


def parse(kind: type[P], data: Any, path: str = "") -> P:
    refuse(shape_problems(data, schema_of(kind), path))
    return kind.model_validate(data)


def note_unknown_fields(value: Any, path: str, notes: Notes) -> None:
    if isinstance(value, list):
        for index, item in enumerate(value):
            note_unknown_fields(item, f"{path}[{index}]", notes)
    elif isinstance(value, Part):
        fields = {field.alias or name: getattr(value, name) for name, field in type(value).model_fields.items()}
        for name in value.model_extra or {}:
            notes.add(
                join(path, name), f"is not known, and is left out; {suggest(name, fields, 'check that it can go')}"
            )
        for name, child in fields.items():
            note_unknown_fields(child, join(path, name), notes)


def at(value: Any, *keys: str) -> Any:
    """What lies under these keys in data of no certain shape, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
