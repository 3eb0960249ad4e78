import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from halvard.api.template import TrialTemplate
from halvard.kube.api import ApiError
from halvard.kube.workloads import transcript
from halvard.kube.workloads.filling import filled
from halvard.kube.workloads.judge import Judge
from halvard.kube.workloads.logs import Place
from halvard.kube.workloads.roles import Roles
from halvard_trial import placeholders
from halvard_trial.output import OutputReader
from halvard_trial.protocol import Assignment


def assignment(params, **more):
    return Assignment("0-1", "s", 0, params, ["off"], ["loss"], "/d", **more)


def test_a_whole_placeholder_is_a_number_only_where_one_may_stand():
    body = {
        "replicas": "$(n)",
        "note": "$(n) of $(params.n)",
        "args": ["$(n)", "--off=$(off)"],
        "env": [{"name": "N", "value": "$(n)"}, {"name": "OFF", "value": "$(off)"}],
    }
    assert filled(body, assignment({"n": 2}), "w") == {
        "replicas": 2,
        "note": "2 of $(params.n)",
        "args": ["2"],
        "env": [{"name": "N", "value": "2"}],
    }


PIECES = st.lists(st.sampled_from(["$", "$$", "$(v)", "$(HOME)", "a", " "])).map("".join)


@given(PIECES, PIECES)
def test_after_the_kubelet_an_argument_is_what_a_worker_would_make_it(text, value):
    [sent] = filled({"args": [text]}, assignment({"v": value}), "w")["args"]
    assert placeholders.expand(sent, {"HOME": "/root"}) == placeholders.expand(text, {"v": value, "HOME": "/root"})


@given(st.lists(st.tuples(st.integers(0, 6), st.text("ab 1\r", max_size=4))), st.data())
def test_a_log_is_read_once_wherever_its_streams_break(entries, data):
    tenths, lines = 0, []
    for later, text in entries:
        tenths += later
        lines.append((f"2027-01-01T00:{tenths // 600:02}:{tenths // 10 % 60:02}.{tenths % 10}00000000Z", f"{text}\n"))
    place, read = Place(), b""
    for share in [*data.draw(st.lists(st.floats(0, 1), max_size=4)), 1]:
        since = place.rewind()
        stream = "".join(f"{at} {text}" for at, text in lines if re.sub(r"\.\d+", "", at) >= since).encode()
        stream, size = stream[: round(share * len(stream))], data.draw(st.integers(1, 50))
        read += b"".join(place.news(stream[at : at + size]) for at in range(0, len(stream), size))
    assert read.decode() == "".join(text for _, text in lines)


def test_a_pattern_that_would_never_end_is_given_up(monkeypatch):
    monkeypatch.setattr(transcript, "PATTERN_TIME", 0.05)
    orders = assignment({}, source={"patterns": [r"^((?:a|aa)+)=(\d+)$"]})
    with pytest.raises(TimeoutError):
        OutputReader(orders, compile=transcript.TimedPattern).feed(b"a" * 200 + b"=1!\n")


PYTORCH_JOB = {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "metadata": {"name": "w"}}
FAILED = {"status": {"conditions": [{"type": "Failed", "status": "True"}]}}
RUNNING = {"running": {"startedAt": "2027-01-01T00:00:00Z"}}


def exited(code, second):
    return {"terminated": RUNNING["running"] | {"exitCode": code, "finishedAt": f"2027-01-01T00:00:{second}Z"}}


def pod(role, state, deleted=None, evicted=False, **status):
    labels = {"training.kubeflow.org/job-name": "w", "training.kubeflow.org/job-role": role}
    metadata = {"name": role, "labels": labels, "creationTimestamp": "", "namespace": "n"}
    return {
        "metadata": metadata | ({"deletionTimestamp": f"2027-01-01T00:00:{deleted}Z"} if deleted else {}),
        "spec": {"containers": [{"name": "pytorch"}]},
        "status": {
            "conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "Drained"}] if evicted else [],
            "containerStatuses": [{"name": "pytorch", "state": state, "restartCount": 0, **status}],
        },
    }


def judge():
    trial = TrialTemplate(resource=PYTORCH_JOB)
    return Judge(trial, Roles(trial, "w", "PyTorchJob.kubeflow.org"))


def test_a_restart_before_the_first_metric_stays_forgiven():
    looks = [(exited(1, 10), False), (exited(1, 10), True), (exited(1, 30), True)]
    same = judge()
    verdicts = [same.judge(PYTORCH_JOB, [pod("master", RUNNING, lastState=end)], heard) for end, heard in looks]
    assert verdicts[:2] == [False, False] and verdicts[2].time % 60 == 30


def test_a_line_whose_time_goes_back_is_not_read_again():
    place, log = Place(), b"2027-01-01T00:00:00.5Z loss=1\n2027-01-01T00:00:00.4Z a warning\n"
    assert place.news(log) == b"loss=1\na warning\n"
    place.rewind()
    assert place.news(log + b"2027-01-01T00:00:00.45Z loss=2\n") == b"loss=2\n"


@pytest.mark.parametrize(("breaks", "is_torn"), [(True, True), (False, False)])
async def test_a_log_that_goes_before_its_end_is_known_to_be_torn(breaks, is_torn):
    class Api:
        is_gone = False

        async def stream(self, at, query):
            if self.is_gone:
                raise ApiError(404, "gone")
            yield b"2027-01-01T00:00:00.5Z loss=1\n"
            self.is_gone = True
            read.see([])
            if breaks:
                raise ApiError(503, "reset")

    trial = TrialTemplate(resource=PYTORCH_JOB)
    read = transcript.Transcript(Api(), trial, Roles(trial, "w", "PyTorchJob.kubeflow.org"), assignment({}))
    read.see([pod("master", RUNNING)])
    reading = asyncio.create_task(read.read(lambda: None, lambda: None))
    while not read.is_complete and not reading.done():
        await asyncio.sleep(0.01)
    reading.cancel()
    assert (len(read.points), read.is_torn) == (1, is_torn)


@pytest.mark.parametrize(
    ("change", "pods", "has_reported", "verdict"),
    [
        (FAILED, [pod("master", RUNNING, deleted=20), pod("worker", exited(1, 20))], True, ("Crashed", "worker")),
        (FAILED, [pod("master", exited(1, 21)), pod("worker", exited(143, 20), deleted=20)], True, ("PodDeleted", "")),
        (FAILED, [pod("master", exited(1, 20)), pod("worker", exited(143, 25), evicted=True)], True, ("Drained", "")),
        ({}, [pod("master", exited(0, 21), deleted=20)], True, ("PodDeleted", "")),
        ({}, [pod("master", RUNNING, restartCount=1, lastState=exited(1, 20))], True, ("Crashed", "master")),
        ({}, [pod("master", RUNNING, restartCount=1, lastState=exited(1, 20))], False, False),
        ({}, [pod("master", RUNNING, restartCount=4, lastState=exited(1, 20))], False, ("Crashed", "master")),
        ({}, [pod("master", RUNNING), pod("worker", RUNNING, restartCount=9, lastState=exited(1, 20))], True, False),
        ({"spec": {"runPolicy": {"suspend": True}}}, [pod("master", RUNNING)], True, ("Preempting", "")),
    ],
)
def test_the_first_fault_of_a_distributed_run_is_its_cause(change, pods, has_reported, verdict):
    found = judge().judge(PYTORCH_JOB | change, pods, has_reported)
    assert (found and (found.cause.reason, found.pod)) == verdict
