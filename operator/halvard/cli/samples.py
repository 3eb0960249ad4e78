"""A saved log, metrics file, page or TensorBoard folder, as the lines that a trial's reader would have got."""

import math
import re
import threading
from collections.abc import Iterator
from pathlib import Path

from halvard.cli.errors import BadInputError
from halvard_trial.output.notes import note
from halvard_trial.output.records import record
from halvard_trial.protocol import Assignment
from halvard_trial.sources.base import Unreadable, failure
from halvard_trial.sources.endpoint import page_values
from halvard_trial.sources.file import encoding, last_line
from halvard_trial.sources.gauges import whole
from halvard_trial.sources.tensorboard import TensorBoard

MAX_BYTES = 256 * 2**20

# What `kubectl logs` adds with --prefix and with --timestamps.
_KUBECTL = re.compile(r"^(?:\[pod/[^\s\]]+\] )?(?:\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7,9}(?:Z|[-+]\d\d:\d\d) )?", re.M)


def lines(path: Path, assignment: Assignment) -> Iterator[str]:
    if "prometheus" in assignment.source:
        raise BadInputError("The study's metrics come from a Prometheus server, so --log has nothing to show.")
    try:
        if "tensorboard" in assignment.source:
            if not path.is_dir():
                raise BadInputError(f"{path} is not a folder; give the one that holds the TensorBoard event files.")
            yield from TensorBoard(assignment, path, since=-math.inf).finish(threading.Event())
        elif "endpoint" in assignment.source:
            yield _page(path, assignment)
        elif "file" in assignment.source:
            earlier, line_break, last = _text(path).rpartition("\n")
            yield earlier + line_break + last_line(last, path)
        else:
            yield _KUBECTL.sub("", _text(path))
    except Unreadable as problem:
        yield failure(problem)
    if assignment.source:
        yield "\n" + note("source", str(path))


def _page(path: Path, assignment: Assignment) -> str:
    try:
        values = page_values(re.sub("\r\n?", "\n", _text(path)), assignment)
    except ValueError as error:
        raise BadInputError(f"{path} is not in Prometheus's text format ({error}); save the page with curl.") from error
    return record(assignment, whole(values.pop(assignment.fidelity or "", None)), values)


def _text(path: Path) -> str:
    if path.is_dir():
        raise BadInputError(f"{path} is a folder; give a file, or set trial.metrics.tensorboard.")
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise BadInputError(f"{path} is over {MAX_BYTES >> 20} MiB; give the log of a shorter run.")
    return content.decode(encoding(content), errors="replace").replace("\ufeff", "")
