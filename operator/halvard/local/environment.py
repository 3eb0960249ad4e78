"""Stand-ins for what an image and a pod give a trial: a working directory and environment variables."""

import os
import socket
import sys
from collections.abc import Mapping
from pathlib import Path

from halvard.api.spec import StudySpec
from halvard.api.template import TrialTemplate
from halvard.control import nodes
from halvard.control.assignment import fixed_env
from halvard.local.folder import LocalError
from halvard_trial.placeholders import expand


def working_directory(template: TrialTemplate, manifest_folder: Path) -> Path:
    if template.resource:
        raise LocalError("spec.trial.resource: needs a cluster. Apply the study to one, or give a command instead.")
    if not (template.command or template.function):
        raise LocalError("spec.trial.command: is needed here, where there is no image. Name its entry point.")
    declared = Path(template.working_dir or ".")
    if (manifest_folder / declared).is_dir():
        return (manifest_folder / declared).resolve()
    if declared.is_absolute():  # a path inside the image
        return manifest_folder.resolve()
    raise LocalError(f"spec.trial.workingDir: there is no folder {manifest_folder / declared}.")


def lone_node(template: TrialTemplate | None) -> dict[str, str]:
    """A trial that has several nodes on a cluster is the only one of its own here."""
    if not template or template.nodes == 1:
        return {}
    with socket.create_server(("127.0.0.1", 0)) as free:
        return nodes.variables(0, 1, template.gpus, *free.getsockname())


def worker_environment(spec: StudySpec, inherited: Mapping[str, str]) -> dict[str, str]:
    environment = dict(inherited)
    if not (inherited.get("VIRTUAL_ENV") or inherited.get("CONDA_PREFIX")):
        environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), inherited.get("PATH", os.defpath)])
    return environment | _declared(spec, inherited)


def _declared(spec: StudySpec, inherited: Mapping[str, str]) -> dict[str, str]:
    declared: dict[str, str] = {}
    for variable in fixed_env(spec):
        if variable.value_from is None:
            declared[variable.name] = expand(variable.value or "", declared)
        elif variable.name in inherited:
            declared[variable.name] = inherited[variable.name]
        elif not any(isinstance(source, dict) and source.get("optional") for source in variable.value_from.values()):
            raise LocalError(
                f"spec.trial.env: {variable.name} has a valueFrom, which only a cluster can read. "
                f"Set {variable.name} in your environment to run the study here."
            )
    return declared
