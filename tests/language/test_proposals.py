"""What the model is told, and what is accepted from it."""

import contextlib
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard import Search
from halvard.api.validation import InvalidStudyError, parse_spec
from halvard.language import prompt
from halvard.language.client import BadReplyError, LanguageError, from_environment
from halvard.language.proposals import propose, setting_in
from tests.api.manifests import SPEC
from tests.support.searching import drive, spec

GOOD = {"lr": 0.01, "optimizer": "sgd", "momentum": 0.9, "depth": 4}
FORBIDDEN = [{"when": {"optimizer": ["sgd"]}, "above": {"lr": 0.5}}]


def search():
    return Search(spec(SPEC["parameters"], "llm", forbidden=FORBIDDEN))


def told(search):
    return prompt.messages(search)[-1]["content"]


def test_what_is_inactive_or_unknown_is_dropped_and_steps_are_kept_to():
    reply = GOOD | {"optimizer": "adam", "momentum": "none", "lr": 1, "depth": 4.0, "why": "it is good"}
    assert json.dumps(setting_in(json.dumps(reply), search())) == '{"lr": 1.0, "optimizer": "adam", "depth": 4}'
    assert setting_in(json.dumps(GOOD | {"depth": 5}), search())["depth"] in (4, 6)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        *(({"lr": value}, "lr a value") for value in (2, 0, "0.1", True, None, [0.1], 10**400)),
        *(({"optimizer": value}, "optimizer a value") for value in ("SGD", "$(exit 1)", 0, {})),
        ({"depth": 4.5}, "depth a value"),
        ({"momentum": ...}, "momentum no value"),
        ({"lr": 0.9}, "forbidden"),
    ],
)
def test_an_invented_value_is_refused(change, words):
    reply = {name: value for name, value in (GOOD | change).items() if value is not ...}
    with pytest.raises(BadReplyError, match=words):
        setting_in(json.dumps(reply), search())


def test_a_copy_of_a_rounded_result_is_a_repeat():
    subject = search()
    job = subject.ask()
    copy = told(subject).split("Tried so far:\n")[1]
    assert json.dumps(job.params) not in copy
    for reply in (copy, json.dumps(job.params)):
        with pytest.raises(BadReplyError, match="tried already"):
            setting_in(reply, subject)


ANYTHING = st.one_of(st.floats(), st.floats(0, 1), st.integers(0, 9), st.booleans(), st.sampled_from(["adam", "sgd"]))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.dictionaries(st.sampled_from([*GOOD]), ANYTHING, max_size=2))
def test_whatever_is_accepted_lies_in_the_space(change):
    subject = search()
    with contextlib.suppress(BadReplyError):
        params = setting_in(json.dumps(GOOD | change), subject)
        assert not any(each.objection(params[each.name]) for each in subject.spec.parameters if each.name in params)
        assert ("momentum" in params) == (params["optimizer"] == "sgd")
        assert not (params["optimizer"] == "sgd" and params["lr"] > 0.5)


def test_a_long_study_is_told_as_its_best_and_latest_and_only_their_tracked_metrics():
    subject = Search(spec(budget={"trials": 200}))
    drive(subject, lambda job, step: {"loss": job.params["x"], "salary": 1})
    text = told(subject)
    assert prompt.SHOWN < text.count(" -> ") <= 2 * prompt.SHOWN
    assert f"loss {subject.best.score:.5g}" in text
    assert "salary" not in text


def test_long_values_cannot_swell_the_question():
    words = {"name": "words", "type": "categorical", "values": [letter * 4000 for letter in "ab"]}
    subject = Search(spec([words, *spec()["parameters"]]))
    drive(subject)
    assert 0 < told(subject).count(" -> ") <= 4
    with pytest.raises(LanguageError, match="at most 16,000"):
        prompt.problem(parse_spec(spec([words | {"values": [letter * 4000 for letter in "abcde"]}])))


def test_settings_for_the_model_need_its_sampler():
    with pytest.raises(InvalidStudyError, match="llm: is only for sampler llm"):
        parse_spec(spec(llm={"model": "small"}))


@pytest.mark.parametrize("field", ["url", "key"])
def test_a_study_cannot_name_an_address_or_a_key(field):
    with pytest.raises(InvalidStudyError, match=f"llm.{field}"):
        parse_spec(spec(sampler="llm", llm={field: "mine"}))


async def test_a_search_of_ones_own_takes_a_proposal(model):
    subject, model.replies = search(), [json.dumps(GOOD)]
    advice = await propose(from_environment(), subject)
    assert subject.ask(replace(subject.homework()(), advice=advice, origin="llm")).params == GOOD
