"""One metric's query, evaluated on this run's samples only.

An instant query's answer bears the time at which it was asked, and may rest on a sample from five minutes before. Once
the target is gone it is empty. So the samples' own times are looked up, and the query is evaluated at the newest.
"""

from __future__ import annotations

import json
import math

from halvard_trial.sources import promql
from halvard_trial.sources.base import Unreadable
from halvard_trial.sources.prometheus_api import Api


class Query:
    """All times are by the server's clock."""

    def __init__(self, api: Api, name: str, text: str) -> None:
        self.name, self.text = name, text
        self.value: float | None = None
        self.is_inherited = False  # it has been seen with nothing but what an earlier run left
        self._api = api
        self._selectors = promql.selectors(text)
        self._newest: dict[str, float] = {}  # the time of each selector's last sample in this run
        self._since = self._now = math.inf
        self._before: list[str] = []

    def begin(self, since: float) -> None:
        """A Pushgateway offers an earlier run's value for ever, and each scrape gives it a new time."""
        self._since = since
        found = self._api.query(self.text, since) if self._selectors else []
        self._before = [json.dumps([series["metric"], series["value"][1]]) for series in found if "value" in series]

    def refresh(self, now: float) -> None:
        known, self._now = dict(self._newest), now
        for selector in self._selectors:
            after = known.get(selector, self._since)
            found = self._api.query(f"{selector}[{max(0, math.ceil(now - after)) + 1}s]", now)
            if (newest := max((series["values"][-1][0] for series in found), default=after)) > after:
                known[selector] = newest
        if known != self._newest or not self._selectors:
            self._evaluate(max(known.values(), default=now))
            self._newest = known

    def has_sample_after(self, time: float) -> bool:
        return self.value is not None and min(self._newest.values(), default=math.inf) > time

    def is_complete(self, ended: float) -> bool:
        """Each of its series has been scraped since the program ended, or has gone with it."""
        awaited = (selector for selector, newest in self._newest.items() if newest <= ended)
        return self.value is not None and not any(self._api.query(selector, self._now) for selector in awaited)

    def _evaluate(self, time: float) -> None:
        found = self._api.query(self.text, time)
        if len(found) > 1:
            examples = " and ".join(json.dumps(series["metric"]) for series in found[:2])
            remedy = "select one by its labels, or aggregate them"
            raise Unreadable(f"the query for {self.name} gives {len(found)} series; {remedy}. Two are {examples}")
        if not found:
            return
        if "value" not in found[0]:
            raise Unreadable(f"the query for {self.name} gives a range; put it in a function such as last_over_time")
        labels, (_, value) = found[0]["metric"], found[0]["value"]
        older = (self._api.query(f"timestamp({selector}) <= {self._since:.3f}", time) for selector in self._selectors)
        self.is_inherited = json.dumps([labels, value]) in self._before or any(older)
        if not self.is_inherited:
            self.value, self._before = float(value), []
