"""What a command that does nothing costs in a fresh pod, under Halvard and as a Job: python -m benchmarks.commands

Both run one at a time, from the same image, on a cluster that this starts.
"""

import argparse
import sys

from benchmarks.overhead import NAMESPACE, compare, seconds_to_complete
from tests.support import studies
from tests.support.cluster import Cluster


def seconds_per_command(cluster: Cluster, image: str, count: int) -> float:
    """From apply to Complete, which waits for the last pod to stop."""
    study = studies.study("commands", studies.command(image), budget={"trials": count})
    elapsed = seconds_to_complete(cluster, study, 120 + 10 * count)
    trials = studies.finish(cluster, NAMESPACE, "commands")
    if studies.phases(trials) != ["Succeeded"] * count or len({trial["status"]["worker"] for trial in trials}) != count:
        sys.exit("Not every trial succeeded in a pod of its own.")
    return elapsed / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    args = parser.parse_args()
    compare(seconds_per_command, args.trials, args.trials)


if __name__ == "__main__":
    main()
