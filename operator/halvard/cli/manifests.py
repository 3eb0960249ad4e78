"""Reading manifests, and the `validate` command."""

import sys
from pathlib import Path

from halvard.api.manifest import read_study
from halvard.api.study import Study
from halvard.api.validation import InvalidStudyError, cluster_problems
from halvard.cli.errors import BAD_INPUT, BadInputError
from halvard.cli.terminal import plain
from halvard.cli.text import listed


def read(path: Path) -> Study:
    try:
        return read_study(path)
    except InvalidStudyError as error:
        problems = [line.removeprefix(f"{path}: ") for line in str(error).splitlines()]
        raise BadInputError(f"{path}:{listed(problems)}") from error


def validate(paths: tuple[Path, ...], for_cluster: bool) -> None:
    all_valid = True
    for path in paths:
        try:
            print(plain(_verdict(path, for_cluster)), flush=True)
        except BadInputError as error:
            error.show()
            all_valid = False
    if not all_valid:
        sys.exit(BAD_INPUT)


def _verdict(path: Path, for_cluster: bool) -> str:
    problems = cluster_problems(read(path))
    if not problems:
        return f"{path} is valid."
    if for_cluster:
        raise BadInputError(f"{path} cannot run on a cluster:{listed(problems)}")
    return f"{path} is valid for `halvard run`. A cluster needs more:{listed(problems)}"
