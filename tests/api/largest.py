"""The largest Study and Trial that the limits allow, for a real etcd to store."""

from bisect import bisect_left

from halvard.api.limits import LONGEST_METRIC, MOST_METRICS
from halvard.api.results import MOST_ON_FRONT
from halvard.api.study import Study, StudyStatus
from halvard.api.trial import Trial
from halvard.api.validation import InvalidStudyError, parse_study
from halvard.search.record import CURVE_POINTS
from halvard.search.schedulers.pbt import MOST_INTERVALS
from tests.api.manifests import FOLDS, LIMITS, PBT, Changes, each, study

LONG = -1.2345678901234567e-100
GOALS = [f"{n:0{LIMITS['metric'].most}}" for n in range(LIMITS["objectives"].most + LIMITS["constraints"].most)]
OBJECTIVES = [{"metric": name, "direction": "minimize"} for name in GOALS[: LIMITS["objectives"].most]]
ONE = {"objectives": OBJECTIVES[:1], "constraints": [{"metric": name, "max": 1} for name in GOALS[len(OBJECTIVES) :]]}
LARGEST = {"plain": ONE | FOLDS, "front": ONE | {"objectives": OBJECTIVES}, "schedule": ONE | PBT}


def largest(changes: Changes) -> tuple[Study, Trial]:
    """With choices as long as validation accepts, and every list in each status full."""

    def parsed(length: int) -> Study | None:
        choices = each(LIMITS["parameters"].most - 1, "name", type="categorical", values=["c" * length])
        parameters = [{"name": "lr", "type": "float", "min": 0, "max": 1}, *choices]
        try:
            return parse_study(study(changes | {"parameters": parameters}))
        except InvalidStudyError:
            return None

    found = parsed(bisect_left(range(LIMITS["choice"].most + 1), True, key=lambda length: not parsed(length)) - 1)
    params = {parameter.name: (parameter.values or [LONG])[0] for parameter in found.spec.parameters}
    tracked = dict.fromkeys(GOALS, LONG)
    metrics = tracked | {f"{n:0{LONGEST_METRIC}}": LONG for n in range(MOST_METRICS)}
    best = {"trial": 0, "params": params, "metrics": metrics}
    if found.spec.search.scheduler == "pbt":
        best["schedule"] = [{"step": 0, "trial": 0, "params": params}] * MOST_INTERVALS
    found.status = StudyStatus(best=best, front=[best] * MOST_ON_FRONT if len(found.spec.objectives) > 1 else None)
    status = {
        "metrics": metrics,
        "rungs": [{"resource": LONG, "metrics": tracked}] * LIMITS["instances"].most,
        "instances": [tracked] * LIMITS["instances"].most,
        "curve": {"steps": [LONG] * CURVE_POINTS, "values": [LONG] * CURVE_POINTS},
        "message": "m" * 4000,
        "output": "o" * 2000,
    }
    return found, Trial(metadata={"name": "example-0"}, spec={"number": 0, "params": params}, status=status)
