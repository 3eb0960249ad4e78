import shutil

import pytest

from halvard.api.study import Condition
from tests.support import browser
from tests.support.results import simulated


@pytest.fixture(scope="module")
def chromium():
    """Not for the session: Playwright's event loop would stand in the way of asynchronous tests."""
    with browser.chromium() as started:
        yield started


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """`marked` has two objectives and markup wherever it can, `plain` earns advice, and `young` has hardly begun."""
    folder = tmp_path_factory.mktemp("samples")
    trial = {"function": "train:main", "env": [{"name": "TOKEN", "value": "hunter2-secret"}]}
    marked = simulated(70, name="marked", objectives=2, markup=True, trial=trial, failures=0.1)
    marked.study.spec.search.sampler = "gp"  # which can follow preferences, but is slow to simulate
    marked.trials[0].status.output = "</script><!-- <script>window.marked=1</script> token=hunter2-secret"
    marked.trials[1].status.output = "ter2-secret was cut in two"
    quoting = {"type": "Pruning", "status": "False", "reason": "NoSteps", "message": "Last output: hunter2-secret"}
    marked.study.status.conditions.append(Condition(**quoting, last_transition_time="2027-01-01T00:00:00Z"))
    for results in (marked, simulated(60, name="plain", fidelity=False), simulated(3, name="young", failures=0)):
        browser.finished_folder(results, folder / results.study.metadata.name)
    return folder


@pytest.fixture
def folder(samples, tmp_path):
    """A copy that the test may change."""
    return shutil.copytree(samples, tmp_path / "studies")
