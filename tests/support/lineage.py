"""Programs that show what state each of their runs was given, and the checks on it."""

import json
from pathlib import Path

from tests.support.studies import Manifest

# The model is the list of the rates that have trained it.
FUNCTION = """
import json

def main(trial):
    rates = json.loads((trial.restored / "model").read_text()) if trial.restored else []
    for step in range(trial.start + 1, trial.resource + 1):
        rates.append(trial.params["x"])
        with trial.checkpoint(step) as folder:
            (folder / "model").write_text(json.dumps(rates))
        (trial.directory / "model").write_text(json.dumps(rates))
        trial.report(step=step, loss=sum(rates) + 100 * rates[-1])
"""

COMMAND = """
import json, pathlib, sys

rate, until, model = float(sys.argv[1]), int(sys.argv[2]), pathlib.Path(sys.argv[3], "model")
rates = json.loads(model.read_text()) if model.exists() else []
while len(rates) < until:
    rates.append(rate)
    model.write_text(json.dumps(rates))
    print(f"epoch={len(rates)} loss={sum(rates) + 100 * rate}")
"""

POPULATION = {
    "fidelity": {"name": "epoch", "min": 2, "max": 8},
    "search": {"sampler": "random", "scheduler": "pbt", "population": 4},
    "budget": {"fullTrainings": 4},
    "parallelism": 2,
}

ON_A_FOLD = """
def main(trial):
    assert not trial.restored and not any(trial.directory.iterdir())
    with trial.checkpoint(1) as folder:
        (folder / "model").touch()
    print("on fold", trial.params["fold"])
    return trial.params["x"] + trial.params["fold"]
"""

FOLDS = {"instances": {"name": "fold", "values": [30, 10, 20]}, "budget": {"trials": 8}, "parallelism": 2}


def check_population(trials: list[Manifest], best: Manifest, directories: Path) -> None:
    """Each child has its donor's weights as they were at its birth, and has trained on with a rate of its own."""
    models = [json.loads((directories / str(number) / "model").read_text()) for number in range(len(trials))]
    assert sorted(trial["status"]["phase"] for trial in trials) == ["Pruned"] * 3 + ["Succeeded"] * 4
    for trial, model in zip(trials[4:], models[4:], strict=True):
        donor, step = trial["spec"]["parent"]["trial"], trial["spec"]["parent"]["step"]
        rate = trial["spec"]["params"]["x"]
        assert rate != trials[donor]["spec"]["params"]["x"]
        assert model == models[donor][:step] + [rate] * (trial["status"]["resource"] - step)
    held = [[stage for stage in best["schedule"] if stage["step"] <= step][-1] for step in range(8)]
    assert [stage["params"]["x"] for stage in held] == models[best["trial"]]


def check_folds(trials: list[Manifest], best: Manifest) -> None:
    assert {trial["status"]["phase"] for trial in trials} == {"Succeeded", "Pruned"}
    for trial in trials:
        x, status = trial["spec"]["params"]["x"], trial["status"]
        assert trial["spec"]["params"] == {"x": x} and status["attempt"] == 1
        assert status["instances"] == [{"loss": x + fold} for fold in (30, 10, 20)[: status["resource"]]]
    assert best["params"]["x"] == min(trial["spec"]["params"]["x"] for trial in trials)
    assert abs(best["score"] - best["params"]["x"] - 20) < 1e-9
