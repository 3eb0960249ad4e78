"""Opens the source that a study names."""

from __future__ import annotations

import socket
import time
from collections.abc import Mapping
from pathlib import Path

from halvard_trial import placeholders
from halvard_trial.protocol import Assignment
from halvard_trial.sources.base import Source
from halvard_trial.sources.endpoint import Endpoint
from halvard_trial.sources.file import File
from halvard_trial.sources.prometheus import Prometheus
from halvard_trial.sources.prometheus_api import Api
from halvard_trial.sources.tensorboard import TensorBoard


def open_source(assignment: Assignment, env: Mapping[str, str], since: float) -> Source | None:
    """None for the output. Whatever was written before the time `since` is not this run's.

    A worker gives infinity, as its program has yet to start. So a file server's clock does not come into it.
    """
    source = assignment.source
    values = {"HOSTNAME": socket.gethostname(), **env, **placeholders.values_of(assignment, assignment.start)}

    def located(path: str) -> Path:
        return Path(assignment.working_dir or "", placeholders.expand(path, values)).absolute()

    if "file" in source:
        return File(located(source["file"]), since)
    if "tensorboard" in source:
        return TensorBoard(assignment, located(source["tensorboard"]), since)
    if "endpoint" in source:
        return Endpoint(assignment)
    if server := source.get("prometheus"):
        authorities = located(server["caFile"]) if "caFile" in server else None
        return Prometheus(assignment, Api(server, env, authorities), values, min(since, time.time()))
    return None
