"""Reads the page that a program serves for Prometheus."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress

from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from halvard_trial.duration import seconds
from halvard_trial.output.counter import singular
from halvard_trial.output.notes import note
from halvard_trial.protocol import Assignment
from halvard_trial.sources import web
from halvard_trial.sources.base import Source, Unreadable
from halvard_trial.sources.gauges import Gauges

_HOSTS = ("127.0.0.1", "[::1]")
_OF_THE_LIBRARY = ("python_", "process_", "go_", "promhttp_")


class Endpoint(Source):
    def __init__(self, assignment: Assignment) -> None:
        endpoint = assignment.source["endpoint"]
        self.interval = seconds(endpoint["interval"])
        self.port: int = endpoint["port"]
        self._urls = [f"http://{host}:{self.port}{endpoint['path']}" for host in _HOSTS]
        self._assignment = assignment
        self._gauges = Gauges(assignment)
        self._trouble = "nothing answered"  # empty once a page has been read
        self._has_answered = False  # at the last try
        self._objectives: list[list[float | None]] = []  # on the last two pages

    def poll(self) -> Iterator[str]:
        self._has_answered = False
        if (page := self.fetch()) is None:
            return
        try:
            values = page_values(page, self._assignment)
        except ValueError as problem:
            self._trouble = self._trouble and f"the page is not in Prometheus's text format: {problem}"
            return
        self._trouble, self._has_answered = "", True
        self._objectives = [*self._objectives[-1:], [values.get(name) for name in self._assignment.objectives]]
        yield from self._gauges.update(values)

    def finish(self, is_dropped: threading.Event) -> Iterator[str]:
        yield from self.poll()  # one of the program's children may still serve it
        if not self._has_answered and self._objectives and self._objectives[:-1] != self._objectives[-1:]:
            remedy = f"keep it up for {max(1, 4 * self.interval):g} s after its last value"
            yield note("warning", f"the metrics were still changing as the program ended, so one may be lost; {remedy}")
        yield from self._gauges.finish(is_final=self._has_answered)

    def describe(self) -> str:
        return self._urls[0] + (self._trouble and f", where {self._trouble}")

    def fetch(self) -> str | None:
        for url in self._urls:
            with suppress(web.Unavailable):
                status, body = web.get(url, {"Accept": "text/plain; version=0.0.4"})
                if status == 200:
                    # The format ends each line, so one without an end was cut off as the program exited.
                    return body.decode(errors="replace").rpartition("\n")[0]
                self._trouble = self._trouble and f"the answer was HTTP {status}"
        return None


def page_values(page: str, assignment: Assignment) -> dict[str, float]:
    """An objective is a series' name, with as many of its labels as it takes to tell it from others."""
    samples = _samples(page)
    extras = (sample for sample in samples if not sample.name.startswith(_OF_THE_LIBRARY))
    values = {_spell(sample): sample.value for sample in extras if not sample.name.endswith(("_created", "_bucket"))}
    wanted = {name: _selector(name) for name in assignment.objectives}
    if fidelity := assignment.fidelity:
        has_plural = any(sample.name == fidelity for sample in samples)
        wanted[fidelity] = (fidelity if has_plural else singular(fidelity), {})
    for name, (series, labels) in wanted.items():
        # The parser adds _total to the name of a counter that lacks it.
        found = [s for s in samples if s.name == series] or [s for s in samples if s.name == f"{series}_total"]
        found = [sample for sample in found if labels.items() <= sample.labels.items()]
        found = [sample for sample in found if sample.labels == labels] or found
        if len(found) > 1 and (name != fidelity or len({sample.value for sample in found}) > 1):
            raise Unreadable(f"{name} could be {_spell(found[0])} or {_spell(found[1])}; name one of them in the study")
        if found:
            values.pop(_spell(found[0]), None)
            values[name] = found[0].value
    return {name: float(value) for name, value in values.items()}


def _samples(page: str) -> list[Sample]:
    try:
        return [sample for family in text_string_to_metric_families(page) for sample in family.samples]
    except (IndexError, KeyError) as problem:
        raise ValueError(problem) from problem


def _selector(name: str) -> tuple[str, Mapping[str, str]]:
    with suppress(ValueError):
        [sample] = _samples(f"{name} 0")
        return sample.name, sample.labels
    return name, {}


def _spell(sample: Sample) -> str:
    labels = ",".join(f"{key}={json.dumps(text, ensure_ascii=False)}" for key, text in sorted(sample.labels.items()))
    return f"{sample.name}{{{labels}}}" if labels else sample.name
