import asyncio
import http.client
import json
import time
from contextlib import closing

import pytest

from halvard.control.client import TERM, WorkerClient
from halvard.control.ports import WorkerLostError
from halvard_trial.protocol import TERM_HEADER, Point, Update
from halvard_trial.worker.run import DELIVERED_POINTS_KEPT, POINTS_PER_REPLY, Run
from halvard_trial.worker.server import MAX_BODY
from tests.worker.harness import TOKEN, assignment


def test_a_new_worker_has_nothing_to_say(new_worker):
    worker = new_worker()
    assert worker.poll(wait=300) == Update(None)
    assert worker.request("GET", "/metrics", token=None)[0] == 200


@pytest.mark.parametrize("token", [None, "wrong", "é"])
@pytest.mark.parametrize(("method", "path"), [("GET", "/metrics?after=0"), ("POST", "/run"), ("POST", "/stop?run=a")])
def test_only_the_token_commands_it(worker, token, method, path):
    assert worker.request(method, path, b"{}" if path == "/run" else None, token=token)[0] == 401


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/metrics?after=x", None, 400),
        ("GET", "/metrics?after=0&wait=nan", None, 400),
        ("GET", "/other", None, 404),
        ("POST", "/run", "{", 400),
        ("POST", "/run", "[]", 400),
        ("POST", "/run", json.dumps(vars(assignment())), 400),
    ],
)
def test_bad_requests(worker, method, path, body, status):
    assert worker.request(method, path, body)[0] == status


def test_a_huge_body_is_refused_unread(worker):
    assert worker.request("POST", "/run", headers={"Content-Length": str(MAX_BODY + 1)})[0] == 413


def test_one_run_at_a_time_and_requests_can_be_repeated(worker):
    worker.start(command=["sh", "-c", "echo loss=1; sleep 600"]).poll()
    assert worker.post(worker.job) == 204
    assert worker.post(assignment(run="other", command=["true"])) == 409
    assert worker.request("POST", "/stop?run=other")[0] == 204
    assert worker.poll(after=1, wait=0.05).result is None
    ended = worker.stop().finish()
    assert worker.post(worker.job) == 204
    assert worker.finish() == ended


def test_prometheus_gets_the_latest_values(worker):
    worker.start(command=["printf", r"epoch=1 loss=1 lr=2\nepoch=2 loss=0.5"], fidelity="epoch", number=7).finish()
    page = worker.request("GET", "/metrics", token=None)[1]
    assert [line for line in page.splitlines() if not line.startswith("#")] == [
        'halvard_trial_metric{metric="loss",study="demo",trial="7"} 0.5',
        'halvard_trial_metric{metric="lr",study="demo",trial="7"} 2.0',
        'halvard_trial_step{study="demo",trial="7"} 2.0',
    ]


def test_the_result_comes_after_every_point(worker):
    points, _ = worker.function("for n in range(2500): trial.report(step=n, loss=n)").finish()
    assert [point.step for point in points] == list(range(2500))
    again = worker.poll()
    assert (len(again.points), again.result) == (POINTS_PER_REPLY, None)


def test_only_delivered_points_are_forgotten_and_never_a_rungs():
    def remembered():
        sequences = [0]
        while points := run.update(sequences[-1], 0).points:
            sequences += [point.sequence for point in points]
        return sequences[1:]

    total = DELIVERED_POINTS_KEPT + 100
    run = Run(assignment(rungs=[3, 9]))
    run.add([Point(sequence, sequence * 2, {"loss": 1}) for sequence in range(1, total + 1)])
    assert len(remembered()) == total
    run.acknowledge(total - 10)
    assert remembered() == [2, 5, *range(91, total + 1)]


def test_a_deposed_leader_cannot_command_it(new_worker):
    def as_leader(term, method, path, body=None):
        return worker.request(method, path, body, headers={TERM_HEADER: str(term)})[0]

    worker = new_worker()
    job = json.dumps(vars(assignment(command=["sleep", "600"], directory=str(worker.folder / "trial")))).encode()
    with closing(http.client.HTTPConnection("127.0.0.1", worker.port)) as frozen:
        headers = {"Authorization": f"Bearer {TOKEN}", TERM_HEADER: "9", "Content-Length": str(len(job))}
        frozen.request("POST", "/run", headers=headers)  # it froze between the headers and the body
        assert as_leader(10, "GET", "/metrics?after=0") == 200
        frozen.send(job)
        assert frozen.getresponse().status == 412
    assert worker.poll(wait=0).run is None

    assert as_leader(10, "POST", "/run", job) == 204
    assert as_leader(9, "POST", "/stop?run=run") == as_leader(9, "GET", "/metrics?after=1") == 412
    assert worker.poll(wait=0.2).result is None


async def test_a_client_sends_the_term_that_it_was_made_in(new_worker):
    url, clients = f"http://127.0.0.1:{new_worker().port}", []
    for term in (1, 2):
        TERM.set(term)
        clients.append(WorkerClient("worker", url, TOKEN))
        await clients[-1].poll(0, 0)
    with pytest.raises(WorkerLostError, match="412"):
        await clients[0].poll(0, 0)
    for client in clients:
        await client.close()


async def test_a_frozen_client_does_not_take_its_own_silence_for_the_workers(new_worker, monkeypatch):
    monkeypatch.setattr("halvard.control.client.PATIENCE", 3)
    monkeypatch.setattr("halvard.control.client.ANSWER_TIME", 1)
    client = WorkerClient("worker", f"http://127.0.0.1:{new_worker().port}", TOKEN)
    poll = asyncio.create_task(client.poll(0, 0))
    for _ in range(2):  # until its request has begun
        await asyncio.sleep(0)
    time.sleep(3.1)
    assert await poll == Update(None)
    await client.close()
