"""What a command that does nothing costs in a fresh pod, under Halvard and as a Job: python -m benchmarks.commands

Both run one at a time, from the same image, on a cluster that this starts.
"""

import argparse
import functools
import sys

from benchmarks.overhead import NAMESPACE, compare, seconds_to_complete
from tests.support import studies
from tests.support.cluster import BUSYBOX, Cluster


def trial(form: str, image: str) -> studies.Manifest:
    if form == "busybox":
        return {"image": BUSYBOX, "command": ["echo", "loss=$(x)"]}
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", **studies.command(image)}]}
    job = {"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": {"spec": pod}}}
    return {"resource": job} if form == "job" else studies.command(image)


def seconds_per_command(form: str, cluster: Cluster, image: str, count: int) -> float:
    """From apply to Complete, which waits for the last pod to stop."""
    study = studies.study("commands", trial(form, image), budget={"trials": count})
    elapsed = seconds_to_complete(cluster, study, 120 + 10 * count)
    trials = studies.finish(cluster, NAMESPACE, "commands")
    if studies.phases(trials) != ["Succeeded"] * count or len({trial["status"]["worker"] for trial in trials}) != count:
        sys.exit("Not every trial succeeded in a pod of its own.")
    return elapsed / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--form", choices=["worker", "busybox", "job"], default="worker")
    args = parser.parse_args()
    compare(functools.partial(seconds_per_command, args.form), args.trials, args.trials)


if __name__ == "__main__":
    main()
