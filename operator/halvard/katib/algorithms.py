"""Katib's algorithms and early stopping as a sampler, a scheduler, a fidelity and a budget."""

import math
from dataclasses import dataclass, field

from halvard.api.limits import MOST_TRIALS
from halvard.api.rules import suggest
from halvard.katib import space
from halvard.katib.experiment import Algorithm, Data, Spec
from halvard.katib.names import Names
from halvard.katib.notes import Notes, refusal

SAMPLERS = {
    "random": "random",
    "sobol": "sobol",
    "grid": "grid",
    "tpe": "tpe",
    "multivariate-tpe": "tpe",
    "bayesianoptimization": "gp",
    "cmaes": "cmaes",
    "hyperband": "random",
    "pbt": "random",
}
_ESTIMATORS = {"GP": "gp", "RF": "forest", "ET": "forest", "GBRT": "forest"}
_ACQUISITIONS = {"EI": "logei", "PI": "pi", "LCB": "lcb", "gp_hedge": "logei", "EIps": "logei", "PIps": "pi"}

# What the schedulers do, which the notes and the fidelities have to match.
MEDIAN_RIVALS = 5
MOST_CHECKS = 100
MOST_GENERATIONS = 50
LONGEST_WHOLE_RANGE = 16


class Settings:
    """An algorithm's settings. Each is taken once, so that what is left over can be named."""

    def __init__(self, algorithm: Algorithm, path: str) -> None:
        self.algorithm, self.path = algorithm.algorithm_name, f"{path}.algorithmSettings"
        self.left = {setting.name: setting.value for setting in algorithm.algorithm_settings}
        if len(self.left) < len(algorithm.algorithm_settings):
            raise refusal(self.path, "gives a setting twice; remove one")

    def text(self, name: str, default: str | None = None) -> str:
        if (value := self.left.pop(name, default)) is None:
            raise refusal(self.path, f"{self.algorithm} needs {name}; add it")
        return value

    def count(self, name: str, default: str | None = None, least: int = 0) -> int:
        if (value := space.whole(self.text(name, default), f"{self.path}.{name}")) < least:
            raise refusal(f"{self.path}.{name}", f"must be at least {least}, not {value}; raise it")
        return value

    def choice(self, name: str, default: str, choices: dict[str, str]) -> str:
        if (value := self.text(name, default)) not in choices:
            raise refusal(f"{self.path}.{name}", f"{value} is not known; use one of {', '.join(choices)}")
        return value

    def note_the_rest(self, notes: Notes) -> None:
        if self.left:
            given = ", ".join(f"{name}={value}" for name, value in self.left.items())
            notes.add(self.path, f"left out, as Halvard has no such setting: {given}")


@dataclass
class Method:
    """The parts of a Study's spec that say how to search."""

    parameters: list[Data]
    search: Data
    budget: Data = field(default_factory=dict)
    fidelity: Data | None = None
    checkpoints: str | None = None  # the folder that Katib's pbt mounts


def check_supported(spec: Spec) -> None:
    name = spec.algorithm.algorithm_name
    if name in ("darts", "enas") or spec.nas_config is not None:
        raise refusal(
            "spec.nasConfig",
            "architecture search with darts and enas needs Katib's own trial images; declare the layers' choices as "
            "categorical parameters of your own program, and search them with sampler reinforce or auto",
        )
    if name not in SAMPLERS:
        remedy = suggest(name, SAMPLERS, f"use one of {', '.join(SAMPLERS)}")
        raise refusal("spec.algorithm.algorithmName", f"{name} is not built into Katib; {remedy}")


def convert(spec: Spec, parameters: dict[str, Data], names: Names, notes: Notes) -> Method:
    """`parameters` are Halvard's, under Katib's names."""
    settings = Settings(spec.algorithm, "spec.algorithm")
    method = Method(list(parameters.values()), {"sampler": SAMPLERS[settings.algorithm]})
    trials = spec.max_trial_count
    match settings.algorithm:
        case "bayesianoptimization":
            _bayesian(method, settings, notes)
        case "grid":
            trials = _grid(method, trials, notes)
        case "hyperband":
            trials = _hyperband(method, settings, parameters, trials, notes)
        case "pbt":
            _pbt(method, settings, names.new("generation"), trials, notes)
    if "random_state" in settings.left:
        method.search["seed"] = settings.count("random_state")
    settings.note_the_rest(notes)
    if spec.early_stopping:
        _median(method, Settings(spec.early_stopping, "spec.earlyStopping"), names.new("report"), notes)
    _limit(method, trials, spec.max_failed_trial_count, notes)
    return method


def _limit(method: Method, trials: int | None, failures: int | None, notes: Notes) -> None:
    if not method.budget:
        method.budget["trials"] = min(trials or MOST_TRIALS, MOST_TRIALS)
        if method.budget["trials"] != trials:
            limit = f"a study stops at {MOST_TRIALS:,} trials at most; lower budget.trials, or add budget.duration"
            notes.add("spec.maxTrialCount", limit if trials else f"is not given, and {limit}")
    if failures is not None:
        method.budget["failedTrials"] = max(1, failures)
    elif (trials or MOST_TRIALS) >= 5:
        notes.add(
            "spec.maxFailedTrialCount",
            "is not given, so five failures before any success fail the study; budget.failedTrials changes that",
        )


def _bayesian(method: Method, settings: Settings, notes: Notes) -> None:
    estimator = settings.choice("base_estimator", "GP", _ESTIMATORS)
    method.search["sampler"] = _ESTIMATORS[estimator]
    if estimator in ("ET", "GBRT"):
        notes.add(f"{settings.path}.base_estimator", f"{estimator} becomes a random forest")
    if "acq_func" in settings.left:
        function = settings.choice("acq_func", "", _ACQUISITIONS)
        method.search["acquisition"] = _ACQUISITIONS[function]
        if function not in ("EI", "PI", "LCB"):
            notes.add(f"{settings.path}.acq_func", f"{function} becomes {_ACQUISITIONS[function]}, the nearest")


def _grid(method: Method, trials: int | None, notes: Notes) -> int:
    size = int(math.prod(map(space.count, method.parameters)))
    long = [p["name"] for p in method.parameters if "values" not in p and space.count(p) > LONGEST_WHOLE_RANGE]
    if trials and trials < size and long:
        notes.add(
            "spec.maxTrialCount",
            f"covers part of the grid, which goes to five values of {', '.join(long)} and then to those near the best",
        )
    return min(trials or size, size)


def _hyperband(
    method: Method, settings: Settings, parameters: dict[str, Data], trials: int | None, notes: Notes
) -> int:
    resource = settings.text("resource_name")
    if resource not in parameters:
        remedy = suggest(resource, parameters, "name the one that limits the training")
        raise refusal(f"{settings.path}.resource_name", f"{resource} is not a parameter; {remedy}")
    most, eta = settings.count("r_l", least=1), settings.count("eta", "3", least=2)
    method.parameters.remove(parameters[resource])
    method.fidelity = {"name": parameters[resource]["name"], "min": 1, "max": most, "eta": eta}
    method.search["scheduler"] = "hyperband"
    counting = "a setting counts as one trial however often it is promoted, where Katib counted each run; " * bool(
        trials
    )
    notes.add("spec.algorithm", f"{counting}only a trial that gets all of r_l can be the best or reach the goal")
    rungs = sum(eta**halvings <= most for halvings in range(64))
    return trials or sum(-(-rungs * eta**halvings // (halvings + 1)) for halvings in range(rungs))  # each bracket once


def _pbt(method: Method, settings: Settings, name: str, trials: int | None, notes: Notes) -> None:
    """Each of Katib's trials is one member's run for one generation."""
    population = settings.count("n_population", least=2)
    population = min(population, max(2, trials or population))
    generations = min(max(1, trials // population), MOST_GENERATIONS) if trials else MOST_GENERATIONS
    method.checkpoints = settings.text("suggestion_trial_dir")
    if space.as_number(settings.left.get("truncation_threshold", "")) == 0.25:
        del settings.left["truncation_threshold"]
    method.search |= {"scheduler": "pbt", "population": population}
    method.fidelity = {"name": name, "min": 1, "max": generations}
    method.budget["fullTrainings"] = population
    method.parameters = [p if p["type"] == "float" else p | {"mutable": True} for p in method.parameters]
    notes.add(
        "spec.algorithm",
        f"the population is {population}, and each member runs the program once a generation, up to {generations}. "
        "In between, the worst quarter become changed copies of the best, and the others keep their settings",
    )


def _median(method: Method, settings: Settings, name: str, notes: Notes) -> None:
    if settings.algorithm != "medianstop":
        raise refusal("spec.earlyStopping.algorithmName", f"{settings.algorithm} is not built in; use medianstop")
    if method.fidelity:
        notes.add(
            "spec.earlyStopping", f"is left out, as {method.search['scheduler']} itself decides which trials stop"
        )
        return
    start = max(1, settings.count("start_step", "4"))
    method.search["scheduler"] = "median"
    method.fidelity = {"name": name, "min": start, "max": start + MOST_CHECKS - 1, "countReports": True}
    rivals = settings.count("min_trials_required", "3")
    notes.add(
        "spec.earlyStopping",
        f"trials are judged from report {start} until report {method.fidelity['max']}; "
        "set fidelity.max to the number of reports in a full training",
    )
    if rivals != MEDIAN_RIVALS:
        notes.add("spec.earlyStopping", f"a trial is compared once {MEDIAN_RIVALS} others got as far, and not {rivals}")
    settings.note_the_rest(notes)
