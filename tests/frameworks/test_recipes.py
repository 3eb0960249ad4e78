"""Each recipe under `halvard run`, with a good setting and then a hopeless one."""

import shutil
from pathlib import Path

import pytest

from tests.support.cluster import REPOSITORY
from tests.support.local import run_here

pytestmark = pytest.mark.frameworks

RECIPES = {
    "hugging-face": ("{lr: 0.02}", "{lr: 1e-5}", 9),
    "hydra": ("{optimizer.lr: 0.5}", "{optimizer.lr: 1e-4}", 27),
    "keras": ("{lr: 0.03}", "{lr: 1e-5}", 9),
    "lightgbm": ("{learning_rate: 0.2}", "{learning_rate: 1e-3}", 27),
    "lightning": ("{lr: 0.03}", "{lr: 1e-5}", 9),
    "xgboost": ("{learning_rate: 0.3}", "{learning_rate: 1e-3}", 27),
}


@pytest.mark.parametrize("name", sorted(path.name for path in (REPOSITORY / "examples/recipes").iterdir()))
def test_a_recipe_trains_a_good_setting_in_full_and_prunes_a_bad_one(name: str, tmp_path: Path) -> None:
    good, bad, steps = RECIPES[name]
    manifest = shutil.copytree(REPOSITORY / "examples/recipes" / name, tmp_path / name) / "study.yaml"
    lines = [line for line in manifest.read_text().splitlines() if not line.startswith(("  budget:", "  search:"))]
    lines += ["  budget: {trials: 2}", "  search: {sampler: random, scheduler: asha}"]
    manifest.write_text("\n".join([*lines, f"  warmStart: [{{settings: [{good}, {bad}]}}]"]))

    trained, pruned = (trial["status"] for trial in run_here(manifest, tmp_path / "study"))

    assert (trained["phase"], trained["curve"]["steps"]) == ("Succeeded", list(range(1, steps + 1)))
    assert trained["score"] < trained["curve"]["values"][0]
    assert pruned["phase"] == "Pruned"
    assert pruned["resource"] < steps
