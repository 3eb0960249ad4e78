"""Turns the search's decision into a worker's orders."""

from pathlib import PurePath

from halvard.api import names
from halvard.api.energy import EnergySettings
from halvard.api.spec import StudySpec
from halvard.api.study import Study
from halvard.api.template import EnvVar
from halvard.api.trial import Trial
from halvard.control.energy import requests
from halvard.control.ports import Workspace
from halvard.search import Search
from halvard.search.record import Record
from halvard_trial import placeholders
from halvard_trial.duration import seconds
from halvard_trial.protocol import TRAINING_JOULES, Assignment


def fixed_env(spec: StudySpec) -> list[EnvVar]:
    """The variables that are the same for every trial, and so belong to the worker itself."""
    varying = _varying_env(spec)
    return [variable for variable in (spec.trial and spec.trial.env) or [] if variable.name not in varying]


def run_id(trial: Record) -> str:
    instance = f"-{len(trial.instances)}" if trial.instances else ""
    return f"{trial.number}-{trial.attempt}-{float(trial.target or 0)}{instance}"


def stored_run_id(trial: Trial) -> str:
    return run_id(Record.of(trial, trial.spec.params))


def assign(study: Study, search: Search, trial: Record, workspace: Workspace, prints: int | None) -> Assignment:
    spec, template, fidelity = study.spec, study.spec.trial, study.spec.fidelity
    assert template
    job, directory = search.job(trial.number), PurePath(workspace.directory)
    # Outside the trials' directories, which their programs are free to empty.
    snapshots = directory.parent.with_name("snapshots") if search.choice.scheduler == "pbt" else None
    origin = job.trial if job.parent is None else job.parent
    metrics, energy = search.history.goals.names, spec.energy or EnergySettings()
    return Assignment(
        run=run_id(trial),
        study=study.metadata.name,
        number=trial.number,
        name=names.trial_name(study.metadata, trial.number),
        params=job.params,
        inactive=[parameter.name for parameter in spec.parameters if parameter.name not in trial.params],
        objectives=[name for name in metrics if name != TRAINING_JOULES],
        directory=str(directory if job.instance is None else directory / "instances" / str(job.instance)),
        log_directory=workspace.directory,
        snapshots=str(snapshots / str(job.trial)) if snapshots else None,
        origin=str(snapshots / str(origin)) if snapshots and job.start else None,
        function=template.function,
        command=template.argv,
        env=_varying_env(spec),
        source=template.metrics.dump() if template.metrics else {},
        working_dir=workspace.working_dir,
        timeout=seconds(template.timeout) if template.timeout else None,
        fresh=trial.rerun or not template.reuses_workers,
        fidelity=fidelity.name if fidelity else None,
        start=job.start,
        resource=job.resource,
        pauses=trial.target != search.scheduler.full,
        restores=spec.promotion != "restart",
        rungs=search.scheduler.checks,
        count_reports=bool(fidelity and fidelity.count_reports),
        prints_per_step=prints,
        has_gpus=requests(template)[1] > 0,
        watts_a_core=energy.watts_per_core,
        watts_a_gpu=energy.watts_per_gpu,
        reports_energy=TRAINING_JOULES in metrics,
    )


def _varying_env(spec: StudySpec) -> dict[str, str]:
    per_trial = {*placeholders.TRIAL_NAMES, *(parameter.name for parameter in spec.parameters)}
    per_trial.update(axis.name for axis in (spec.fidelity, spec.instances) if axis)
    varying: dict[str, str] = {}
    for variable in (spec.trial and spec.trial.env) or []:
        if variable.value and any(name in per_trial or name in varying for name in placeholders.names(variable.value)):
            varying[variable.name] = variable.value
    return varying
