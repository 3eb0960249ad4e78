"""Reading a study from a real cluster."""

import json
import subprocess

import pytest

from tests.cli.project import HALVARD, manifest
from tests.support.cluster import Cluster, eventually

WAITS_IN_TRIAL_1 = """
import pathlib, sys, time
print("this is trial", sys.argv[1])
while sys.argv[1] == "1" and not pathlib.Path("/tmp/go").exists():
    time.sleep(0.1)
print("loss=" + sys.argv[2])
"""


@pytest.mark.usefixtures("operator")
def test_a_study_is_read_by_name(cluster: Cluster, namespace: str, python_image: str) -> None:
    def halvard(command: str, *args: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        return cluster.run(HALVARD, command, "demo", *args, "-n", namespace, check=check)

    def running() -> list[dict]:
        trials = json.loads(halvard("trials", "-o", "json").stdout)
        return [trial for trial in trials[1:] if trial["status"]["phase"] == "Running"]

    assert "no study demo" in halvard("status", check=False).stderr
    command = ["python3", "-c", WAITS_IN_TRIAL_1, "$(trial.number)", "$(x)"]
    study = manifest(
        parameters=[{"name": "x", "type": "float", "min": 1, "max": 3, "step": 1}],
        trial={"image": python_image, "command": command, "reuse": True},
    )
    cluster.apply(study, namespace)

    pod = eventually(running)[0]["status"]["worker"]
    assert halvard("logs", 1).stdout == "this is trial 1\n"
    with cluster.popen(HALVARD, "logs", "demo", "-f", "-n", namespace, stdout=subprocess.PIPE) as follower:
        assert follower.stdout.readline() == "this is trial 1\n"
        cluster.kubectl("exec", pod, "-n", namespace, "--", "python3", "-c", "open('/tmp/go', 'w')")
        rest = follower.stdout.read()
    assert rest.startswith("loss=")
    assert "trial 2" not in rest

    cluster.wait("study/demo", "Complete", namespace)
    assert repr(json.loads(halvard("best", "-o", "json").stdout)["spec"]["params"]) == "{'x': 1.0}"
    assert "3 succeeded" in halvard("status").stdout
    ended = halvard("logs", 0)
    assert "this is trial 0" in ended.stdout
    assert "only the end" in ended.stderr
