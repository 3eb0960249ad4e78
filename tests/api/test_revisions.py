"""Which edits start a revision, and which trials still fit."""

import random

import pytest

from halvard import Search
from halvard.api import revisions
from halvard.api.edits import is_live
from halvard.api.fit import fit_test
from halvard.api.template import TrialTemplate
from halvard.api.trial import Trial
from halvard.api.validation import parse_spec
from tests.api.cases.edits import EDITS, Edit
from tests.api.manifests import Changes, study
from tests.support.searching import drive, spec, stored


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_only_a_new_program_starts_a_revision(edit: Edit) -> None:
    old, new = parse_spec(edit.original()["spec"]), parse_spec(edit.edited()["spec"])
    tried = {"number": 0, "params": {p.name: 1 for p in old.parameters}, "program": revisions.digest(old)}
    trial = Trial.model_validate({"metadata": {"name": "t"}, "spec": tried})
    assert revisions.Revision.of(new, [trial]).number == 1 + (edit.effect == "revision")
    assert is_live(old, new) == (edit.effect == "live" and not edit.fixed)


def test_an_upgrade_starts_no_revision() -> None:
    class Later(TrialTemplate):
        shell: str = "none"

    now = parse_spec(study({})["spec"])
    later = now.model_copy(update={"trial": Later.model_validate(now.trial.dump() | {"shell": "none"})})
    assert revisions.digest(later) == revisions.digest(now) == "eb74bd8e42ef7351"
    later.trial.shell = "bash"
    assert revisions.digest(later) != revisions.digest(now)


SGD = {"lr": 0.1, "optimizer": "sgd", "momentum": 0.5, "depth": 4}
FITS = {
    "at-a-bound": ({"parameters.0.max": 0.1}, True),
    "beyond-a-bound": ({"parameters.0.max": 0.09}, False),
    "other-scale": ({"parameters.0.log": None}, True),
    "on-the-new-step": ({"parameters.3.step": 1}, True),
    "off-the-new-step": ({"parameters.3.step": 3}, False),
    "now-whole": ({"parameters.2.type": "int", "parameters.2.max": 1}, False),
    "now-listed": ({"parameters.3": {"name": "depth", "type": "ordinal", "values": [4.0, 5]}}, True),
    "listed-as-text": ({"parameters.3": {"name": "depth", "type": "ordinal", "values": ["4"]}}, False),
    "now-inactive": ({"parameters.2.when.optimizer": ["adam"]}, False),
    "forbidden": ({"forbidden": [{"above": {"lr": 0.05}}]}, False),
    "beyond-a-constraint": ({"constraints": [{"metric": "loss", "max": 0}]}, True),
    "never-measured": ({"constraints": [{"metric": "size", "max": 1}]}, False),
}


@pytest.mark.parametrize(("changes", "fits"), FITS.values(), ids=FITS)
def test_what_fits(changes: Changes, fits: bool) -> None:
    status = {"phase": "Succeeded", "metrics": {"loss": 1}}
    trial = Trial.model_validate({"metadata": {"name": "t"}, "spec": {"number": 0, "params": SGD}, "status": status})
    assert fit_test(parse_spec(study(changes)["spec"]))(trial) == fits


def test_whatever_is_sampled_fits() -> None:
    rng = random.Random(0)
    for _ in range(200):
        low, width = rng.uniform(-1, 1) * 10 ** rng.randint(-9, 12), rng.random() * 10 ** rng.randint(-3, 12)
        x = {"name": "x", "type": "float", "min": low, "max": low + width, "step": width / rng.uniform(1, 1e4)}
        drive(search := Search(spec([x], budget={"trials": 5})))
        assert all(map(fit_test(search.spec), stored(search))), x
