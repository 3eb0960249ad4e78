"""What a command that does nothing costs in a fresh pod, under Halvard and as a Job: python -m benchmarks.commands

Both run one at a time, from the same image, on a cluster that this starts.
"""

import argparse
import sys
import time

from benchmarks.overhead import NAMESPACE, installed, seconds_per_job
from tests.support import studies
from tests.support.cluster import Cluster


def seconds_per_command(cluster: Cluster, image: str, count: int) -> float:
    """From apply to Complete, which waits for the last pod to stop."""
    began = time.perf_counter()
    cluster.apply(studies.study("commands", studies.command(image), budget={"trials": count}), NAMESPACE)
    cluster.wait("study/commands", "Complete", NAMESPACE, timeout=120 + 10 * count)
    elapsed = time.perf_counter() - began
    trials = studies.finish(cluster, NAMESPACE, "commands")
    if studies.phases(trials) != ["Succeeded"] * count or len({trial["status"]["worker"] for trial in trials}) != count:
        sys.exit("Not every trial succeeded in a pod of its own.")
    return elapsed / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    args = parser.parse_args()
    with installed() as (cluster, _, image):
        job = seconds_per_job(cluster, image, args.trials)
        command = seconds_per_command(cluster, image, args.trials)

    print(f"Halvard          {command * 1000:6.0f} ms a trial, over {args.trials}")
    print(f"A Job per trial  {job * 1000:6.0f} ms a trial, over {args.trials}")
    print(f"Ratio            {job / command:6.2f}")


if __name__ == "__main__":
    main()
