"""Faults between the operator and the real API server, most of them made by a proxy."""

import collections
import itertools
import json
import threading

from tests.support import studies
from tests.support.cluster import eventually
from tests.support.cluster.proxy import forward, hang_up, hold, lose_reply, refuse

ERRORS = "halvard_study_errors_total"
RUNNING = 'halvard_studies{phase="Running"}'
FORBIDDEN = refuse(403, "Forbidden", 'trials.halvard.dev is forbidden: User "halvard" cannot do that')


def begin_quick(scene, trials):
    scene.let_go()
    scene.begin(budget={"trials": trials, "failedTrials": 1})


def assert_each_ran_once(scene, count):
    trials = scene.finish()
    assert [(t["spec"]["number"], t["status"]["phase"], t["status"]["attempt"]) for t in trials] == [
        (number, "Succeeded", 1) for number in range(count)
    ]
    assert [trial["status"]["score"] for trial in trials] == [number + 1 / 8 for number in range(count)]
    assert [scene.starts(number) for number in range(count)] == [[0]] * count
    assert scene.status()["trials"]["succeeded"] == count
    return trials


def test_refusals_conflicts_and_lost_replies_change_nothing(scene, start_operator):
    faults = [
        lose_reply,
        refuse(429, "TooManyRequests", **{"Retry-After": "1"}),
        refuse(500, "InternalError"),
        refuse(409, "Conflict"),
        hang_up,
        refuse(504, "Timeout"),
        refuse(401, "Unauthorized"),
        FORBIDDEN,
    ]
    # Each kind of write meets each fault in turn, on every other try.
    turns = collections.defaultdict(lambda: itertools.cycle(each for fault in faults for each in (fault, None)))

    def meddle(call):
        if call.request.method in ("POST", "PATCH"):
            return next(turns[call.request.method, call.request.path.partition(scene.namespace)[2].split("/")[1]])
        return None

    operator = start_operator(meddle=meddle)
    begin_quick(scene, len(faults))

    assert_each_ran_once(scene, len(faults))
    assert operator.metric(ERRORS) == 0
    assert {call.request.method for call in operator.proxy.calls if call.status == 409} == {"POST", "PATCH"}
    scene.until(lambda: not scene.items("pods"))  # one that has stopped is listed for a moment longer


def test_an_operator_killed_in_a_write_is_followed_by_one_whose_list_expires(scene, start_operator):
    def kill_at(method, words, fault):
        async def fatal(call):
            operator.process.kill()
            return await fault(call)

        operator = start_operator()
        operator.proxy.meddle = lambda call: fatal if call.to(method, "trials") and words in call.body else None
        return operator.process

    first = kill_at("POST", b'"number": 2', forward)  # stored, but not started
    begin_quick(scene, 7)
    first.wait(240)
    kill_at("PATCH", b'"score": 4.125', hang_up).wait(240)  # ended, but not stored

    expiries = iter([None, refuse(410, "Expired")])
    last = start_operator(
        api__PAGE=2, meddle=lambda call: next(expiries, None) if call.request.query.get("continue") else None
    )

    newest = assert_each_ran_once(scene, 7)[-1]["metadata"]["name"]
    assert next(expiries, "spent") == "spent" and last.metric(ERRORS) == 0
    calls = {call.request.method for call in last.proxy.calls if newest in call.request.path.split("/")}
    assert calls == {"PATCH"}, "a conditional write costs no read"


def test_a_trial_that_someone_else_created_first_keeps_its_settings(scene, start_operator):
    async def forestall(call):
        ours, trial = call.body, json.loads(call.body)
        trial["spec"]["params"]["x"] = 1.25
        call.body = json.dumps(trial).encode()
        await forward(call)
        call.body = ours
        return await forward(call)

    once = iter([forestall])
    start_operator(meddle=lambda call: next(once, None) if call.to("POST", "trials") else None)
    scene.begin({"function": None, **studies.command(scene.trial["image"])}, fidelity=None)

    [trial] = scene.finish()
    assert trial["status"]["score"] == trial["spec"]["params"]["x"] == 1.25


def test_a_write_that_arrives_after_its_retry_undoes_nothing(scene, start_operator):
    arrive, late = threading.Event(), {}

    async def time_out(call):
        await hang_up(call)
        return await hold(arrive)(call)

    def meddle(call):
        for plural in ("studies", "trials"):
            if call.to("PATCH", plural) and b'"Running"' in call.body and late.setdefault(plural, call) is call:
                return time_out
        return None

    start_operator(meddle=meddle)
    scene.begin()
    scene.await_held(0)
    scene.kubectl("label", "studies,trials", "--all", "team=vision")  # a real conflict
    trials, status = scene.finish(), scene.status()
    arrive.set()

    eventually(lambda: all(call.status for call in late.values()))
    assert [call.status for call in late.values()] == [409, 409]
    assert (scene.items("trials"), scene.status()) == (trials, status)


def test_with_no_events_at_all_it_finds_a_study_a_lost_pod_and_a_deletion(scene, start_operator):
    operator = start_operator(operator__RELIST=1, tracking__RECHECK=1)
    eventually(lambda: len(operator.proxy.watches) == 2)
    operator.proxy.silent = True
    operator.proxy.reset_watches()

    scene.begin()
    scene.await_held(0)
    scene.kubectl("delete", "pods", "--all")
    scene.until(lambda: scene.starts() == [0, 4])
    eventually(lambda: operator.metric(RUNNING) == 1)
    scene.kubectl("delete", "study", scene.name)

    eventually(lambda: operator.metric(RUNNING) == 0)


def test_watches_come_back_after_a_reset_an_error_and_silence(scene, start_operator):
    operator = start_operator(operator__RELIST=3600, watch__STREAM_TIME=2)
    proxy = operator.proxy

    def fall_silent():
        proxy.silent = True
        eventually(lambda: all(stream not in proxy.watches for stream in before))

    scene.begin(suspend=True)
    for generation, fault in enumerate([proxy.reset_watches, proxy.fail_watches, fall_silent], 2):
        before = eventually(lambda: len(proxy.watches) >= 2 and list(proxy.watches))
        fault()
        scene.edit(parallelism=generation)
        proxy.silent = False
        eventually(lambda: scene.status().get("observedGeneration") == generation)  # noqa: B023
    assert "The watches will be started again" in operator.log()


def test_while_lists_fail_studies_go_on_and_at_last_the_probe_fails(scene, start_operator):
    operator = start_operator(operator__RELIST=0.5, operator__RELIST_AFTER_ERROR=0.5, operator__STUCK=3)
    eventually(lambda: len(operator.proxy.watches) == 2)
    refusal = refuse(404, "NotFound")
    operator.proxy.meddle = lambda call: refusal if call.request.path.endswith("/studies") else None

    begin_quick(scene, 2)
    assert_each_ran_once(scene, 2)
    eventually(lambda: not operator.passes("/healthz"))
    operator.proxy.meddle = lambda _: None
    eventually(lambda: operator.passes("/healthz"))
