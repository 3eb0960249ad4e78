"""Which stored trials count, and in what order. It needs no numerics, so that the command line starts quickly."""

from collections.abc import Iterable

from halvard.api.fit import fit_test
from halvard.api.revisions import Revision
from halvard.api.spec import StudySpec
from halvard.api.study import Best
from halvard.api.trial import Trial

MOST_ON_FRONT = 32


def is_infeasible(spec: StudySpec, trial: Trial) -> bool:
    """Whether it was trained to the end, and broke a constraint."""
    metrics = trial.status.metrics
    return trial.status.phase == "Succeeded" and not all(limit.is_met(metrics) for limit in spec.constraints or [])


def counting(spec: StudySpec, trials: Iterable[Trial]) -> list[Trial]:
    """Those of the present revision that still fit."""
    trials = list(trials)
    return [*filter(fit_test(spec), filter(Revision.of(spec, trials).holds, trials))]


def result(spec: StudySpec, trial: Trial) -> Best | None:
    """None unless it ran the study's present program, and could win."""
    return next(iter(ranked(spec, [trial])), None)


def outcome(spec: StudySpec, trial: Trial) -> Best | None:
    """Its full result within the constraints, whether or not it still counts."""
    status = trial.status
    if status.phase != "Succeeded" or status.score is None or is_infeasible(spec, trial):
        return None
    return Best(trial=trial.spec.number, params=trial.spec.params, metrics=status.metrics, score=status.score)


def losses(spec: StudySpec, found: Best) -> list[float]:
    return [objective.sign * found.metrics[objective.metric] for objective in spec.objectives]


def ranked(spec: StudySpec, trials: Iterable[Trial]) -> list[Best]:
    """The trials that could win, best first."""
    trials = list(trials)
    holds, fits = Revision.of(spec, trials).holds, fit_test(spec)
    succeeded = (trial for trial in trials if trial.status.phase == "Succeeded")  # the quickest test comes first
    results = filter(None, (outcome(spec, trial) for trial in succeeded if holds(trial) and fits(trial)))
    return sorted(results, key=lambda found: (losses(spec, found), found.trial))


def front(spec: StudySpec, in_order: list[Best]) -> list[Best]:
    """Those of the ranked results that no other beats on every objective. With one objective there is no front."""
    kept: list[tuple[Best, list[float]]] = []
    for found in in_order if len(spec.objectives) > 1 else []:
        own = losses(spec, found)
        rivals = kept[-1:] if len(own) == 2 else reversed(kept)  # of two objectives, the last has the best second one
        if not any(all(a <= b for a, b in zip(theirs, own, strict=True)) for _, theirs in rivals):
            kept.append((found, own))
    return [found for found, _ in kept]


def thinned(results: list[Best]) -> list[Best]:
    """As many as a status holds, with both ends."""
    places = {round(index * (len(results) - 1) / (MOST_ON_FRONT - 1)) for index in range(MOST_ON_FRONT)}
    return [found for place, found in enumerate(results) if place in places]
