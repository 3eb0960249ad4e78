"""The Study's status. Helm and Flux read `Ready` and `Stalled`; `Complete` and `Failed` mean what a Job's do."""

from halvard.api import energy
from halvard.api.cause import Cause
from halvard.api.study import Condition, StudyPhase, StudyStatus, TrialCounts
from halvard.control.ledger import timestamp
from halvard.control.ports import Store
from halvard.search import Search
from halvard.search.endings import Ending
from halvard.search.record import Record

Facts = dict[str, tuple[bool, Cause]]

SUSPENDED = Cause("Suspended", "Set spec.suspend to false to carry on.")
RUNNING = Cause("Running", "The search is under way.")
STARTING = Cause("Starting", "Waiting for the first worker.")


def progress(old: StudyStatus, search: Search, revision: int, active_seconds: float, held: int) -> StudyStatus:
    """`held` trials have been started, but wait for their pods."""
    phases, aside = search.history.phases, search.history.aside
    counts = TrialCounts(**{phase.lower(): len(trials) + aside[phase] for phase, trials in phases.items()})
    counts.running, counts.pending = counts.running - held, counts.pending + held
    return StudyStatus(
        sampler=search.choice.sampler,
        scheduler=search.choice.scheduler,
        revision=revision,
        trials=counts,
        set_aside=aside.total() or None,
        strategy=search.choice.why,
        best=search.best,
        front=search.front if len(search.spec.objectives) > 1 else None,
        next_trial=search.next_trial,
        full_trainings=round(search.full_trainings, 3),
        energy=energy.total(search.spec.energy, search.history.joules, search.history.energy_source),
        active_seconds=round(active_seconds, 3),
        previous_seconds=old.active_seconds if revision > old.revision else old.previous_seconds,
        conditions=old.conditions,
    )


def going(search: Search, obstacle: Cause | None, held: int) -> tuple[StudyPhase, Facts]:
    ready = bool(len(search.history.phases["Running"]) > held or (search.history.started > held and not obstacle))
    state = RUNNING if ready else obstacle or STARTING
    facts = {"Ready": (ready, state), "Complete": (False, Cause(state.reason, ""))}
    if obstacle:
        facts["Waiting"] = (True, obstacle)
    return "Running" if search.history.started else "Pending", facts


def waiting(cause: Cause, phase: StudyPhase = "Pending") -> tuple[StudyPhase, Facts]:
    return phase, {"Ready": (False, cause), "Complete": (False, Cause(cause.reason, "")), "Waiting": (True, cause)}


def suspended() -> tuple[StudyPhase, Facts]:
    return "Suspended", {"Ready": (True, SUSPENDED), "Complete": (False, SUSPENDED), "Suspended": (True, SUSPENDED)}


def ended(ending: Ending) -> tuple[StudyPhase, Facts]:
    if not ending.failed:
        return "Succeeded", {"Ready": (True, ending), "Complete": (True, ending)}
    brief = Cause(ending.reason, _first_line(ending))
    return "Failed", {
        "Ready": (False, brief),
        "Complete": (False, brief),
        "Failed": (True, ending),
        "Stalled": (True, brief),
    }


def advice(search: Search) -> Facts:
    history, fidelity = search.history, search.spec.fidelity
    if not (fidelity and search.scheduler.checks and history.finished and not history.rungs[history.levels[0]]):
        return {}
    message = (
        f"Trials give no step, so none can be stopped early. Print {fidelity.name}=N with each result, "
        "pass step= to trial.report, or set fidelity.countReports."
    )
    return {"Pruning": (False, Cause("NoSteps", message))}


def state(status: StudyStatus, generation: int | None, phase: StudyPhase, facts: Facts) -> StudyStatus:
    """The status with this phase and these conditions, each dated from when it last changed."""
    since = {(old.type, old.status == "True"): old.last_transition_time for old in status.conditions}
    conditions = [
        Condition(
            type=kind,
            status="True" if holds else "False",
            reason=cause.reason,
            message=cause.message,
            last_transition_time=since.get((kind, holds)) or timestamp(),
            observed_generation=generation,
        )
        for kind, (holds, cause) in facts.items()
    ]
    return status.model_copy(update={"phase": phase, "conditions": conditions, "observed_generation": generation or 0})


async def write(store: Store, old: StudyStatus, new: StudyStatus) -> None:
    """Stores the new status, and announces each reason that is new in it."""
    await store.update_status(new)
    known = {condition.reason for condition in old.conditions} | {STARTING.reason}
    fresh = {c.reason: c for c in new.conditions if c.reason not in known and c.type != "Complete"}
    for reason, condition in fresh.items():
        warning = condition.type in ("Waiting", "Pruning", "Stalled")
        await store.announce(Cause(reason, condition.message), warning=warning)


def trial_news(trial: Record) -> Cause | None:
    if not trial.cause or trial.phase not in ("Failed", "Pending") or trial.cause == SUSPENDED:
        return None
    reason, verb = ("TrialFailed", "failed") if trial.phase == "Failed" else ("TrialRepeated", "will run again")
    return Cause(reason, f"Trial {trial.number} {verb}: {trial.cause.reason}: {_first_line(trial.cause)}")


def _first_line(cause: Cause) -> str:
    return cause.message.partition("\n")[0]
