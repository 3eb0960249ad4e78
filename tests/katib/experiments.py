"""Katib Experiments to import, and the importer as a user meets it."""

import json
from dataclasses import dataclass
from typing import Any

import yaml
from click.testing import CliRunner

from halvard.cli.commands import main

Data = dict[str, Any]
RATE = {"name": "--rate", "parameterType": "double", "feasibleSpace": {"min": "0.1", "max": "0.9"}}
COMMAND = ["python3", "train.py", "--rate=${trialParameters.p0}"]


def job(container: Data | None = None, pod: Data | None = None, **spec: Any) -> Data:
    containers = [{"name": "work", "image": "example/work:1", "command": COMMAND} | (container or {})]
    template = {"spec": {"restartPolicy": "Never", "containers": containers} | (pod or {})}
    return {"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": template} | spec}


def listed(name: str, *values: str, kind: str = "categorical") -> Data:
    return {"name": name, "parameterType": kind, "feasibleSpace": {"list": list(values)}}


def ranged(name: str = "x", kind: str = "double", **space: str) -> Data:
    return {"name": name, "parameterType": kind, "feasibleSpace": space}


def algorithm(name: str, **settings: object) -> Data:
    return {"algorithmName": name, "algorithmSettings": [{"name": k, "value": str(v)} for k, v in settings.items()]}


def experiment(workload: Data | None = None, template: Data | None = None, name: str = "demo", **spec: Any) -> Data:
    """Its parameters' placeholders are p0, p1 and so on."""
    spec = {
        "objective": {"type": "minimize", "objectiveMetricName": "loss"},
        "algorithm": {"algorithmName": "random"},
        "maxTrialCount": 6,
        "maxFailedTrialCount": 2,
        "parameters": [RATE],
    } | spec
    spec["trialTemplate"] = {
        "primaryContainerName": "work",
        "trialParameters": [{"name": f"p{i}", "reference": p["name"]} for i, p in enumerate(spec["parameters"])],
        "trialSpec": workload or job(),
    } | (template or {})
    body = {"apiVersion": "kubeflow.org/v1beta1", "kind": "Experiment", "metadata": {"name": name}, "spec": spec}
    return json.loads(json.dumps(body))  # shares nothing


def trial(state: str, loss: str, of: str = "demo", **values: str) -> Data:
    return {
        "apiVersion": "kubeflow.org/v1beta1",
        "kind": "Trial",
        "metadata": {"name": "one", "labels": {"katib.kubeflow.org/experiment": of}},
        "spec": {"parameterAssignments": [{"name": name, "value": value} for name, value in values.items()]},
        "status": {
            "conditions": [{"type": "Running", "status": "False"}, {"type": state, "status": "True"}],
            "observation": {"metrics": [{"name": "loss", "min": loss, "max": "9", "latest": f"-{loss}"}]},
        },
    }


@dataclass
class Imported:
    text: str
    notes: str

    @property
    def spec(self) -> Data:
        return yaml.safe_load(self.text)["spec"]

    @property
    def trial(self) -> Data:
        return self.spec["trial"]


def imported(*objects: Data | bytes, code: int | None = 0) -> Imported:
    content = b"\n---\n".join(each if isinstance(each, bytes) else yaml.safe_dump(each).encode() for each in objects)
    result = CliRunner().invoke(main, ["import", "katib", "-"], input=content, catch_exceptions=False)
    assert result.exit_code in ((0, 2) if code is None else (code,)), result.output
    return Imported(result.stdout_bytes.decode(), result.stderr)


def refusal(*objects: Data | bytes) -> str:
    result = imported(*objects, code=2)
    assert not result.text
    return result.notes
