"""A population and a race on a real cluster."""

from tests.support import lineage
from tests.support.cluster import eventually
from tests.support.studies import finish, function, study

STORAGE = {"claimName": "storage"}


def test_checkpoints_pass_from_pod_to_pod_across_a_restart(cluster, namespace, operator, python_image, storage):
    # Children wait for the file `go`, so that the restart comes in the middle of a generation.
    gate = """
import pathlib, time

def main(trial, train=main):
    while trial.number >= 4 and not pathlib.Path("/halvard/storage/go").exists():
        time.sleep(0.05)
    train(trial)
"""
    trial = function(cluster, namespace, python_image, lineage.FUNCTION + gate)
    cluster.apply(study("s", trial, storage=STORAGE, **lineage.POPULATION), namespace)
    eventually(lambda: len(cluster.items("trials", namespace)) > 4)
    operator.restart()
    (storage / "go").touch()

    trials = finish(cluster, namespace, "s")
    best = cluster.get("study", "s", namespace)["status"]["best"]
    lineage.check_population(trials, best, next(storage.glob("*/trials")))


def test_settings_race_over_folds(cluster, namespace, operator, python_image, storage):
    trial = function(cluster, namespace, python_image, lineage.ON_A_FOLD)
    cluster.apply(study("s", trial, storage=STORAGE, **lineage.FOLDS), namespace)

    trials = finish(cluster, namespace, "s")
    lineage.check_folds(trials, cluster.get("study", "s", namespace)["status"]["best"])
