"""Sources under a real worker and a real relay, and what needs no real Prometheus."""

import json
import socket
import subprocess
from dataclasses import asdict

import pytest

from halvard_trial.output import OutputReader
from halvard_trial.sources import promql
from halvard_trial.sources.base import Unreadable
from tests.worker.harness import MODULE, Reading, assignment, serving, settled

FILE = {"file": "$(trial.directory)/log"}
OPEN = "log = open(sys.argv[1] + '/log', 'w', buffering=1)\n"


def server(port, **more):
    settings = {"url": f"http://127.0.0.1:{port}", "queries": {"loss": "loss"}, "interval": "10ms", "wait": "10ms"}
    return {"prometheus": settings | more}


def test_the_output_is_logged_but_not_read_and_the_failure_says_where_it_looked(worker):
    points, result = worker.script("print('loss=1')", source=FILE).finish()
    assert (points, result.outcome) == ([], "finished")
    assert result.output.splitlines() == [
        "loss=1",
        f"halvard: warning: found no loss in the file {worker.job.directory}/log, which does not exist",
    ]


def test_a_program_that_goes_past_its_resource_is_ended_there(worker):
    program = OPEN + "log.write('epoch=1 loss=3\\nepoch=2 loss=2\\nepoch=3 loss=1\\n'); time.sleep(600)"
    worker.script(program, "$(trial.directory)", source=FILE, fidelity="epoch", resource=2, pauses=True)
    points, result = worker.finish()
    assert (settled(points), result.outcome) == ([(1, 3), (2, 2)], "finished")


def test_two_trials_cannot_share_a_place_at_once(worker, new_worker, tmp_path):
    source, other = {"file": str(tmp_path / "log")}, new_worker()
    worker.script(OPEN + "log.write('loss=1\\n'); time.sleep(600)", str(tmp_path), source=source).poll()
    _, result = other.script("", source=source).finish()
    assert result.reason == "UnreadableMetrics"
    assert "$(trial.directory)" in result.message
    worker.stop().finish()
    points, result = other.script("", source=source).finish()
    assert (points, result.outcome) == ([], "finished")


def test_a_page_that_was_there_before_the_program_is_not_its_own(worker):
    with serving(lambda _: (200, "loss 1\n", {})) as port:
        _, result = worker.script("", source={"endpoint": {"port": port, "path": "/", "interval": "1s"}}).finish()
    assert "before the trial has started" in result.message


@pytest.mark.parametrize(("status", "words"), [(307, "redirects"), (401, "tokenEnv"), (200, "not answer as")])
def test_a_server_that_will_not_answer_ends_the_trial_and_no_one_else_sees_the_token(worker, status, words):
    def answer(request):
        requests.append((request.path.partition("?")[0], request.headers["Authorization"]))
        return status, "<html>", {"Location": "/elsewhere"}

    requests = []
    with serving(answer) as port:
        worker.script("time.sleep(600)", source=server(port, tokenEnv="TOKEN"), env={"TOKEN": "hush\n"})
        _, result = worker.finish()
    assert (result.reason, requests) == ("UnreadableMetrics", [("/api/v1/query", "Bearer hush")])
    assert words in result.message


def test_the_wait_for_a_server_is_bounded_and_can_be_stopped(worker):
    with serving(lambda _: (503, "", {})) as port:
        _, result = worker.script("", source=server(port)).finish()
        assert "did not answer within 10ms" in result.message
        assert worker.script("", source=server(port, wait="1h")).stop().finish()[1].outcome == "stopped"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tokenEnv": "UNSET"}, "tokenEnv: UNSET must hold"),
        ({"queries": {"accuracy": "a"}}, "none for loss"),
        ({"url": "https://127.0.0.1:1", "caFile": "absent.pem"}, "caFile: cannot load"),
        ({"queries": {"loss": "loss * $(x)"}}, "double quotes"),
    ],
)
def test_a_bad_setting_is_named_before_the_program_starts(changes, words):
    with pytest.raises(Unreadable, match=words):
        Reading(source=server(1, **changes), params={"x": "1 or secret"})


@pytest.mark.parametrize(
    ("query", "selectors"),
    [
        ('loss{pod="a}b", c=~"sum(d)"}', ['loss{pod="a}b", c=~"sum(d)"}']),
        (
            "sum by (pod, job) (rate(job:errors[5m] offset 1h)) / on(pod) group_left total > bool 1e3",
            ["job:errors", "total"],
        ),
        ('label_replace({job="a"}, "b", "c", "d", "e") or order', ['{job="a"}', "order"]),
        ("max(bytes) without (a) + vector(Inf)", ["bytes"]),
    ],
)
def test_the_series_that_a_query_reads_are_found(query, selectors):
    assert promql.selectors(query) == selectors


def test_a_relay_prints_what_the_reader_needs_and_reads_once_more_on_sigterm(tmp_path):
    job = assignment(source=FILE | {"patterns": [r"(loss) (\S+)"]}, directory=str(tmp_path))
    reader = OutputReader(job)
    with subprocess.Popen([*MODULE, "--relay", json.dumps(asdict(job))], stdout=subprocess.PIPE) as relay:
        (tmp_path / "log").write_text("loss 2\nloss 1", encoding="utf-16")  # before it has had time to look
        points = reader.feed(relay.stdout.readline())
        relay.terminate()
        points += reader.feed(relay.stdout.read()) + reader.finish()
    assert (settled(points), relay.returncode) == ([(None, 2), (None, 1)], 0)


def test_a_relay_that_cannot_read_says_so_and_stays_until_the_end():
    job = assignment(source=server(1, queries={"loss": "$(HOSTNAME)"}, tokenEnv="UNSET"))
    reader = OutputReader(job)
    with subprocess.Popen([*MODULE, "--relay", json.dumps(asdict(job))], stdout=subprocess.PIPE) as relay:
        assert reader.feed(relay.stdout.readline()) == []
        relay.terminate()
    assert ("UNSET must hold" in reader.failure, relay.returncode) == (True, 0)


def test_the_host_name_is_known_where_no_variable_holds_it():
    assert Reading(source={"file": "/$(HOSTNAME).log"}).source.path.name == f"{socket.gethostname()}.log"


def test_an_ambiguous_last_line_with_no_line_break_fails_the_trial(worker):
    _, result = worker.script("""print('{"eval": {"loss": 1}, "train": {"loss": 2}}', end="")""").finish()
    assert result.reason == "UnreadableMetrics"
    assert "eval.loss and train.loss" in result.message
