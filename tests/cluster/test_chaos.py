"""A study of 200 trials under the chart's two replicas, through a seeded series of faults.

Trials wait for a file that admits a batch just before each fault, so every fault strikes a study that is at work,
however fast or slow the machine.
"""

import json
import math
import random
import time

import pytest

from halvard import Search
from tests.support import studies
from tests.support.cluster import eventually

SEED = 4
TRIALS = 200
BATCH = 9
SOURCE = """
import math, pathlib, time

def main(trial):
    storage = pathlib.Path("/halvard/storage")
    while not (storage / f"admit-{trial.number}").exists():
        time.sleep(0.1)
    time.sleep(0.4)
    return math.sin(trial.params["x"]) * trial.params["n"]
"""
PARAMETERS = [{"name": "x", "type": "float", "min": 1, "max": 2}, {"name": "n", "type": "int", "min": 1, "max": 1000}]


class Chaos:
    """Each fault returns whether it found something to strike."""

    def __init__(self, cluster, operator, namespace):
        self.cluster, self.operator, self.namespace = cluster, operator, namespace
        self.random = random.Random(SEED)

    def faults(self):
        faults = [
            *[self.kill_leader, self.delete_leader, self.evict_worker, self.delete_worker, self.kill_worker] * 3,
            *[self.force_leader_out, self.freeze_leader, self.freeze_api_server, self.restart_api_server],
            *[self.delete_lease, self.roll_operator],
        ]
        return self.random.sample(faults, len(faults))

    def kill_leader(self):
        return self.cluster.signal_pod(self._leader(), "KILL")

    def delete_leader(self):
        return self._delete(self._leader())

    def force_leader_out(self):
        """As when its node is lost: it has no time to let go."""
        leader = self._leader()
        return self.cluster.signal_pod(leader, "STOP") and self._delete(leader, "--force", "--grace-period=0")

    def freeze_leader(self):
        if not self.cluster.signal_pod(leader := self._leader(), "STOP"):
            return False
        eventually(lambda: self.operator.leader() != leader["metadata"]["name"], timeout=240, interval=1)
        self.cluster.signal_pod(leader, "CONT")
        return True

    def roll_operator(self):
        self.operator.restart()
        return True

    def delete_lease(self):
        return self._delete(self.cluster.get("lease", self.operator.name, self.operator.namespace))

    def freeze_api_server(self):
        with self.cluster.api_server_frozen():
            time.sleep(5)
        return True

    def restart_api_server(self):
        self.cluster.restart_api_server()
        return True

    def evict_worker(self):
        name = self._worker()["metadata"]["name"]
        eviction = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}})
        at = f"/api/v1/namespaces/{self.namespace}/pods/{name}/eviction"
        return not self.cluster.kubectl("create", f"--raw={at}", "--filename=-", input=eviction, check=False).returncode

    def delete_worker(self):
        return self._delete(self._worker())

    def kill_worker(self):
        return self.cluster.signal_pod(self._worker(), "KILL")

    def _leader(self):
        name = self.operator.leader()
        return self._any([pod for pod in self.operator.pods() if pod["metadata"]["name"] == name])

    def _worker(self):
        return self._any(self.cluster.items("pods", self.namespace))

    def _any(self, pods):
        running = [p for p in pods if p["status"]["phase"] == "Running" and "deletionTimestamp" not in p["metadata"]]
        assert running
        return self.random.choice(running)

    def _delete(self, victim, *flags):
        name, namespace = victim["metadata"]["name"], victim["metadata"]["namespace"]
        arguments = [victim["kind"], name, "--namespace", namespace, "--wait=false", *flags]
        return not self.cluster.kubectl("delete", *arguments, check=False).returncode


@pytest.mark.timeout(1500)
def test_200_trials_give_200_right_results_through_21_faults(cluster, operator, namespace, python_image, storage):
    operator.install(replicas=None)
    assert len(operator.pods()) == 2
    spec = {
        "parameters": PARAMETERS,
        "search": {"sampler": "random", "seed": SEED},
        "budget": {"trials": TRIALS, "failedTrials": 1},
        "parallelism": 3,
        "storage": {"claimName": "storage"},
    }
    manifest = studies.study("s", studies.function(cluster, namespace, python_image, SOURCE), **spec)
    cluster.apply(manifest, namespace)

    def admit(count):
        for number in range(count):
            (storage / f"admit-{number}").touch()

    def succeeded():
        status = cluster.get("study", "s", namespace).get("status", {})
        if status.get("phase") == "Failed":
            pytest.fail(str(status))
        return status.get("trials", {}).get("succeeded", 0)

    admit(1)
    for turn, fault in enumerate(Chaos(cluster, operator, namespace).faults()):
        eventually(lambda: succeeded() > BATCH * turn, timeout=400, interval=0.5)  # noqa: B023
        admit(BATCH * (turn + 1) + 1)
        eventually(fault, timeout=400, interval=1)
        print(time.strftime("%X"), fault.__name__)
    admit(TRIALS)
    trials = studies.finish(cluster, namespace, "s")

    search = Search(manifest["spec"] | {"parallelism": TRIALS})
    assert [trial["spec"]["number"] for trial in trials] == list(range(TRIALS))
    assert [trial["spec"]["params"] for trial in trials] == [search.ask().params for _ in range(TRIALS)]
    assert studies.phases(trials) == ["Succeeded"] * TRIALS
    losses = [math.sin(trial["spec"]["params"]["x"]) * trial["spec"]["params"]["n"] for trial in trials]
    assert [trial["status"]["metrics"]["loss"] for trial in trials] == pytest.approx(losses, rel=1e-12)
    assert any(trial["status"]["attempt"] > 1 for trial in trials)
    status = cluster.get("study", "s", namespace)["status"]
    assert (status["trials"]["succeeded"], status["best"]["trial"]) == (TRIALS, losses.index(min(losses)))
    eventually(lambda: not cluster.items("pods", namespace))
