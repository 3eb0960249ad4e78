"""Two replicas as plain processes, with the real timings. test_chaos.py has the chart's two."""

import signal
import threading

from tests.support.cluster import eventually
from tests.support.cluster.proxy import hold

LEASE = "--lease=halvard"
LEADER = "halvard_leader"
RUNNING = 'halvard_studies{phase="Running"}'


def lease(scene):
    return scene.cluster.get("lease", "halvard", scene.namespace)["spec"]


def test_a_frozen_leader_does_no_harm_when_it_wakes(scene, start_operator):
    arrive, late = threading.Event(), []

    def freeze_in_a_write(call):
        if call.to("PATCH", "trials") and b'"resource": 5' in call.body:
            old.process.send_signal(signal.SIGSTOP)
            late.append(call)
            return hold(arrive)
        return None

    old = start_operator(LEASE, meddle=freeze_in_a_write)
    new = start_operator(LEASE)
    assert (old.metric(LEADER), new.metric(LEADER)) == (1, 0)
    scene.begin(budget={"trials": 2})
    eventually(lambda: late)
    eventually(lambda: new.metric(LEADER))
    scene.await_held(0)
    scene.let_go(0)
    scene.await_held(1)

    calls = len(old.proxy.calls)
    arrive.set()
    old.process.send_signal(signal.SIGCONT)

    assert old.process.wait(60) == 1 and "the Lease is lost" in old.log()
    assert len(old.proxy.calls) == calls
    assert eventually(lambda: late[0].status) == 409
    assert [(t["status"]["phase"], t["status"]["attempt"]) for t in scene.finish()] == [("Succeeded", 1)] * 2
    assert [scene.starts(0), scene.starts(1)] == [[0], [0]]


def test_only_a_leader_that_vanishes_is_waited_for(scene, start_operator):
    patient = {"lease__DURATION": 3600, "lease__TENURE": 3000}  # so that no step here can be put down to expiry
    first = start_operator(LEASE, "--identity=first", **patient)
    second = start_operator(LEASE, "--identity=second", **patient)
    scene.begin()
    scene.await_held(0)
    eventually(lambda: first.metric(RUNNING) == 1)
    assert second.metric(RUNNING) == 0

    scene.kubectl("delete", "lease", "halvard")
    scene.kubectl("wait", "--for=create", "lease/halvard", "--timeout=2m")
    assert lease(scene)["holderIdentity"] == "first"
    assert all(call.to("GET", "leases") for call in second.proxy.calls)

    first.process.terminate()
    assert first.process.wait(60) == 0
    eventually(lambda: second.metric(RUNNING) == 1)

    second.process.kill()
    again = start_operator(LEASE, "--identity=second", **patient)
    assert again.metric(LEADER) == 1
    assert [trial["status"]["attempt"] for trial in scene.finish()] == [1]
    assert (lease(scene)["holderIdentity"], lease(scene)["leaseTransitions"]) == ("second", 2)

    scene.kubectl("patch", "lease", "halvard", "--patch", '{"spec": {"holderIdentity": "third"}}')
    assert again.process.wait(60) == 1 and "it went to third" in again.log()


def test_an_outage_of_the_api_server_neither_fails_nor_repeats_a_trial(scene, start_operator):
    old, new = start_operator(LEASE), start_operator(LEASE)
    scene.begin(budget={"trials": 2})
    scene.await_held(0)

    with scene.cluster.api_server_frozen():
        scene.let_go(0)  # its result cannot be stored
        assert old.process.wait(60) == 1
        assert new.passes("/healthz")
    scene.await_held(1)
    start_operator(LEASE)  # a slow restart may cost the lease too
    scene.let_go()
    scene.cluster.restart_api_server()

    assert [(t["status"]["phase"], t["status"]["attempt"]) for t in scene.finish()] == [("Succeeded", 1)] * 2
    assert [scene.starts(0), scene.starts(1)] == [[0], [0]]
