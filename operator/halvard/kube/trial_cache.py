"""A study's Trials, listed once and then kept up to date by a watch.

The watch starts at the second look, so a command that looks once needs no thread, and it ends when nobody looks.
"""

import threading
import time
from http import HTTPStatus
from typing import Any

from pydantic_core import from_json

from halvard.api import names
from halvard.api.base import Params, in_bulk
from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.kube.connection import ClusterError, Connection, understood

WATCH_SECONDS = 30  # the server ends each watch then, which is within the time allowed for a silent reply
IDLE_SECONDS = 300
SETTLE_SECONDS = 0.2  # for a new watch to bring what was missed


class TrialCache:
    """One thread at a time may call it."""

    def __init__(self, cluster: Connection, study: Study) -> None:
        self._cluster, self._study = cluster, study
        self._selector = {"labelSelector": f"{names.UID_LABEL}={study.metadata.uid}"}
        self._by_name: dict[str, Trial] = {}
        self._in_order: list[Trial] | None = None
        self._version: str | None = None  # None while only a new list can be trusted
        self._watcher: threading.Thread | None = None
        self._refusal: ClusterError | None = None
        self._asked = 0.0
        self._lock = threading.Lock()

    def serves(self, study: Study) -> bool:
        return study.metadata.uid == self._study.metadata.uid and _floats(study) == _floats(self._study)

    def trials(self) -> list[Trial]:
        self._asked = time.monotonic()
        if self._version and not (self._watcher and self._watcher.is_alive()):
            self._watcher = threading.Thread(target=self._watch, name="trials", daemon=True)
            self._watcher.start()
            self._watcher.join(SETTLE_SECONDS)
        if refusal := self._refusal:
            self._refusal = None
            raise refusal
        if not self._version:
            self._list()
        with self._lock:
            if self._in_order is None:
                self._in_order = sorted(self._by_name.values(), key=lambda trial: trial.spec.number)
            return self._in_order

    def _list(self) -> None:
        found: dict[str, Trial] = {}
        with in_bulk():
            for page in self._cluster.pages("trials", self._selector):
                found |= {item["metadata"]["name"]: self._newest(item) for item in page["items"]}
        with self._lock:
            if found != self._by_name:
                self._by_name, self._in_order = found, None
        self._version = page["metadata"]["resourceVersion"]

    def _newest(self, item: Any) -> Trial:
        known = self._by_name.get(item["metadata"]["name"])
        if known and (known.metadata.model_extra or {}).get("resourceVersion") == item["metadata"]["resourceVersion"]:
            return known
        return as_trial(item, self._study)

    def _watch(self) -> None:
        """After 410 Gone or a broken connection the next look lists again, and that reports any trouble that lasts."""
        query = self._selector | {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": WATCH_SECONDS}
        try:
            while time.monotonic() - self._asked < IDLE_SECONDS:
                began = time.monotonic()
                for line in self._cluster.lines(
                    self._cluster.path("trials"), query | {"resourceVersion": self._version}
                ):
                    self._take(from_json(line))
                time.sleep(max(0, began + 1 - time.monotonic()))  # in case a proxy ends each at once
        except (ClusterError, ValueError) as error:
            if isinstance(error, ClusterError) and error.status == HTTPStatus.FORBIDDEN:
                self._refusal = error
            else:
                self._version = None

    def _take(self, event: Any) -> None:
        kind, item = event["type"], event["object"]
        if kind == "ERROR":
            raise ClusterError(item.get("message", ""))
        if kind != "BOOKMARK":
            with self._lock:
                if kind == "DELETED":
                    self._by_name.pop(item["metadata"]["name"], None)
                else:
                    self._by_name[item["metadata"]["name"]] = as_trial(item, self._study)
                self._in_order = None
        self._version = item["metadata"]["resourceVersion"]


def as_trial(resource: Any, study: Study) -> Trial:
    resource["metadata"].pop("managedFields", None)  # as large as all the rest, and hidden by kubectl too
    with understood():
        trial = Trial.model_validate(resource)
    restore_floats(trial.spec.params, study)
    return trial


def restore_floats(params: Params, study: Study) -> None:
    """The API server stores 1.0 as 1."""
    for name in _floats(study):
        if type(params.get(name)) is int:
            params[name] = float(params[name])


def _floats(study: Study) -> list[str]:
    return [parameter.name for parameter in study.spec.parameters if parameter.type == "float"]
