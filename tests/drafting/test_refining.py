"""A model's reply changes numbers and picks a printed metric, or changes nothing."""

import asyncio
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard.drafting.refining import amended, refined
from halvard.language.client import Endpoint
from tests.drafting.drafts import LR, draft, space, spec_of

DRAFT = draft(f"""{LR}
parser.add_argument("--batch", type=int, default=32, help="SECRET")
parser.add_argument("--dropout", type=float, default=0.1)
parser.add_argument("--optimizer", choices=["SECRET", "b"])
parser.add_argument("--api-key", default="SECRET", required=True)
parser.add_argument("--pin", type=float, default=4242)
print(f"SECRET=4242, val_loss={{x}} deviance={{y}}")
""")
PLAIN = spec_of(DRAFT)
GOOD = {
    "parameters": {
        "lr": {"min": 1e-3, "max": 0.1, "best_value": 0.02},
        "batch": {"min": 20, "max": 300, "best_value": 60},
        "dropout": {"min": 0, "max": 0.3, "best_value": 0.2},
    },
    "objective": {"metric": "deviance", "better": "lower"},
}


def asked(content, is_late=False):
    """The refined draft, and what the server was sent."""
    requests = []

    async def main():
        done = asyncio.Event()

        async def answer(request):
            requests.append(await request.text())
            if is_late:
                await done.wait()
            return web.json_response({"choices": [{"message": {"content": content}}]})

        app = web.Application()
        app.router.add_post("/v1/chat/completions", answer)
        async with TestServer(app, host="127.0.0.1") as server:
            result = await refined(DRAFT, Endpoint(str(server.make_url("/v1")), "m", None, 0.1 if is_late else 60))
            done.set()
        return result

    return asyncio.run(main()), requests


def test_a_good_reply_is_used_and_only_names_and_numbers_are_sent():
    result, (request,) = asked(json.dumps(GOOD))

    found = spec_of(result)
    assert space(found) == space(PLAIN) | {
        "lr": ((1e-3, 0.1), True, 0.02),
        "batch": ([32, 64, 128, 256], False, 64),
        "dropout": ((0, 0.3), False, 0.2),
    }
    assert (found.objectives[0].metric, result.notes) == ("deviance", [])
    assert "dropout" in request
    assert "SECRET" not in request and "4242" not in request


@pytest.mark.parametrize(("content", "is_late"), [("import os", False), (None, False), (json.dumps(GOOD), True)])
def test_a_bad_or_late_reply_leaves_the_plain_draft_with_a_note(content, is_late):
    result, _ = asked(content, is_late)

    assert spec_of(result) == PLAIN
    assert "the draft without it" in result.notes[0]


@pytest.mark.parametrize(
    ("name", "change", "why"),
    [
        ("lr", {"min": "1e-3"}, "not a number"),
        ("lr", {"min": 1}, "not below"),
        ("lr", {"min": 0}, "too far"),
        ("lr", {"min": 0.015}, "default"),
        ("dropout", {"max": 1}, "too far"),
        ("batch", {"min": 20.5}, "whole"),
        ("batch", {"max": 60}, "no double"),
    ],
)
def test_a_bad_range_is_refused_alone(name, change, why):
    result = amended(DRAFT, GOOD | {"parameters": GOOD["parameters"] | {name: GOOD["parameters"][name] | change}})

    assert space(spec_of(result)) == space(spec_of(amended(DRAFT, GOOD))) | {name: space(PLAIN)[name]}
    (note,) = result.notes
    assert name in note and why in note


def test_a_bad_prior_leaves_the_default_in_the_new_range():
    result = amended(DRAFT, GOOD | {"parameters": {"lr": {"min": 1e-3, "max": 0.1, "best_value": 0}}})

    assert space(spec_of(result))["lr"] == ((1e-3, 0.1), True, 0.01)
    assert "prior for lr is not used" in result.notes[0]


@pytest.mark.parametrize("objective", [{"metric": "made_up"}, {"metric": "val_loss", "better": "higher"}])
def test_an_invented_or_reversed_objective_is_refused(objective):
    result = amended(DRAFT, GOOD | {"objective": objective})

    assert spec_of(result).objectives == PLAIN.objectives
    assert "objective is not used" in result.notes[0]


ANY = st.sampled_from([None, True, [], {}, "deviance", "lower", "$(x)", 0, 0.01, 0.1, 0.5, 16, 32, 64.0, -1, 10**400])
RANGES = st.dictionaries(
    st.sampled_from(["lr", "batch", "dropout", "pin", "optimizer"]),
    ANY | st.fixed_dictionaries(dict.fromkeys(["min", "max", "best_value"], ANY)),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(ANY | RANGES, ANY | st.fixed_dictionaries({"metric": ANY, "better": ANY}), ANY)
def test_no_reply_changes_the_command(parameters, objective, command):
    found = spec_of(amended(DRAFT, {"parameters": parameters, "objective": objective, "command": command}))

    assert found.trial == PLAIN.trial
    assert space(found).keys() == space(PLAIN).keys()
