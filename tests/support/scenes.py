"""Studies that play out side by side in one namespace, as most of a test's time on a cluster goes on waiting."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from tests.support import studies
from tests.support.cluster import Cluster, eventually
from tests.support.studies import Manifest

T = TypeVar("T")

# Saves at epoch 4, and waits after epoch 5 until the test lets it go on.
PROGRAM = """
import os, pathlib, time

def main(trial):
    with open(trial.directory / "starts", "a") as starts:
        print(trial.start, file=starts)
    (trial.directory / "worker").write_text(str(os.getppid()))
    memory = b"x" * 2**20 * trial.params.get("megabytes", 0)
    for epoch in range(trial.start + 1, 9):
        if epoch == 4:
            with trial.checkpoint(epoch):
                pass
        trial.report(step=epoch, loss=trial.number + 1 / epoch)
        gates = [pathlib.Path(os.environ["GATE"] + suffix) for suffix in ("", f"-{trial.number}")]
        while epoch == 5 and not any(gate.exists() for gate in gates):
            time.sleep(0.2)
"""


@dataclass(frozen=True)
class Scene:
    """One study, which by default is one trial of PROGRAM that may not fail."""

    cluster: Cluster
    namespace: str
    storage: Path
    trial: Manifest
    name: str = "s"

    @classmethod
    def set(cls, cluster: Cluster, namespace: str, storage: Path, image: str) -> Self:
        return cls(cluster, namespace, storage, studies.function(cluster, namespace, image, PROGRAM))

    def play(self, *scripts: Callable[[Self], None]) -> None:
        """Runs them at once, each with a study of its own name."""
        with ThreadPoolExecutor(len(scripts)) as threads:
            plays = [threads.submit(each, replace(self, name=each.__name__.replace("_", "-"))) for each in scripts]
        if errors := [error for play in plays if (error := play.exception())]:
            print(self.kubectl("get", "studies,trials,pods", "--output=wide"))
            raise BaseExceptionGroup("scenes failed", errors)

    def begin(self, trial: Manifest | None = None, pod: Manifest | None = None, **spec: Any) -> None:
        """The lists in `pod` add to those of the pod's spec."""
        usual = self.trial["podTemplate"]["spec"]
        pod = {key: value + usual[key] if key in usual else value for key, value in (pod or {}).items()}
        gate = {"name": "GATE", "value": f"/halvard/storage/{self.name}.go"}
        trial = self.trial | {"env": [gate], "podTemplate": {"spec": usual | pod}} | (trial or {})
        defaults = {
            "fidelity": {"name": "epoch", "max": 8},
            "search": {"sampler": "random", "scheduler": "none"},
            "budget": {"trials": 1, "failedTrials": 1},
            "storage": {"claimName": "storage"},
        }
        trial = {key: value for key, value in trial.items() if value is not None}
        self.cluster.apply(studies.study(self.name, trial, **defaults | spec), self.namespace)

    def edit(self, **spec: Any) -> None:
        self.kubectl("patch", "study", self.name, "--type=merge", "--patch", json.dumps({"spec": spec}))

    def let_go(self, *numbers: int) -> None:
        """These trials, or all."""
        for suffix in [f"-{number}" for number in numbers] or [""]:
            (self.storage / f"{self.name}.go{suffix}").touch()

    def finish(self) -> list[Manifest]:
        self.let_go()
        trials = studies.finish(self.cluster, self.namespace, self.name)
        assert not self.waiting()
        return trials

    def kubectl(self, *args: object, input: str | None = None) -> str:
        return self.cluster.kubectl("--namespace", self.namespace, *args, input=input).stdout

    def items(self, kind: str) -> list[Manifest]:
        return self.cluster.items(kind, self.namespace, f"--selector=halvard.dev/study={self.name}")

    def status(self) -> Manifest:
        return self.cluster.get("study", self.name, self.namespace).get("status", {})

    def waiting(self) -> Manifest:
        return next((each for each in self.status().get("conditions", []) if each["type"] == "Waiting"), {})

    def starts(self, number: int = 0) -> list[int]:
        """The epoch from which each of the trial's runs began."""
        files = self.storage.glob(f"{self.name}-????????/trials/{number}/starts")
        return [int(start) for file in files for start in file.read_text().split()]

    def until(self, check: Callable[[], T]) -> T:
        return eventually(check, timeout=240, interval=1.5)

    def await_obstacle(self, reasons: str, words: str) -> None:
        def shown() -> bool:
            waiting = self.waiting()
            assert waiting.get("reason") in reasons.split() and words in waiting["message"], waiting
            return True

        self.until(shown)

    def await_held(self, *numbers: int) -> dict[int, str]:
        """Waits until exactly these trials stand at their gates, and gives their workers."""

        def held() -> dict[int, str]:
            states = {trial["spec"]["number"]: trial.get("status", {}) for trial in self.items("trials")}
            running = {n: s for n, s in states.items() if s.get("phase") == "Running" and s.get("resource") == 5}
            assert running.keys() == set(numbers), states
            return {number: state["worker"] for number, state in running.items()}

        return self.until(held)
