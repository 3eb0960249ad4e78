"""Whom the server answers, and what it makes of bad requests."""

import asyncio
import re
import socket
import threading

import pytest
from aiohttp.test_utils import TestClient, TestServer

from halvard.dashboard import assets, content, insights, server
from halvard.dashboard.catalog import Catalog
from halvard.local.folder import StudyFolder
from halvard.studies import StudyError, list_studies, open_study

STATE = "/secret/api/state?study=young"
SUSPEND = {"study": "young", "patch": [{"op": "add", "path": "/spec/suspend", "value": True}]}


@pytest.fixture
async def client(folder):
    async with TestClient(TestServer(server.application(Catalog(lambda: list_studies(folder)), "secret"))) as client:
        yield client


async def test_nothing_is_served_without_the_token_or_to_another_site(client):
    for path in ("/", "/api/state?study=young", "/secre/", "/secrets/main.js", "/é/", "/%ff/api/studies"):
        assert (await client.get(path)).status == 403, path
    for headers in ({"Host": "example.test"}, {"Host": "localhost.example.test"}, {"Origin": "http://127.0.0.1:1"}):
        assert (await client.get(STATE, headers=headers)).status == 403, headers
    reply = await client.get(STATE, headers={"Host": "localhost:9000"})  # as through a tunnel
    assert (await reply.json())["name"] == "young"
    assert not any(name.startswith(("Access-Control", "Set-Cookie")) for name in reply.headers)
    policy = reply.headers["Content-Security-Policy"]
    assert all(rule in policy for rule in ("default-src 'none';", "script-src 'self';", "frame-ancestors 'none'"))


async def test_only_the_page_itself_can_edit_and_only_to_steer(client, folder):
    async def post(**request):
        return (await client.post("/secret/api/apply", **request)).status

    before = open_study(folder / "young").study().spec
    assert await post(json=SUSPEND, headers={"Origin": "null"}) == 403
    assert await post(json=SUSPEND, headers={"Content-Type": "text/plain"}) == 415
    assert await post(json=SUSPEND | {"padding": "x" * server.MOST_BODY_BYTES}) == 413
    assert await post(json=SUSPEND | {"patch": [{"op": "add", "path": "/spec/trial/function", "value": "a:b"}]}) == 400
    for body in (b"{", b"[]", b"\xff", b'{"study": "young", "patch": [1]}'):
        assert await post(data=body, headers={"Content-Type": "application/json"}) == 400
    assert open_study(folder / "young").study().spec == before
    assert await post(json=SUSPEND) == 200
    assert open_study(folder / "young").study().spec.suspend


async def test_a_bad_request_is_explained(client):
    for request, words in {
        "state?study=../studies/young": "no study",
        "trial?study=young&trial=99": "no trial 99",
        "log?study=young&trial=-1": "no trial -1",
        "figure?study=young&name=pie": "name must be one of",
        "figure?study=young&theme=blue": "theme must be one of",
        "explanations?study=young&metric=luck": "metric must be one of loss",
        "spec?study=young": "no part spec",
    }.items():
        reply = await client.get(f"/secret/api/{request}")
        assert (reply.status, reply.content_type) == (400, "text/plain") and words in await reply.text()
    assert (await client.get("/secret/..%2fserver.py")).status == 404


async def test_a_damaged_study_does_not_hide_the_others(client, folder):
    StudyFolder(folder / "plain").study_file.write_text("{")
    marked, plain, _ = await (await client.get("/secret/api/studies")).json()
    assert "damaged" in plain["problem"] and marked["best"]


async def test_an_explanation_is_made_once_and_holds_nothing_up(client, monkeypatch):
    started, go_on, calls, explain = threading.Event(), threading.Event(), [], insights.explanation

    def slowly(*arguments):
        calls.append(started.set())
        go_on.wait()
        return explain(*arguments)

    monkeypatch.setattr(insights, "explanation", slowly)
    paths = [f"/secret/api/explanations?study=young&theme={theme}" for theme in insights.THEMES]
    waiting = asyncio.gather(*map(client.get, paths))
    await asyncio.to_thread(started.wait)
    assert (await client.get("/secret/api/figure?study=young")).status == 200
    go_on.set()
    assert [reply.status for reply in await waiting] == [200, 200] and len(calls) == 1


def test_a_long_log_is_cut_to_its_end(folder):
    directory = StudyFolder(folder / "young").trial_directory(0)
    directory.mkdir(parents=True)
    (directory / "output.log").write_bytes(b"first\n" + b"x" * 300_000 + b"\n\xff last")
    source = open_study(folder / "young")
    log = content.log(source, source.trial(0))
    assert log["cut"] and log["text"].endswith("x\n\ufffd last") and len(log["text"]) == content.LOG_BYTES


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(StudyError, match="another --port"):
        server.serve(Catalog(dict), taken.getsockname()[1], print)


def test_no_script_parses_text_as_markup():
    for name, path in assets.modules().items():
        assert not re.search(r"(inner|outer|Adjacent)HTML|document\.write|DOMParser", path.read_text()), name
