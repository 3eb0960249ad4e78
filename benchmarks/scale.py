"""Studies on a cluster that this starts: python -m benchmarks.scale [busy] [stop] [long] [many]

The trials read the clock themselves and report it, so each figure holds all that a user would wait for.
"""

import argparse
import inspect
import itertools
import json
import re
import time
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from benchmarks import idle, overhead
from benchmarks.studies import cube
from tests.support import studies
from tests.support.cluster import Cluster, Release, eventually

NAMESPACE = overhead.NAMESPACE

Metrics = dict[str, float]


class Bench:
    def __init__(self, cluster: Cluster, operator: Release, image: str) -> None:
        self.cluster, self.operator, self.image = cluster, operator, image
        self.trial = studies.function(cluster, NAMESPACE, image, inspect.getsource(idle))

    def start(self, name: str, trials: int, seconds: float = 0, dimensions: int = 8, **spec: object) -> None:
        """With the default search."""
        trial = self.trial | {"env": [{"name": "SECONDS", "value": str(seconds)}]} | spec.pop("trial", {})
        spec = {"parameters": cube(dimensions), "search": {}, "budget": {"trials": trials}} | spec
        trial = {key: value for key, value in trial.items() if value is not None}
        self.cluster.apply(studies.study(name, trial, **spec), NAMESPACE)

    def runs(self, *names: str) -> list[list[Metrics]]:
        """Once these studies are complete, each worker's runs in order."""
        for name in names:
            self.cluster.wait(f"study/{name}", "Complete", NAMESPACE, timeout=1800)
        by_worker = defaultdict(list)
        for trial in self.cluster.items("trials", NAMESPACE, f"--selector=halvard.dev/study in ({','.join(names)})"):
            assert trial["status"]["phase"] != "Failed", trial
            by_worker[trial["status"]["worker"]].append(trial["status"]["metrics"])
        return [sorted(runs, key=lambda run: run["began"]) for runs in by_worker.values()]

    def end(self, name: str) -> None:
        cut = json.dumps({"spec": {"budget": {"trials": 1}}})
        self.cluster.kubectl("patch", "study", name, "--namespace", NAMESPACE, "--type=merge", "--patch", cut)

    def next_trial(self, name: str) -> int:
        return self.cluster.get("study", name, NAMESPACE)["status"].get("nextTrial", 0)

    def leader(self) -> studies.Manifest:
        return self.cluster.get("pod", self.operator.leader(), self.operator.namespace)

    def peak_megabytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", self._in_leader("cat", "/proc/1/status"))[0]) / 1000

    def quick_decisions(self) -> float:
        fetch = "import urllib.request; print(urllib.request.urlopen('http://127.0.0.1:8080/metrics').read().decode())"
        counts = dict(re.findall(r'decision_seconds_bucket{le="(.+)"} (.+)', self._in_leader("python3", "-c", fetch)))
        return float(counts["0.25"]) / float(counts["+Inf"])

    def _in_leader(self, *command: str) -> str:
        return self.cluster.kubectl(
            "exec", self.operator.leader(), "-n", self.operator.namespace, "--", *command
        ).stdout


def gaps(workers: Sequence[Sequence[Metrics]]) -> list[float]:
    return [after["began"] - before["ended"] for runs in workers for before, after in itertools.pairwise(runs)]


def spread(seconds: Sequence[float]) -> str:
    median, high, most = 1000 * np.quantile(seconds, [0.5, 0.99, 1])
    return f"median {median:.1f} ms, 99th percentile {high:.0f} ms, longest {most:.0f} ms, of {len(seconds)}"


def busy(bench: Bench) -> None:
    began = time.time()
    bench.start("busy", 200, seconds=1, parallelism=4)
    workers = bench.runs("busy")
    spans = [(runs[0]["began"], runs[-1]["ended"]) for runs in workers]
    share = 200 / sum(last - first for first, last in spans)
    whole = 200 / 4 / (max(last for _, last in spans) - began)
    print(f"One-second trials on 4 workers: busy {share:.1%} once started, {whole:.1%} from kubectl apply")
    container = {"name": "trial", "image": bench.image, "command": ["python3", "-c", "import time; time.sleep(1)"]}
    job = {
        "parallelism": 4,
        "completions": 20,
        "template": {"spec": {"restartPolicy": "Never", "containers": [container]}},
    }
    began = time.time()
    bench.cluster.apply({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "busy"}, "spec": job}, NAMESPACE)
    bench.cluster.wait("job/busy", "Complete", NAMESPACE)
    print(f"A pod per trial, 4 at a time: busy {20 / 4 / (time.time() - began):.1%}")


def stop(bench: Bench) -> None:
    command = {"function": None, "command": ["python3", "train.py", "$(x0)"], "reuse": True}
    for name, trial in (("function", {"function": "train:stoppable"}), ("command", command)):
        search, fidelity = {"sampler": "random", "scheduler": "asha"}, {"name": "epoch", "min": 1, "max": 3}
        bench.start(name, 60, dimensions=1, trial=trial, search=search, fidelity=fidelity)
        lags = [run["lag"] for runs in bench.runs(name) for run in runs if run["lag"]]
        print(f"From a rung's report to the stop of a {name}: {spread(lags)}")


def long(bench: Bench, count: int = 10_000) -> None:
    bench.start("long", 2 * count, parallelism=2)
    eventually(lambda: time.sleep(3) or bench.next_trial("long") > count + 10, timeout=1800)
    memory = bench.peak_megabytes()
    assert bench.cluster.signal_pod(bench.leader(), "KILL")
    reached = bench.next_trial("long")
    eventually(lambda: time.sleep(3) or bench.next_trial("long") > reached + 300, timeout=300)
    memory_after = bench.peak_megabytes()
    bench.end("long")
    moments = np.sort([run["began"] for runs in bench.runs("long") for run in runs])
    first, last = moments[1000] - moments[0], moments[count] - moments[count - 1000]
    print(f"{count:,} trials on 2 workers: {first:.1f} ms each in the first thousand, {last:.1f} in the last")
    print(f"The operator's peak: {memory:.0f} MB, and its successor's {memory_after:.0f} MB")
    print(f"No trial started for {np.diff(moments[count:]).max():.1f} s after the leader was killed")


def many(bench: Bench) -> None:
    small = [f"small-{number}" for number in range(49)]
    bench.start("large", 10_000, dimensions=128)
    for name in small:
        bench.start(name, 30, seconds=3, dimensions=4)
    workers = bench.runs(*small)
    bench.end("large")
    print(f"50 studies at once. Between the trials of the 49 small ones: {spread(gaps(workers))}")
    first, last = max(runs[0]["ended"] for runs in workers), min(runs[-1]["began"] for runs in workers)
    steady = [[run for run in runs if first < run["began"] < last] for runs in workers]
    print(f"The same while no pod starts or stops: {spread(gaps(steady))}")
    print(f"Between those of the one with 128 parameters: {spread(gaps(bench.runs('large')))}")
    print(f"Decisions within 250 ms, in all studies so far: {bench.quick_decisions():.2%}")
    print(f"The operator's peak: {bench.peak_megabytes():.0f} MB")


PARTS = {part.__name__: part for part in (busy, stop, many, long)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="all, if none is named")
    names = parser.parse_args().parts or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}; choose from {', '.join(PARTS)}")
    with overhead.installed() as parts:
        bench = Bench(*parts)
        for name in names:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
