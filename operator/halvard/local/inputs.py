"""Keeps a study from going on, or giving its old result, once its task's data or its script have changed."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from halvard.api.revisions import digest
from halvard.api.study import Study
from halvard.local.files import write_atomically
from halvard.local.folder import FORMAT, LocalError, StudyFolder

CHUNK_BYTES = 1 << 20
SCRIPTS = (".py", ".sh", ".r", ".jl", ".js")


def check_data(study: Study, folder: StudyFolder, project: Path) -> None:
    """Notes the data until the survey has read them, and from then on compares. What is gone has not changed."""
    if not (task := study.spec.task):
        return
    tables = [task.settings, *(task.settings.get("related") or [])]
    paths = {table["data"]: project / table["data"] for table in tables}
    now = {name: _checksum(path) for name, path in paths.items() if os.access(path, os.R_OK)}
    program, surveyed = digest(study.spec), study.status.task
    noted = folder.data_checksums()
    if not (surveyed and surveyed.describes(program) and program in noted):
        _note(folder, noted | {program: now})
    elif changed := [name for name, checksum in now.items() if noted[program].get(name, checksum) != checksum]:
        raise LocalError(
            f"{', '.join(changed)} changed after this study read it, so its trials and its model are of the old data.\n"
            f"To start afresh, remove {folder.path} or choose another with --dir."
        )


def check_script(study: Study, folder: StudyFolder, project: Path) -> None:
    """Until a trial has a score, the script may be mended freely."""
    if study.spec.task or not (trial := study.spec.trial):
        return
    words = [*(trial.command or []), *(trial.args or [])]
    modules = [module for flag, module in pairwise(words) if flag == "-m"] + [(trial.function or "").partition(":")[0]]
    names = [*words, *(f"{module.replace('.', '/')}.py" for module in modules)]
    scripts = (name for name in names if name.lower().endswith(SCRIPTS) and os.access(project / name, os.R_OK))
    now = {name: _checksum(project / name) for name in scripts}
    program, counts = digest(study.spec), study.status.trials
    before = folder.data_checksums().get(program, {}) if counts.succeeded + counts.pruned + counts.paused else {}
    if changed := [name for name, checksum in now.items() if before.get(name, checksum) != checksum]:
        raise LocalError(
            f"{', '.join(changed)} changed after trials were scored, so new scores may not compare with theirs.\n"
            "To search on from them in a new revision, add or change a variable in trial.env.\n"
            f"If the edit changes no score, remove {folder.data_file}. To start afresh, remove {folder.path}."
        )
    _note(folder, {program: now})


def _note(folder: StudyFolder, checksums: dict[str, dict[str, int]]) -> None:
    write_atomically(folder.data_file, json.dumps({"format": FORMAT, "data": checksums}) + "\n")


def _checksum(path: Path) -> int:
    """A folder of images counts by its files' names and sizes. Times would change with every copy or checkout."""
    checksum = 0
    if path.is_dir():
        return zlib.crc32(json.dumps(sorted(_sizes(str(path), ""))).encode())
    if path.is_file():  # a pipe can be read only once
        with path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                checksum = zlib.crc32(chunk, checksum)
    return checksum


def _sizes(folder: str, prefix: str) -> Iterator[tuple[str, int]]:
    with suppress(PermissionError), os.scandir(folder) as entries:
        for entry in (entry for entry in entries if not entry.name.startswith(".")):
            if entry.is_dir(follow_symlinks=not prefix):  # a class may be a link, and deeper ones could loop
                yield from _sizes(entry.path, f"{prefix}{entry.name}/")
            elif entry.is_file():
                yield prefix + entry.name, entry.stat().st_size
