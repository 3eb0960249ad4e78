"""The `run` command."""

import asyncio
import os
import signal
from pathlib import Path

from halvard.api.revisions import Revision
from halvard.api.spec import StudySpec
from halvard.api.study import Study, StudyStatus
from halvard.cli import manifests, text
from halvard.cli.errors import BAD_INPUT, FAILED, BadInputError, exit_code_for
from halvard.cli.progress import progress
from halvard.cli.tables import model_rows, show_best, show_front
from halvard.cli.terminal import Terminal
from halvard.control.assignment import fixed_env
from halvard.language import client
from halvard.local.archive import FolderArchive
from halvard.local.claim import claim
from halvard.local.environment import worker_environment, working_directory
from halvard.local.fitting import failure, require_libraries
from halvard.local.folder import DEFAULT_PARENT, LocalError, StudyFolder
from halvard.local.launcher import LocalLauncher


def run(path: Path, directory: Path | None) -> int:
    """Gives the exit code."""
    manifest, terminal = manifests.read(path), Terminal()
    spec = manifest.spec
    if spec.trial is None:
        raise BadInputError("spec.trial: say what each trial runs.")
    folder = StudyFolder(directory or DEFAULT_PARENT / manifest.metadata.name)
    try:
        if spec.task:
            require_libraries(task=spec.task.trainer)
        if spec.search.sampler == "llm":
            from halvard.language.adviser import endpoint_for

            endpoint_for(spec)
        project = working_directory(spec.trial, path.parent)
        launcher = LocalLauncher(spec, folder, project, _environment(spec))
        archive = FolderArchive(path, folder)
        if spec.warm_start and not (folder.holds_study() and folder.study().status.next_trial):
            from halvard.local.runner import check_sources

            asyncio.run(check_sources(spec, archive))
        with claim(folder, manifest) as study:
            status, stopped_by = _run_with_progress(terminal, study, folder, launcher, archive)
    except (LocalError, client.LanguageError) as error:
        raise BadInputError(str(error)) from error

    _conclude(terminal, status, folder)
    if status.phase == "Failed":
        return BAD_INPUT if failure(status)[0] == "BadData" else FAILED
    if stopped_by and status.phase != "Succeeded":
        return exit_code_for(stopped_by)
    return FAILED if status.phase == "Succeeded" and not (status.best or (status.task and status.task.model)) else 0


def _environment(spec: StudySpec) -> dict[str, str]:
    """A trial that printed its environment would put the model's key in its log, so it has that only if it asks."""
    environment = worker_environment(spec, os.environ)
    if all(variable.name != client.KEY for variable in fixed_env(spec)):
        environment.pop(client.KEY, None)
    return environment


def _run_with_progress(
    terminal: Terminal, study: Study, folder: StudyFolder, launcher: LocalLauncher, archive: FolderArchive
) -> tuple[StudyStatus, signal.Signals | None]:
    earlier = folder.trials()
    terminal.say(f"{'Carrying on with' if earlier else 'Starting'} {study.metadata.name} in {folder.path}", "bold")
    revision = Revision.of(study.spec, earlier)
    if earlier and not any(map(revision.holds, earlier)):
        terminal.say(f"The edit starts revision {revision.number}, with a fresh budget. Earlier results only guide it.")
    for shortfall in launcher.gpus.shortfalls():
        terminal.say(f"Warning: {shortfall}", "yellow")

    from halvard.local.runner import run_study  # brings in numpy and scipy, which a refusal need not wait for

    with progress(terminal, study, earlier) as observer:
        return asyncio.run(run_study(study, folder, launcher, archive, observer))


def _conclude(terminal: Terminal, status: StudyStatus, folder: StudyFolder) -> None:
    reasons = {condition.type: condition.message for condition in status.conditions if condition.status == "True"}
    if status.phase == "Succeeded":
        terminal.say(f"The study is complete. {reasons.get('Complete', '')}", "green")
    elif status.phase == "Failed":
        terminal.say(f"The study failed. {reasons.get('Failed', '')}", "red")
    elif folder.study().spec.suspend:
        terminal.say("The study is suspended. To carry on, set spec.suspend to false and run it again.", "yellow")
    else:
        terminal.say("Stopped. To carry on, run the same command again.", "yellow")
    terminal.say(f"Trials: {text.counts(status.trials)}")
    if status.task:
        for label, words in model_rows(status.task):
            terminal.say(f"{label}: {words}", "bold")
    elif status.best and (best := folder.trial(status.best.trial)):
        show_best(terminal, best)
    show_front(terminal, folder.study())
    if status.phase == "Succeeded" and folder.study().spec.publish:
        terminal.say(f"The best settings are published in {folder.published_file}")
    terminal.say(f"The results and logs are in {folder.path}")
