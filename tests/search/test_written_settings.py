import pytest

from halvard import Search
from halvard.api.validation import InvalidStudyError, parse_spec
from halvard.control import past
from halvard.control.ports import NoSourceError

WRITTEN = {"settings": [{"x": 0.25, "gone": 1}, {"x": 7}]}


def spec(*sources):
    return {
        "objectives": [{"metric": "loss", "direction": "minimize"}],
        "parameters": [{"name": "x", "type": "float", "min": 0, "max": 1}],
        "budget": {"trials": 10},
        "parallelism": 3,
        "warmStart": list(sources),
    }


def first(search, count):
    return [search.ask().params["x"] for _ in range(count)]


def test_written_settings_are_tried_first_with_nothing_passed():
    assert first(Search(spec(WRITTEN)), 2) == [0.25, 1]


@pytest.mark.parametrize("given", [[[{"x": 0.5}]], [[{"x": 0.5}], WRITTEN["settings"]]])
def test_they_take_turns_with_what_is_passed(given):
    assert first(Search(spec({"study": "earlier"}, WRITTEN), past=given), 3) == [0.5, 0.25, 1]


def test_they_do_not_excuse_a_study_that_was_not_passed():
    with pytest.raises(InvalidStudyError, match="past="):
        Search(spec({"study": "earlier"}, WRITTEN))


async def test_the_loop_needs_no_archive_for_them_and_refuses_unrelated_ones():
    parsed = parse_spec(spec(WRITTEN, {"settings": [{"y": 1}, {"x": "text"}]}))
    related, unrelated = parsed.warm_start
    assert await past.settings(parsed, related, None, begun=False) == WRITTEN["settings"]
    with pytest.raises(NoSourceError, match=r"shares no parameter .* it has y, x\."):
        await past.settings(parsed, unrelated, None, begun=False)
    assert await past.settings(parsed, unrelated, None, begun=True) == []
