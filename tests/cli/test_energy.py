"""A real local study that is judged on its energy."""

import sys

import pytest

from tests.cli.project import FOLDER

PROGRAM = """
import sys, time
def train(x, report):
    for epoch in range(1, 4):
        end = time.process_time() + 0.02 * x
        while time.process_time() < end:
            pass
        report(epoch, 1 / x + 1 / epoch)
def main(trial):
    train(trial.params["x"], lambda epoch, loss: trial.report(step=epoch, loss=loss))
if __name__ == "__main__":
    train(int(sys.argv[1]), lambda epoch, loss: print(f"epoch={epoch} loss={loss}"))
"""


@pytest.mark.parametrize("trial", [{"function": "train:main"}, {"command": [sys.executable, "-S", "train.py", "$(x)"]}])
def test_energy_is_supplied_stored_and_shown(project, trial):
    project.program(PROGRAM)
    project.study(
        trial=trial,
        parameters=[{"name": "x", "type": "int", "min": 1, "max": 4}],
        objectives=[{"metric": "training_joules", "direction": "minimize"}],
        constraints=[{"metric": "loss", "max": 0.9}],
        fidelity={"name": "epoch", "max": 3},
        search={"sampler": "grid", "scheduler": "asha"},
        budget={"joules": 1e6},
    )
    project.run()
    statuses, status = [each["status"] for each in project.read("trials")], project.read("status")["status"]
    assert len(statuses) == 4 and all(each["joules"] > 0 and each["energySource"] for each in statuses)
    assert all(each["rungs"][0]["metrics"]["training_joules"] > 0 for each in statuses)
    assert all(each["score"] == pytest.approx(each["joules"], abs=1e-5) for each in statuses if "score" in each)
    assert status["energy"]["joules"] == pytest.approx(sum(each["joules"] for each in statuses), abs=0.01)
    assert "g of CO2 (" in project.halvard("status", FOLDER).stdout
