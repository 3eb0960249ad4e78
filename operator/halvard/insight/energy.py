"""What a study's energy came to, what pruning saved, and when a leaner model repays the search."""

import math
from collections.abc import Callable
from statistics import median
from typing import Any

from halvard.api import energy
from halvard.api.spec import StudySpec
from halvard.api.trial import Trial
from halvard.insight.results import Results
from halvard.search.history import History
from halvard.search.record import Record
from halvard_trial.protocol import TRAINING_JOULES

PREDICTION_JOULES = "prediction_joules"  # what a user's own trial reports for one prediction
TASK_JOULES = "energy_j"
TASK_ROWS = 1000
MOST_LEANER = 5
# The reasons of trials that the scheduler stopped or left waiting, and not a deadline, a goal or an edit.
BY_THE_SCHEDULER = ("Outperformed", "BudgetSpent", "SpaceExhausted", "Converged")


def summary(results: Results) -> dict[str, Any]:
    """The totals are those of every revision, as all of them went into the search."""
    statuses = [trial.status for trial in results.trials]
    joules, source = sum(s.joules for s in statuses), energy.joined(s.energy_source for s in statuses)
    used = energy.total(results.spec.energy, joules, source)
    saved, leaner = _saved(results), _break_even(results, joules) if joules else []
    words = [f"The trials used {used.words}." if used else "No trial's energy is known yet."]
    if saved["full_trainings"]:
        also = f", or about {energy.in_units(saved['joules'])}" if saved["joules"] else ""
        words.append(
            f"Pruning saved an estimated {saved['full_trainings']:,.1f} full trainings{also}, "
            "against training the same settings to the end."
        )
    words += [
        f"Trial {each['trial']} uses {each['joules_saved']:.3g} J less for each prediction than trial "
        f"{each['against']}, which repays the search after {each['predictions']:,} predictions."
        for each in leaner
    ]
    return {
        "joules": joules,
        "grams": used.grams if used else 0,
        "source": source,
        "is_estimate": bool(used and used.is_estimate),
        "saved": saved,
        "break_even": leaner,
        "words": words,
    }


def _saved(results: Results) -> dict[str, float]:
    """Against training each setting once in full. What `restart` trained twice is taken off."""
    spec, saved = results.spec, {"full_trainings": 0.0, "seconds": 0.0, "joules": 0.0}
    full = len(spec.instances.values) if spec.instances else spec.fidelity and spec.fidelity.max
    if not full or spec.search.scheduler == "pbt":  # there a child takes the place of what is stopped
        return saved
    cost = History(spec, []).cost
    records = [Record.of(trial, trial.spec.params) for trial in results.counting]
    finished = [record for record in records if record.phase == "Succeeded"]
    pruned = [r for r in records if r.phase == "Pruned" and r.cause and r.cause.reason in BY_THE_SCHEDULER]
    spared = [(r, full - cost(r)) for r in pruned] + [(r, min(0, full - cost(r))) for r in finished]
    saved["full_trainings"] = max(0, sum(steps for _, steps in spared) / full)
    for unit in ("seconds", "joules") if saved["full_trainings"] else ():
        # Starting up is much of a short run, so none is taken to go on at more than a full training's usual rate.
        usual = median([getattr(r, unit) / cost(r) for r in finished] or [math.inf])
        saved[unit] = max(0, sum(steps * min(usual, getattr(r, unit) / cost(r)) for r, steps in spared))
    return saved


def _break_even(results: Results, search_joules: float) -> list[dict[str, Any]]:
    """Against the model that one would pick with no thought for energy. Each is leaner than the one before."""
    metric, predictions = _prediction_metric(results.spec)
    rated = [t for t in results.counting if t.status.phase == "Succeeded" and t.status.metrics.get(metric, -1) >= 0]
    could_win, found = {result.trial for result in results.ranked}, list[dict[str, Any]]()
    if not (rated := sorted(rated, key=_quality(results.spec, metric))):
        return found
    leanest = usual = rated[0].status.metrics[metric] / predictions
    for trial in rated:
        joules = trial.status.metrics[metric] / predictions
        if joules < leanest and trial.spec.number in could_win and search_joules / (usual - joules) < math.inf:
            leanest = joules
            found.append(
                {
                    "trial": trial.spec.number,
                    "against": rated[0].spec.number,
                    "score": trial.status.score,
                    "joules_saved": usual - joules,
                    "predictions": math.ceil(search_joules / (usual - joules)),
                }
            )
    return found if len(found) <= MOST_LEANER else [*found[: MOST_LEANER - 1], found[-1]]


def _prediction_metric(spec: StudySpec) -> tuple[str, int]:
    """Its name, and how many predictions it is for."""
    if not spec.task:
        return PREDICTION_JOULES, 1
    return TASK_JOULES, spec.task.settings["hardware"]["batch"] if spec.task.network else TASK_ROWS


def _quality(spec: StudySpec, metric: str) -> Callable[[Trial], list[float]]:
    """Lower is better. Where only energy is an objective, the first trial stands for not searching."""
    goals = [goal for goal in spec.objectives if goal.metric not in (metric, TRAINING_JOULES)]
    return lambda trial: [*(goal.sign * trial.status.metrics[goal.metric] for goal in goals), trial.spec.number]
