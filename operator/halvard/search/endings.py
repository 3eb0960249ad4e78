"""Why a study ends. It follows from the trials and the spec alone, so a raised budget reopens the study."""

from dataclasses import dataclass

from halvard.api import limits
from halvard.api.cause import Cause
from halvard.api.spec import StudySpec
from halvard.search.history import History

FAILURES_BEFORE_A_RESULT = 5


@dataclass(frozen=True)
class Ending(Cause):
    failed: bool = False


def abrupt(spec: StudySpec, history: History, out_of_time: bool) -> Ending | None:
    if (winner := _at_goal(spec, history)) is not None:
        return Ending("GoalReached", f"Trial {winner} reached the goal.")
    if _too_many_failures(spec, history):
        count = len(history.phases["Failed"])
        remedy = f"{count} {'trial has' if count == 1 else 'trials have'} failed; raise budget.failedTrials to go on."
        return Ending("TooManyFailures", f"{remedy}{_last_failure(history)}", failed=True)
    if out_of_time:
        return Ending("DeadlineReached", f"The study has run for its {spec.budget.duration}.")
    return None


def final(spec: StudySpec, history: History, halted: Ending | None, exhausted: bool, converged: bool) -> Ending:
    if exhausted and not history:
        return Ending("NothingAllowed", "No setting was found that spec.forbidden allows; narrow it.", failed=True)
    if halted:
        ending = halted
    elif exhausted:
        found = " that spec.forbidden was found to allow" if spec.forbidden else ""
        ending = Ending("SpaceExhausted", f"All {len(history)} settings{found} have been tried.")
    elif converged:
        ending = Ending("Converged", f"After {len(history)} trials, the likely gain from more is below the noise.")
    elif history.started != spec.budget.trials and (total := history.earlier + history.started) >= limits.MOST_TRIALS:
        remedy = "To search on, name it in a new study's spec.warmStart."
        ending = Ending("TrialLimitReached", f"It has run {total} trials, the most for one study. {remedy}")
    else:
        ending = Ending("BudgetSpent", f"The budget is spent, after {history.started} trials.")
    if history.finished or ending.failed:
        return ending
    if aside := history.aside.total():
        message = f"{ending.message} {aside} of them no longer fit the spec; raise the budget to search on."
        ending = Ending(ending.reason, message)
    if succeeded := history.phases["Succeeded"].values():
        nearest = min(succeeded, key=lambda trial: history.goals.violation(trial.metrics))
        values = ", ".join(f"{name}={value:.6g}" for name, value in history.goals.tracked(nearest.metrics).items())
        message = f"No trial kept to the constraints; the nearest was trial {nearest.number}, with {values}."
        return Ending("NoFeasibleTrial", f"{ending.message} {message}", failed=True)
    return Ending("NoResult", f"{ending.message} No trial trained to the end.{_last_failure(history)}", failed=True)


def _at_goal(spec: StudySpec, history: History) -> int | None:
    goals = {objective.metric: objective.goal for objective in spec.objectives if objective.goal is not None}
    bars = history.goals.losses(goals)  # NaN where there is no goal, and nothing is greater than that
    for number in history.finished if goals else []:
        losses = history.goals.losses(history.records[number].metrics)
        if losses[0] > bars[0]:
            break
        if not any(loss > bar for loss, bar in zip(losses, bars, strict=True)):
            return number
    return None


def _too_many_failures(spec: StudySpec, history: History) -> bool:
    phases = history.phases
    if spec.budget.failed_trials is not None:
        return len(phases["Failed"]) >= max(1, spec.budget.failed_trials)
    # A wide first rung takes long to give a full result, so trials that reached a rung speak for the program too.
    working = len(phases["Paused"]) + len(phases["Pruned"])
    return not phases["Succeeded"] and len(phases["Failed"]) >= max(FAILURES_BEFORE_A_RESULT, working)


def _last_failure(history: History) -> str:
    trial = next(reversed(history.phases["Failed"].values()), None)
    return f" Trial {trial.number}: {trial.cause.reason}: {trial.cause.message}" if trial and trial.cause else ""
