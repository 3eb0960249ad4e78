"""The client, against a server that misbehaves."""

import contextlib
import json
import socket
import traceback
from dataclasses import replace

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard.language import client
from halvard.language.client import BadReplyError, Endpoint, LanguageError, LateError, ask, from_environment, json_in
from tests.support.language import KEY, SILENCE

HELLO = [{"role": "user", "content": "Hello"}]


def test_it_is_off_unless_an_address_is_set(monkeypatch):
    monkeypatch.setenv(client.KEY, KEY)
    assert from_environment("small") is None


@pytest.mark.parametrize(
    ("url", "name", "key", "named"),
    [
        ("localhost:8080", "m", None, client.URL),
        ("file:///v1", "m", None, client.URL),
        ("http://localhost:port", "m", None, client.URL),
        (f"http://me:{KEY}@localhost", "m", None, client.URL),
        ("http://localhost", "", None, client.MODEL),
        ("http://localhost", "m", f"{KEY}\nX: y", client.KEY),
    ],
)
def test_a_bad_setting_is_named_but_not_quoted(url, name, key, named):
    with pytest.raises(LanguageError, match=named) as caught:
        Endpoint(url, name, key)
    assert KEY not in str(caught.value)


async def test_the_key_goes_in_the_header_and_nowhere_else(model):
    model.replies = [f"Your key is {KEY}"]
    assert await ask(from_environment(), HELLO, {"type": "object"}) == "Your key is ***"
    assert model.keys == [f"Bearer {KEY}"]
    assert model.requests[0]["response_format"]["json_schema"]["schema"] == {"type": "object"}
    assert KEY not in repr(from_environment()) + json.dumps(model.requests)


async def test_a_server_that_takes_no_schema_is_asked_without(model):
    model.replies = [web.Response(status=400), "{}"]
    assert await ask(from_environment(), HELLO, {"type": "object"}, seed=1) == "{}"
    assert model.requests[1] == {"model": "small", "messages": HELLO}


@pytest.mark.parametrize(
    ("response", "words"),
    [
        ({"status": 401, "text": f"{KEY} is wrong", "reason": KEY}, f"401; check {client.KEY}"),
        ({"status": 307, "headers": {"Location": "/v1/chat/completions"}}, "redirects are not followed"),
        ({"status": 500}, "500"),
        ({"text": f"<html>{KEY}"}, "not a chat completion"),
        ({"text": '{"choices": []}'}, "not a chat completion"),
        ({"text": "[" * 100_000}, "not a chat completion"),
        ({"text": '{"choices": [{"message": {"content": null}}]}'}, "no text"),
        ({"text": " " * (client.MAX_BYTES + 1)}, "more than 1 MiB"),
    ],
)
async def test_a_bad_answer_is_an_error_without_the_key(model, response, words):
    model.replies = [web.Response(**response), "{}"]
    with pytest.raises(LanguageError, match=words) as caught:
        await ask(from_environment(), HELLO)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert len(model.requests) == 1


async def test_silence_is_late(model):
    model.replies = [SILENCE]
    with pytest.raises(LateError, match=r"within 0\.05 s"):
        await ask(replace(from_environment(), seconds=0.05), HELLO)


async def test_a_closed_port_is_an_error():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(LanguageError, match="cannot be reached"):
            await ask(Endpoint(f"http://127.0.0.1:{deaf.getsockname()[1]}", "m"), HELLO)


@pytest.mark.parametrize("text", ['Try {this}:\n```json\n{"x": 1}\n```', '<think>{"x": 0}</think>{"x": 1} {"x": 2}'])
def test_an_object_is_found_among_prose(text):
    assert json_in(text) == {"x": 1}


@pytest.mark.parametrize("text", ["", "[1]", '{"x": NaN}', '{"x": 1e999}', '{"x": 1', '{"x":' * 50_000], ids=len)
def test_what_is_no_finite_object_is_refused(text):
    with pytest.raises(BadReplyError):
        json_in(text)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'{}[]":,1e-x ', '"a"', '{"a":', "NaN", "</think>"])).map("".join))
def test_any_text_gives_an_object_or_a_refusal(text):
    with contextlib.suppress(BadReplyError):
        assert json.dumps(json_in(text), allow_nan=False).startswith("{")
