"""The operator's own metrics. docs/monitoring.md lists them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from prometheus_client import REGISTRY, Counter, Gauge
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from halvard.api.study import StudyPhase
from halvard.api.trial import Phase
from halvard.control.ledger import ENDED
from halvard.kube.api import Body

TRIALS = Counter("halvard_trials", "Trials that have ended.", ["phase"])
STUDIES = Gauge("halvard_studies", "Studies that the operator watches.", ["phase"])
ERRORS = Counter("halvard_study_errors", "Times that a study's loop failed and was started again.")
STUDY_PHASES = get_args(StudyPhase)

for phase in ENDED:  # a series that starts at 0 gives `rate` its first increase
    TRIALS.labels(phase)


@dataclass(frozen=True)
class _Sighting:
    labels: list[str]
    conditions: list[list[str]]
    trials: dict[str, int]
    parallelism: int
    best: float | None
    repeats: int


_studies: dict[str, _Sighting] = {}


def observe(study: Body) -> None:
    """Reads the body as it comes, since a study that is not valid must be shown too."""
    metadata, spec, status = study["metadata"], study["spec"], study.get("status", {})
    trials = {phase: status.get("trials", {}).get(phase.lower(), 0) for phase in get_args(Phase)}
    before = _studies.get(metadata["uid"])
    repeats = before.repeats if before else 0
    # A trial is chosen only for a ready worker. So it is pending only after a lost run, a suspension or an instance.
    if before and not (spec.get("suspend") or spec.get("instances")):
        repeats += max(0, trials["Pending"] - before.trials["Pending"])
    _studies[metadata["uid"]] = _Sighting(
        labels=[metadata["namespace"], metadata["name"]],
        conditions=[
            [held["type"], held["reason"]] for held in status.get("conditions", []) if held["status"] == "True"
        ],
        trials=trials,
        parallelism=spec.get("parallelism", 1),
        best=status.get("best", {}).get("score"),
        repeats=repeats,
    )


def forget(uid: str) -> None:
    _studies.pop(uid, None)


class _EachStudy(Collector):
    """Made afresh for each scrape, so that no series outlives its study or its condition."""

    def collect(self) -> Iterator[Metric]:
        own = ["study_namespace", "study"]  # Prometheus gives `namespace` to the operator's pod
        conditions = GaugeMetricFamily(
            "halvard_study_condition", "1 for each condition that holds.", labels=[*own, "condition", "reason"]
        )
        trials = GaugeMetricFamily("halvard_study_trials", "Trials in each phase.", labels=[*own, "phase"])
        parallelism = GaugeMetricFamily("halvard_study_parallelism", "How many trials may run at once.", labels=own)
        best = GaugeMetricFamily("halvard_study_best_score", "The best trial's first objective.", labels=own)
        repeats = CounterMetricFamily("halvard_study_repeats", "Trials seen waiting to run again.", labels=own)
        # By name: a study whose deletion was missed may still be here beside its successor.
        for study in {tuple(study.labels): study for study in list(_studies.values())}.values():
            for condition in study.conditions:
                conditions.add_metric([*study.labels, *condition], 1)
            for phase, count in study.trials.items():
                trials.add_metric([*study.labels, phase], count)
            parallelism.add_metric(study.labels, study.parallelism)
            repeats.add_metric(study.labels, study.repeats)
            if study.best is not None:
                best.add_metric(study.labels, study.best)
        yield from (conditions, trials, parallelism, best, repeats)


REGISTRY.register(_EachStudy())
