"""The `fit` command."""

import asyncio
import dataclasses
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_camel

from halvard.api.study import Study
from halvard.api.tasks.architecture import Architecture
from halvard.api.tasks.forecasting import Forecasting
from halvard.api.tasks.tabular import Tabular
from halvard.api.validation import InvalidStudyError
from halvard.cli import models
from halvard.cli.errors import BadInputError, NoResultError, exit_code_for
from halvard.cli.progress import progress
from halvard.cli.terminal import Terminal
from halvard.local.archive import FolderArchive
from halvard.local.claim import claim
from halvard.local.environment import worker_environment
from halvard.local.fitting import Fit, failure, require_libraries
from halvard.local.folder import LocalError, StudyFolder
from halvard.local.launcher import LocalLauncher

_RELATED_FIELD = re.compile(r",\s*(key|parent|parent[-_]?[kK]ey|time)=")


def task_of(data: Path, options: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The task's name and its settings, from the options that are named after its fields."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if data.is_dir() or data.suffix.lower() == ".npz":
        return "architecture", _for_images(data, given)
    if "target" not in given:
        _table(data)
        raise BadInputError("--target: name the column to predict. For images, give a folder or an .npz file.")
    if stray := next((name for name in given if name in Architecture.model_fields.keys() - Tabular.model_fields), None):
        raise BadInputError(f"{_option(stray)} is for images, in a folder or an .npz file, and {data} is neither.")
    forecasts = "horizon" in given
    if stray := next(
        (name for name in given if name not in (Forecasting if forecasts else Tabular).model_fields), None
    ):
        raise BadInputError(f"{_option(stray)} {'does not go with' if forecasts else 'needs'} --horizon.")
    if "models" in given:
        given["models"] = [name.strip() for name in given["models"].split(",")]
    if "related" in given:
        given["related"] = [*map(_related, given["related"])]
    settings = {to_camel(name): value for name, value in given.items()}
    return "forecasting" if forecasts else "tabular", settings | {"data": _table(data)}


def _for_images(data: Path, given: dict[str, Any]) -> dict[str, Any]:
    if stray := next((name for name in given if name not in Architecture.model_fields), None):
        raise BadInputError(
            f"{_option(stray)} is for tables, and {data} is read as images. Leave it out, or give a table."
        )
    path = str(data.absolute()) if data.is_dir() else _table(data)
    return {to_camel(name): value for name, value in given.items()} | {"data": path}


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def fit(request: Fit, directory: Path | None) -> int:
    """Gives the exit code."""
    terminal, output = Terminal(), request.output
    request = dataclasses.replace(request, output=output.resolve())
    previous = Path(f"{request.output}.previous")
    try:
        require_libraries(task=request.task)
        _study(request)
        replaces = _check_output(output)
        with _fresh(directory) as folder, _keeping(request.output, previous) if replaces else nullcontext():
            terminal.say(f"Fitting {request.settings.get('target', 'a network')}{_budget(request)}", "bold")
            if replaces:
                terminal.say(f"The new model will replace the one in {output}, kept as {previous.name}.", "yellow")
            from halvard.local.runner import run_study  # slow, so before the time that is left is worked out

            with claim(folder, _study(request)) as study, progress(terminal, study, [], brief=True) as observer:
                # Workers start in the study's folder, where no file of the user's can shadow a library,
                # unless they have to find the user's own space.
                home = Path.cwd() if ":" in request.settings.get("space", "") else folder.path.resolve()
                environment, archive = worker_environment(study.spec, os.environ), FolderArchive(output, folder)
                launcher = LocalLauncher(study.spec, folder, home, environment)
                status, stopped_by = asyncio.run(run_study(study, folder, launcher, archive, observer))
    except LocalError as error:
        raise BadInputError(str(error)) from error

    if status.task and status.task.model:
        models.show(terminal, models.report(output), most=models.LEADERS, summary=status.task.summary)
        terminal.say(f"The model is in {output}", "green")
        return 0
    kept = f"\n{output} is still the earlier model." if output.exists() else ""
    if stopped_by:
        terminal.say(f"Stopped, so no model was saved.{kept}", "yellow")
        return exit_code_for(stopped_by)
    reason, message = failure(status)
    if reason == "NoResult" and request.budget and not status.trials.failed:
        message = f"No model could be trained in {request.budget:g} s. Give it more with --seconds."
    raise (BadInputError if reason == "BadData" else NoResultError)(_in_options(message) + kept)


def _study(request: Fit) -> Study:
    try:
        return request.study()
    except InvalidStudyError as error:
        message = str(error)
        for index, metric in enumerate(request.limits):
            message = re.sub(rf"spec\.constraints\[{index}\](\.metric)?", _option(f"max_{metric}"), message)
        raise BadInputError(_in_options(message)) from error


def _in_options(message: str) -> str:
    """With the options that the user typed in place of a manifest's fields."""
    return re.sub(
        r"(?:spec\.)?task\.(?:tabular|forecasting|architecture)\.(\w+)(?:\[\d+\])?\.?(\w*)(?<!\.)",
        lambda found: f"--{re.sub('(?=[A-Z])', '-', found[1]).lower()} {found[2]}".strip().replace("--data", "DATA"),
        message,
    )


def _budget(request: Fit) -> str:
    trials = "trial" if request.trials == 1 else "trials"
    limits = [f"{amount:g} {unit}" for amount, unit in ((request.budget, "s"), (request.trials, trials)) if amount]
    return f" in {' or '.join(limits)}"


def _related(words: str) -> dict[str, str]:
    file, *rest = _RELATED_FIELD.split(words)
    if "key" not in rest[::2]:
        raise BadInputError(f"--related {words}: name the column that joins it, as in {file},key=customer.")
    names = ["parentKey" if len(name) > len("parent") else name for name in rest[::2]]
    return {"data": _table(Path(file)), **dict(zip(names, rest[1::2], strict=True))}


def _table(path: Path) -> str:
    if not path.is_file():
        raise BadInputError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
    return str(path.absolute())


def _check_output(path: Path) -> bool:
    """Whether there is an earlier model. What would stop the new one is better heard now than after the search."""
    models.check_output(path)
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise BadInputError(f"The model cannot be written in {folder}. Choose another place with --output.")
    return path.exists()


@contextmanager
def _keeping(model: Path, previous: Path) -> Iterator[None]:
    """A forgotten --output loses no model. The new one lands by a rename, so the open file is still the old one."""
    with model.open("rb") as earlier:
        try:
            yield
        finally:
            if model.exists() and not os.path.samestat(os.fstat(earlier.fileno()), model.stat()):
                with previous.open("wb") as copy:
                    shutil.copyfileobj(earlier, copy)


@contextmanager
def _fresh(directory: Path | None) -> Iterator[StudyFolder]:
    """A fit is never carried on, so nothing that it knows of the data can be stale."""
    if directory and directory.exists() and not (directory.is_dir() and not any(directory.iterdir())):
        raise BadInputError(f"{directory} is not an empty folder. Remove it, or choose another with --dir.")
    with tempfile.TemporaryDirectory(prefix="halvard-fit-", ignore_cleanup_errors=True) as scratch:
        yield StudyFolder(directory or Path(scratch))
