"""What a trial that does nothing costs under Halvard, and as a Job of its own: python -m benchmarks.overhead

Both run one at a time, from the same image, on a cluster that this starts.
"""

import argparse
import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from tests.support import studies
from tests.support.cluster import Cluster, Release, images, obstacle

NAMESPACE = "default"


@contextlib.contextmanager
def installed() -> Iterator[tuple[Cluster, Release, str]]:
    """A new cluster, the operator on it, and the name of an image with Python."""
    if reason := obstacle():
        sys.exit(f"A cluster cannot start here: {reason}.")
    with Cluster.start() as cluster:
        operator = Release(cluster, images.operator(cluster))
        operator.install(replicas=None)
        yield cluster, operator, images.python(cluster)


def seconds_to_complete(cluster: Cluster, study: studies.Manifest, timeout: int) -> float:
    began = time.perf_counter()
    cluster.apply(study, NAMESPACE)
    cluster.wait(f"study/{study['metadata']['name']}", "Complete", NAMESPACE, timeout=timeout)
    return time.perf_counter() - began


def seconds_per_trial(cluster: Cluster, image: str, count: int) -> float:
    """From apply to Complete, so the start of the worker's pod is included."""
    trial = studies.function(cluster, NAMESPACE, image, "def main(trial): return 0")
    elapsed = seconds_to_complete(cluster, studies.study("nothing", trial, budget={"trials": count}), 120 + count)
    succeeded = cluster.get("study", "nothing", NAMESPACE)["status"]["trials"]["succeeded"]
    if succeeded != count:
        sys.exit(f"Only {succeeded} of {count} trials succeeded.")
    return elapsed / count


def seconds_per_job(cluster: Cluster, image: str, count: int) -> float:
    began = time.perf_counter()
    for number in range(count):
        cluster.kubectl("create", "job", f"nothing-{number}", f"--image={image}", "--", "python3", "-c", "pass")
        cluster.wait(f"job/nothing-{number}", "Complete", NAMESPACE)
    return (time.perf_counter() - began) / count


def compare(measure: Callable[[Cluster, str, int], float], trials: int, jobs: int) -> None:
    """Prints the seconds for a trial that `measure` gives, beside those for a Job."""
    with installed() as (cluster, _, image):
        job = seconds_per_job(cluster, image, jobs)
        trial = measure(cluster, image, trials)

    print(f"Halvard          {trial * 1000:6.0f} ms a trial, over {trials}")
    print(f"A Job per trial  {job * 1000:6.0f} ms a trial, over {jobs}")
    print(f"Ratio            {job / trial:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=10)
    args = parser.parse_args()
    compare(seconds_per_trial, args.trials, args.jobs)


if __name__ == "__main__":
    main()
