"""Studies that Optuna itself wrote, and its own idea of their best trials."""

import sqlite3
from contextlib import closing

import pytest

from tests.runs.importing import PARAMETERS

pytestmark = pytest.mark.frameworks

SPACE = [*PARAMETERS, {"name": "bias", "type": "categorical", "values": [False, True]}]
TWO = [{"metric": "size", "direction": "minimize"}, {"metric": "loss", "direction": "minimize"}]


def suggest(trial):
    trial.suggest_categorical("kind", ["réglé", "sgd", "adam"])  # in another order than the Study's
    trial.suggest_categorical("bias", [True, False])
    return trial.suggest_float("lr", 1e-5, 1, log=True), trial.suggest_int("width", 8, 2048)


def fill(storage):
    import optuna

    def create(name, *directions):
        sampler = optuna.samplers.RandomSampler(0)
        return optuna.create_study(storage=storage, study_name=name, directions=directions, sampler=sampler)

    def troubled(trial):
        lr, width = suggest(trial)
        trial.set_user_attr("size", width)
        trial.set_constraint("memory", 1 if trial.number == 3 else -1)
        if trial.number == 1:
            trial.report(100, 0)
            raise optuna.TrialPruned
        return {2: float("nan"), 3: 100, 4: -float("inf")}.get(trial.number, lr)

    create("deleted", "minimize").optimize(lambda trial: suggest(trial)[0], 1)
    optuna.delete_study(study_name="deleted", storage=storage)
    one, two, named = (
        create("one", "maximize"),
        create("two", "maximize", "minimize"),
        create("named", *["minimize"] * 2),
    )
    optuna.create_study(storage=storage, study_name="one", load_if_exists=True)
    named.set_metric_names(["loss", "size"])
    one.enqueue_trial({"lr": 0.5})
    for study, objective in ((two, suggest), (one, troubled), (named, suggest)):
        study.optimize(objective, 9)
    first = one.trials[0]
    one.add_trial(optuna.create_trial(params=first.params | {"lr": 1}, distributions=first.distributions, value=1))
    suggest(one.ask())
    return {"one": one, "two": two, "named": named}


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    from optuna.storages import JournalStorage
    from optuna.storages.journal import JournalFileBackend

    folder = tmp_path_factory.mktemp("optuna #1")
    database, journal = folder / "studies.db", folder / "studies.log"
    fill(JournalStorage(JournalFileBackend(str(journal))))
    return database, journal, fill(f"sqlite:///{database}")


@pytest.fixture(params=["database", "url", "journal", "dataframe"])
def source(request, stores):
    database, journal, studies = stores
    if request.param == "dataframe":
        return lambda name: [studies[name].trials_dataframe().to_csv().encode()]
    path = {"database": database, "url": f"sqlite:///{database}", "journal": journal}[request.param]
    return lambda name: [path, "--study-name", name]


def test_complete_and_feasible_trials_come_in_optunas_order(importer, stores, source):
    study, maximize = stores[2]["one"], [{"metric": "accuracy", "direction": "maximize"}]
    counted = sorted((study.trials[number] for number in (0, 5, 6, 7, 8, 9)), key=lambda trial: -trial.value)
    settings = importer.settings(*source("one"), parameters=SPACE, objectives=maximize)
    assert settings == [trial.params for trial in counted]
    assert settings[0] == study.best_params
    assert "1 in state pruned, 1 in state fail, 1 beyond Optuna's constraints, 1 with no finite" in importer.notes

    limit = [{"metric": "size", "max": 1200}]
    within = importer.settings(*source("one"), parameters=SPACE, objectives=maximize, constraints=limit)
    assert within == [trial.params for trial in counted if trial.user_attrs.get("size", 9999) <= 1200]


def test_named_objectives_are_matched_by_name_and_the_front_comes_first(importer, stores, source):
    front = sorted(stores[2]["named"].best_trials, key=lambda trial: trial.values[1])
    settings = importer.settings(*source("named"), parameters=SPACE, objectives=TWO)
    assert settings[0] == front[0].params
    assert sorted(settings[: len(front)], key=lambda params: params["width"]) == [trial.params for trial in front]


@pytest.mark.parametrize("store", [0, 1])
def test_unnamed_objectives_keep_their_own_directions(importer, stores, store):
    path, studies = stores[store], stores[2]
    assert importer.settings(path, "--study-name=one", parameters=SPACE)[0] == studies["one"].best_params
    assert "loss from value (reversed)" in importer.notes
    front = [trial.params for trial in studies["two"].best_trials]
    settings = importer.settings(path, "--study-name=two", parameters=SPACE, objectives=TWO)
    assert all(params in front for params in settings[: len(front)])
    assert "--column loss=COLUMN" in importer.refusal(path, "--study-name=two")


@pytest.mark.parametrize("store", [0, 1])
def test_one_of_several_studies_must_be_named_and_the_file_is_left_alone(importer, stores, store):
    before = {path: path.read_bytes() for path in stores[0].parent.iterdir()}
    assert "holds 3 studies; choose one of one, two, named with --study-name" in importer.refusal(stores[store])
    assert "did you mean named" in importer.refusal(stores[store], "--study-name=name")
    assert {path: path.read_bytes() for path in stores[0].parent.iterdir()} == before


def test_a_journal_may_be_growing_but_not_damaged(importer, stores):
    whole = stores[1].read_bytes()
    assert importer.settings(whole + b'{"op_code":4,"stu', "--study-name=one")
    assert "line 2 is no entry" in importer.refusal(whole.replace(b"\n", b"\n{\n", 1), "--study-name=one")


def test_another_or_a_damaged_database_is_refused(importer, stores):
    with closing(sqlite3.connect(importer.folder / "other.db")) as other:
        other.execute("CREATE TABLE runs (loss)")
    assert "no such table: studies" in importer.refusal(importer.folder / "other.db")
    assert "cannot be read as an Optuna database" in importer.refusal(stores[0].read_bytes()[:5000])
