"""The commands that only read: `trials`, `best`, `status` and `logs`."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from halvard.api import results
from halvard.api.searched import searched_spec
from halvard.api.trial import Trial
from halvard.cli import exports, tables
from halvard.cli.errors import BadInputError, NoResultError
from halvard.cli.terminal import Terminal, plain
from halvard.studies import Source, StudyError, open_study


@contextmanager
def opened(study: str, namespace: str | None, context: str | None) -> Iterator[Source]:
    """Whatever goes wrong with the study ends the command with a sentence."""
    try:
        yield open_study(study, namespace, context)
    except StudyError as error:
        raise BadInputError(str(error)) from error


def trials(source: Source, output: str) -> None:
    study, found = source.study(), source.trials()
    front = {result.trial for result in results.front(study.spec, results.ranked(study.spec, found))}
    if output == "json":
        exports.print_json(found)
    elif output == "csv":
        exports.print_trials_csv(searched_spec(study), found, front)
    else:
        best = study.status.best
        Terminal().print_table(tables.trial_table(study.spec, found, best.trial if best else None, front))


def best(source: Source, output: str) -> None:
    study = source.study()
    if study.status.best is None:
        within = " within its constraints" if study.spec.constraints else ""
        revision = f"revision {study.status.revision} of " if study.status.revision > 1 else ""
        within += " and still fits" if study.status.set_aside else ""
        name = f"{revision}{study.metadata.name}"
        raise NoResultError(f"No trial of {name} has succeeded{within}, so there is no best one.")
    trial = source.trial(study.status.best.trial)
    if trial is None:
        raise NoResultError(f"The best trial, {study.status.best.trial}, was deleted. `halvard status` still shows it.")
    if output == "json":
        exports.print_json(trial)
    elif output == "csv":
        exports.print_trials_csv(searched_spec(study), [trial], {trial.spec.number})
    else:
        tables.show_best(Terminal(), trial)


def status(source: Source, output: str) -> None:
    study = source.study()
    if output == "json":
        exports.print_json(study)
    elif output == "csv":
        exports.print_status_csv(study)
    else:
        tables.show_status(Terminal(), study)


def logs(source: Source, number: int | None, follow: bool) -> None:
    study = source.study()
    trial = _latest(source) if number is None else source.trial(number)
    if trial is None:
        raise BadInputError(f"{study.metadata.name} has no trial {'yet' if number is None else number}.")
    if number is None:
        click.echo(f"Trial {trial.spec.number}:", err=True)

    lines = source.log(trial, follow=follow)
    if lines is None:
        _print_kept_output(source.trial(trial.spec.number) or trial)  # it may have ended meanwhile
        return
    for line in lines:
        last_redraw = line.decode(errors="replace").rstrip("\r\n").rpartition("\r")[2]
        print(plain(last_redraw), flush=follow)


def _latest(source: Source) -> Trial | None:
    """The newest trial that is running, or else the newest."""
    return max(source.trials(), key=lambda trial: (trial.status.phase == "Running", trial.spec.number), default=None)


def _print_kept_output(trial: Trial) -> None:
    if trial.status.output:
        click.echo(f"Trial {trial.spec.number} is not running, so this is only the end of its output.", err=True)
        print(plain(trial.status.output).rstrip("\n"))
    else:
        click.echo(f"Trial {trial.spec.number} has no output.", err=True)
