"""Studies and trials laid out for people."""

from collections.abc import Container

from rich.table import Column, Table
from rich.text import Text

from halvard.api import results
from halvard.api.revisions import Revision
from halvard.api.spec import StudySpec
from halvard.api.study import Study
from halvard.api.tasks import TaskStatus
from halvard.api.trial import Trial
from halvard.cli import text
from halvard.cli.terminal import Terminal, plain
from halvard_trial.placeholders import spell

PHASE_STYLES = {"Running": "cyan", "Succeeded": "green", "Failed": "red", "Paused": "yellow", "Suspended": "yellow"}


def trial_table(
    spec: StudySpec, trials: list[Trial], best: int | None, front: Container[int], *, crop: bool = False
) -> Table:
    metrics = spec.judged_metrics
    counting = {trial.spec.number for trial in results.counting(spec, trials)}
    revision = Revision.of(spec, trials)
    revised = not all(map(revision.holds, trials))
    table = Table(
        Column("Trial", justify="right", no_wrap=True),
        *([Column("Revision", justify="right", no_wrap=True)] if revised else []),
        Column("Phase", no_wrap=True),
        *(Column(text.single_line(metric), no_wrap=True) for metric in metrics),
        Column("Time", justify="right", no_wrap=True),
        Column("Settings", overflow="fold", no_wrap=crop, ratio=1),
        box=None,
        pad_edge=False,
        expand=crop,
    )
    for trial in trials:
        status, is_best = trial.status, trial.spec.number == best
        phase: str = "Infeasible" if results.is_infeasible(spec, trial) else status.phase
        if trial.spec.number not in counting:
            phase = "Set aside" if revision.holds(trial) else status.phase
        stands = phase == "Succeeded" and revision.holds(trial)
        values = [text.result(spec, trial, metric) for metric in metrics]
        if status.phase == "Failed":
            values[0] = text.single_line(status.reason or "")
        table.add_row(
            f"{'* ' if is_best else '+ ' if trial.spec.number in front else ''}{trial.spec.number}",
            *([str(trial.spec.revision)] if revised else []),
            Text(phase, PHASE_STYLES.get(phase, "dim")),
            *(Text(value, "" if stands else "dim") for value in values),
            text.duration(status.seconds) if status.seconds else "",
            Text(text.pairs(trial.spec.params, 3 if crop else 5), overflow="ellipsis" if crop else None),
            style="bold" if is_best else None,
        )
    return table


def show_best(terminal: Terminal, trial: Trial) -> None:
    """Settings are given in full, since they will be copied."""
    terminal.say(f"Best: trial {trial.spec.number}, with {text.pairs({**trial.status.metrics})}", "bold")
    for name, value in trial.spec.params.items():
        terminal.say(f"  {name}: {spell(value)}")


def show_front(terminal: Terminal, study: Study) -> None:
    if not study.status.front:
        return
    metrics = study.spec.judged_metrics
    columns = [Column(text.single_line(metric), no_wrap=True) for metric in metrics]
    table = Table(Column("Trial", justify="right"), *columns, Column("Settings", overflow="fold"), box=None)
    for result in study.status.front:
        values = (text.short(result.metrics[metric]) for metric in metrics)
        table.add_row(str(result.trial), *values, text.pairs(result.params))
    terminal.say("Pareto front", "bold")
    terminal.print(table)


def show_status(terminal: Terminal, study: Study) -> None:
    status = study.status
    rows = [("Study", study.metadata.name), ("Phase", status.phase)]
    if status.revision > 1:
        rows.append(("Revision", str(status.revision)))
    if status.sampler:
        rows.append(("Search", f"sampler {status.sampler}, scheduler {status.scheduler}"))
    if status.strategy:
        rows.append(("Strategy", status.strategy))
    rows += [("Trials", text.counts(status.trials)), ("Time", text.duration(status.active_seconds))]
    if status.energy:
        rows.append(("Energy", status.energy.words))
    if status.set_aside:
        rows.append(("Set aside", f"{status.set_aside} of these, for no longer fitting the spec"))
    if status.best:
        rows.append(("Best", f"trial {status.best.trial}, with {text.pairs({**status.best.metrics})}"))
        rows.append(("Settings", text.pairs(status.best.params)))
        if stages := status.best.schedule:
            rows.append(("Schedule", "\n".join(f"from step {s.step}: {text.pairs(s.params)}" for s in stages)))
    if task := status.task:
        told = [("Data", text.pairs({**task.data})), ("Notes", task.notes), *model_rows(task)]
        rows += [(label, words.strip()) for label, words in told if words]
    rows += [
        (condition.type, f"{condition.reason}: {condition.message}" if condition.message else condition.reason)
        for condition in status.conditions
        if _is_news(condition.type, condition.status == "True")
    ]
    for label, value in rows:
        indented = plain(value).replace("\n", "\n" + " " * 11)
        terminal.print(Text.assemble((f"{plain(label):<10} ", "bold"), indented), soft_wrap=True)
    show_front(terminal, study)


def model_rows(task: TaskStatus) -> list[tuple[str, str]]:
    rows = [("Result", task.summary), ("Scores", text.pairs({**(task.scores or {})}, 4)), ("Model", task.model)]
    return [(label, words.strip()) for label, words in rows if words]


def _is_news(condition: str, holds: bool) -> bool:
    if condition in ("Ready", "Stalled"):  # these repeat the others, for Helm and Flux
        return False
    return not holds if condition == "Pruning" else holds
