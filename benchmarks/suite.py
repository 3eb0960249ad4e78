"""The twelve scored tasks: surrogate models of real training runs, read from a data folder.

Each scenario is a subfolder with `model.onnx` and `encoding.json` from YAHPO Gym (Florian Pfisterer and Lennart
Schneider, Apache-2.0, github.com/slds-lmu/yahpo_data), and a `scenario.json` that gives its space and instances. The
models were fitted to LCBench (Zimmer et al.), NAS-Bench-301 (Siems et al.) and rbv2 (Binder et al.).
"""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import command
from benchmarks.simulation import Task
from halvard.api.base import Params

SCENARIOS = ("lcbench", "nb301", "rbv2_xgboost", "rbv2_rpart")  # the order decides each task's seeds
OVERALL = "all tasks"


class Score(NamedTuple):
    task: str
    seed: int
    regret: float


class Surrogate:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._model = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self._name, self._about = folder.name, json.loads((folder / "scenario.json").read_text())
        encoding, prefix = json.loads((folder / "encoding.json").read_text()), self._about.get("encoding_prefix", "")
        self._codes = {name: encoding[prefix + name] for name in self._about["categorical_inputs"]}

    def tasks(self) -> list[Task]:
        about, fidelity = self._about, self._about["fidelity"]
        return [
            Task(
                name=f"{self._name}/{instance}",
                parameters=about["parameters"],
                losses=partial(self._losses, instance),
                least=fidelity["min_resource"],
                full=fidelity["max_resource"],
                resumable=about["resumable"],
                best=known["best"],
                median=known["median"],
            )
            for instance, known in about["instances"].items()
        ]

    def outputs(self, instance: str, params: Params, resources: Sequence[int]) -> dict[str, np.ndarray]:
        """All that the model predicts, with a value for each of the resources."""
        about, fidelity = self._about, self._about["fidelity"]
        inputs = params | about["fixed"] | {about["instance_input"]: instance}
        # The models were fitted with an inactive category as "#na#", and an inactive number as 0.
        codes = [codes[inputs.get(name, "#na#")] for name, codes in self._codes.items()]
        numbers = np.tile(np.float32([inputs.get(name, 0) for name in about["numeric_inputs"]]), (len(resources), 1))
        levels = np.divide(resources, fidelity["resource_per_unit"]) + fidelity.get("offset", 0)
        numbers[:, about["numeric_inputs"].index(fidelity["input"])] = levels
        outputs = self._model.run(None, {"x_cat": np.tile(np.int32(codes), (len(resources), 1)), "x_cont": numbers})[0]
        return dict(zip(about["outputs"], outputs.astype(float).T, strict=True))

    def _losses(self, instance: str, params: Params, resources: Sequence[int]) -> np.ndarray:
        objective = self._about["objective"]
        scores = self.outputs(instance, params, resources)[objective["output"]]
        return objective["offset"] + objective["scale"] * scores


def require(folder: Path, scenarios: Iterable[str]) -> None:
    if missing := [name for name in scenarios if not (folder / name / "scenario.json").is_file()]:
        sys.exit(f"{folder} is not the data folder: it lacks {missing[0]}/scenario.json.")


def load(folder: Path) -> list[Task]:
    require(folder, SCENARIOS)
    return [task for name in SCENARIOS for task in Surrogate(folder / name).tasks()]


def seeded(tasks: Sequence[Task], seed: int) -> list[tuple[Task, int]]:
    """Tasks that share a space would otherwise start from the same settings."""
    return [(task, 100 * seed + index) for index, task in enumerate(tasks)]


def by_scenario(scores: Iterable[Score]) -> dict[str, list[float]]:
    """A mean for each seed, so that standard errors are over seeds with the tasks fixed."""
    groups = command.table()
    for task, seed, regret in scores:
        for column in (OVERALL, task.partition("/")[0]):
            groups[column][seed].append(regret)
    return {column: [float(np.mean(regrets)) for regrets in seeds.values()] for column, seeds in groups.items()}
