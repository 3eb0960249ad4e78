"""Objectives, parameters, algorithms and budgets."""

import pytest

from tests.katib.experiments import RATE, algorithm, experiment, imported, job, listed, ranged, refusal, trial

LOSS = {"type": "minimize", "objectiveMetricName": "loss"}
EPOCHS = ranged("epochs", "int", min="1", max="1")
WITH_EPOCHS = job({"args": ["--epochs=${trialParameters.p1}"]})


def test_a_plain_experiment_becomes_a_short_study_and_needs_no_note() -> None:
    result = imported(experiment(objective=LOSS | {"goal": 1e-5}))
    assert not result.notes
    assert result.text.splitlines() == [
        "apiVersion: halvard.dev/v1alpha1",
        "kind: Study",
        "metadata:",
        "  name: demo",
        "spec:",
        "  objectives:",
        "    - {metric: loss, direction: minimize, goal: 1.0e-05, aggregate: best}",
        "  parameters:",
        "    - {name: rate, type: float, min: 0.1, max: 0.9}",
        "  search: {sampler: random}",
        "  budget: {trials: 6, failedTrials: 2}",
        "  parallelism: 3",
        "  trial:",
        "    image: example/work:1",
        "    command: [python3, train.py, --rate=$(rate)]",
    ]


def test_metric_strategies() -> None:
    def objective(strategy: str) -> dict:
        return LOSS | {"metricStrategies": [{"name": "loss", "value": strategy}], "additionalMetricNames": ["f1"]}

    result = imported(experiment(objective=objective("latest")))
    assert result.spec["objectives"][0]["aggregate"] == "last"
    assert "at the end; Katib kept the min of f1" in result.notes
    assert "use min or latest" in refusal(experiment(objective=objective("max")))


@pytest.mark.parametrize(
    ("parameter", "expected", "note"),
    [
        (ranged(kind="int", min="1", max="9", step="1"), {"type": "int", "min": 1, "max": 9}, ""),
        (ranged(min="1e-4", max="1", distribution="logUniform"), {"min": 1e-4, "log": True}, ""),
        (ranged(min="1", max="9", step="2", distribution="logUniform"), {"log": True, "step": None}, "left out"),
        (ranged(kind="int", min="8", max="64", step="8", distribution="logUniform"), {"log": None, "step": 8}, "even"),
        (ranged(min="0.1", max="0.8", step="0.3", distribution="normal"), {"prior": {"value": 0.4}}, "prior at 0.4"),
        (ranged(min="1e-4", max="1", distribution="logNormal"), {"log": True, "prior": {"value": 0.01}}, "prior"),
        (listed("x", "64", "8", "0.5", kind="discrete"), {"type": "ordinal", "values": [0.5, 8, 64]}, ""),
        (listed("x", "1.0", "1e-3", "0.10", kind="discrete"), {"values": ["1e-3", "0.10", "1.0"]}, ""),
        (
            listed("x", "True", "no", "010", "null"),
            {"type": "categorical", "values": ["True", "no", "010", "null"]},
            "",
        ),
        (listed("x", "a", "b", "a"), {"values": ["a", "b"]}, "repeats a value"),
        (listed("trial.größe", "a"), {"name": "trial_gr_e"}, "is now called trial_gr_e"),
    ],
)
def test_parameters(parameter: dict, expected: dict, note: str) -> None:
    result = imported(experiment(parameters=[parameter]))
    assert {key: result.spec["parameters"][0].get(key) for key in expected} == expected
    assert note in result.notes and bool(note) == bool(result.notes)


@pytest.mark.parametrize(
    ("given", "search", "note"),
    [
        (algorithm("sobol", random_state=7), {"sampler": "sobol", "seed": 7}, ""),
        (algorithm("tpe", gamma=0.3, prior_weight=2), {"sampler": "tpe"}, "gamma=0.3, prior_weight=2"),
        (algorithm("multivariate-tpe"), {"sampler": "tpe"}, ""),
        (algorithm("cmaes", sigma=0.1), {"sampler": "cmaes"}, "sigma=0.1"),
        (algorithm("bayesianoptimization", acq_func="LCB"), {"sampler": "gp", "acquisition": "lcb"}, "log scale"),
        (algorithm("bayesianoptimization", base_estimator="ET"), {"sampler": "forest"}, "ET becomes"),
    ],
)
def test_samplers(given: dict, search: dict, note: str) -> None:
    result = imported(experiment(algorithm=given))
    assert result.spec["search"] == search
    assert note in result.notes and bool(note) == bool(result.notes)


def test_budgets() -> None:
    endless = imported(experiment(maxTrialCount=None, maxFailedTrialCount=None))
    assert endless.spec["budget"] == {"trials": 25_000}
    assert "maxTrialCount: is not given" in endless.notes and "maxFailedTrialCount: is not given" in endless.notes
    short = imported(experiment(maxTrialCount=2, maxFailedTrialCount=0)).spec
    assert (short["budget"], short["parallelism"]) == ({"trials": 2, "failedTrials": 1}, 2)
    steps = [ranged(min="0.1", max="0.3", step="0.1"), listed("y", "a", "b")]
    grid = imported(experiment(WITH_EPOCHS, algorithm=algorithm("grid"), parameters=steps, maxTrialCount=None))
    assert (grid.spec["budget"]["trials"], grid.notes) == (6, "")


def test_hyperbands_resource_becomes_the_fidelity_and_ranks_its_trials() -> None:
    hyperband = algorithm("hyperband", resource_name="epochs", r_l=9)
    body = experiment(WITH_EPOCHS, algorithm=hyperband, parameters=[RATE, EPOCHS], maxTrialCount=None)
    short = trial("Succeeded", "0.1", **{"--rate": "0.2"}, epochs="1")
    spec = imported(body, short, trial("Succeeded", "0.5", **{"--rate": "0.3"}, epochs="9")).spec
    assert [parameter["name"] for parameter in spec["parameters"]] == ["rate"]
    assert spec["fidelity"] == {"name": "epochs", "min": 1, "max": 9, "eta": 3}
    assert spec["budget"]["trials"] == 9 + 5 + 3
    assert spec["trial"]["args"] == ["--epochs=$(epochs)"]
    assert spec["warmStart"] == [{"settings": [{"rate": 0.3}, {"rate": 0.2}]}]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"algorithm": algorithm("darts")}, "categorical parameters of your own program"),
        ({"algorithm": algorithm("hyperbnad")}, "did you mean hyperband?"),
        ({"algorithm": algorithm("grid")}, "feasibleSpace.step: is needed for a grid"),
        ({"algorithm": algorithm("hyperband", resource_name="rates", r_l=9)}, "did you mean --rate?"),
        ({"algorithm": algorithm("pbt", n_population=5, suggestion_trial_dir="/x")}, "the command does not mention"),
        ({"earlyStopping": algorithm("patience")}, "use medianstop"),
        ({"parameters": [ranged(min="0,1", max="1")]}, 'feasibleSpace.min: must be a number, not "0,1"'),
        ({"parameters": [ranged(min="0", max="1", distribution="logUniform")]}, "must be above 0"),
        ({"parameters": [ranged(kind="int", min="0.5", max="3")]}, "must be a whole number"),
        ({"parameters": [RATE, RATE]}, "a name of its own"),
        ({"parallelTrialCount": 2000, "maxTrialCount": 2000}, "as a Study, spec.parallelism: must be at most 1000"),
    ],
)
def test_refusals(spec: dict, words: str) -> None:
    assert words in refusal(experiment(**spec))


def test_finished_trials_become_a_warm_start() -> None:
    result = imported(
        experiment(WITH_EPOCHS, parameters=[ranged(min="0", max="1"), listed("y", "0.10", "b")]),
        trial("Succeeded", "0.5", x="0.25", y="b"),
        trial("Succeeded", "0.2", x="1e-05", y="0.10"),
        trial("Succeeded", "0.9", x="0.25", y="b"),
        trial("Succeeded", "unavailable", x="0.5", y="b"),
        trial("EarlyStopped", "0.1", x="0.6", y="b"),
        trial("Succeeded", "0.1", x="0.7", y="gone"),
        trial("Succeeded", "0.1", of="another", x="0.8", y="b"),
    )
    assert result.spec["warmStart"] == [{"settings": [{"x": 1e-5, "y": "0.10"}, {"x": 0.25, "y": "b"}]}]
    assert "2 of 6 become a warm start; 3 have no final score" in result.notes
    assert "Left out, as no Study here takes them in: 1 Trial." in result.notes
