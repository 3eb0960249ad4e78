"""Follows a trial's metrics on a Prometheus server."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator, Mapping

from halvard_trial.duration import seconds
from halvard_trial.output.notes import note
from halvard_trial.protocol import Assignment, Value
from halvard_trial.sources import promql
from halvard_trial.sources.base import Source, Unreadable
from halvard_trial.sources.gauges import Gauges
from halvard_trial.sources.prometheus_api import Api
from halvard_trial.sources.query import Query
from halvard_trial.sources.web import Unavailable

_LAST_INTERVAL = 1.0


class Prometheus(Source):
    def __init__(self, assignment: Assignment, api: Api, values: Mapping[str, Value], since: float) -> None:
        server = assignment.source["prometheus"]
        if lacking := [name for name in assignment.objectives if name not in server["queries"]]:
            raise Unreadable(f"trial.metrics.prometheus.queries has none for {lacking[0]}; add one")
        self.interval, self._wait = seconds(server["interval"]), server["wait"]
        self._api, self._since = api, since
        self._queries = [Query(api, name, promql.fill(text, values)) for name, text in server["queries"].items()]
        self._needed = [query for query in self._queries if query.name in assignment.objectives]
        self._gauges = Gauges(assignment)
        self._skew: float | None = None  # by how much the server's clock is ahead
        self._outage: str | None = None

    def poll(self) -> Iterator[str]:
        try:
            yield from self._refresh()
        except Unavailable as problem:
            if not self._outage:
                yield note("warning", f"{self._api.url} does not answer, and will be asked again: {problem}")
            self._outage = str(problem)

    def finish(self, is_dropped: threading.Event) -> Iterator[str]:
        ended, deadline = time.time(), time.monotonic() + seconds(self._wait)
        while True:
            yield from self.poll()
            is_complete = not self._outage and self._is_complete(ended)
            if is_complete or time.monotonic() >= deadline or is_dropped.wait(min(self.interval, _LAST_INTERVAL)):
                break
        if self._outage:
            raise Unreadable(f"{self._api.url} did not answer within {self._wait} of the trial's end: {self._outage}")
        for query in self._queries:
            if query.value is None:
                found = "only what an earlier run left" if query.is_inherited else "no series"
                yield note("warning", f"the query for {query.name} gave {found}: {query.text}")
        if not is_complete and all(query.value is not None for query in self._needed):
            yield note("warning", f"no sample came within {self._wait} of the trial's end, so the one before counts")
        yield from self._gauges.finish(all(q.has_sample_after(self._on_server(ended)) for q in self._needed))

    def describe(self) -> str:
        return f"the Prometheus server at {self._api.url}"

    def _refresh(self) -> Iterator[str]:
        if self._skew is None:
            asked = time.time()
            theirs = float(self._api.query("time()")[0]["value"][1])
            skew = theirs - min(max(theirs, asked), time.time())  # none if the request's duration can explain it
            for query in self._queries:
                query.begin(self._since + skew)
            self._skew = skew
        now = self._on_server(time.time())
        for query in self._queries:
            query.refresh(now)
        self._outage = None
        yield from self._gauges.update({query.name: query.value for query in self._queries if query.value is not None})

    def _is_complete(self, ended: float) -> bool:
        awaited = [query for query in self._queries if query in self._needed or query.value is not None]
        try:
            return all(query.is_complete(self._on_server(ended)) for query in awaited)
        except Unavailable:
            return False

    def _on_server(self, moment: float) -> float:
        return moment + (self._skew or 0)
