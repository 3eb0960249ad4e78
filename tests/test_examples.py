"""The examples, unchanged, under `halvard run`."""

from pathlib import Path

from tests.support.cluster import REPOSITORY
from tests.support.local import run_here
from tests.support.studies import phases

EXAMPLES = REPOSITORY / "examples"


def test_every_example_is_in_a_test() -> None:
    """Those that need a framework, a cluster or PyTorch's trainers are with the tests of these."""
    tests = "".join(path.read_text() for path in (REPOSITORY / "tests").rglob("*.py"))
    names = {path.name for path in EXAMPLES.iterdir() if path.is_dir() and not path.name.startswith(".")}
    assert {name for name in names if f'"examples/{name}' not in tests and f'EXAMPLES / "{name}/' not in tests} == set()


def test_digits_prunes_and_finds_a_good_model(tmp_path: Path) -> None:
    trials = run_here(EXAMPLES / "digits/study.yaml", tmp_path / "study")

    assert set(phases(trials)) == {"Succeeded", "Pruned"}
    assert max(trial["status"].get("score", 0) for trial in trials) >= 0.97


def test_a_script_that_knows_nothing_of_halvard_is_tuned(tmp_path: Path) -> None:
    assert "halvard" not in (EXAMPLES / "pytorch/train.py").read_text().lower()

    trials = run_here(EXAMPLES / "pytorch/study.yaml", tmp_path / "study")

    assert set(phases(trials)) == {"Succeeded", "Pruned"}
    finished = [trial["status"] for trial in trials if trial["status"]["phase"] == "Succeeded"]
    assert {status["resource"] for status in finished} == {18}
    assert max(status["metrics"]["val_accuracy"] for status in finished) >= 0.97


def test_a_population_learns_to_balance_the_pole(tmp_path: Path) -> None:
    trials = run_here(EXAMPLES / "cartpole/study.yaml", tmp_path / "study")

    assert max(trial["status"]["curve"]["values"][0] for trial in trials[:8]) < 40
    children = [trial["status"] for trial in trials if "parent" in trial["spec"]]
    assert max(status.get("score", 0) for status in children) >= 190
