"""Reads and edits a study on a cluster, with the user's own rights."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from http import HTTPStatus
from itertools import islice, takewhile
from typing import Any

from halvard.api import names
from halvard.api.study import Study
from halvard.api.template import CONTAINER
from halvard.api.trial import Trial
from halvard.api.workload import kind_name
from halvard.kube.connection import ClusterError, Connection, understood
from halvard.kube.trial_cache import TrialCache, as_trial, restore_floats
from halvard.kube.workloads.roles import Roles
from halvard_trial import mirror
from halvard_trial.protocol import banner


def study_names(cluster: Connection) -> list[str]:
    return [item["metadata"]["name"] for page in cluster.pages("studies", {}) for item in page["items"]]


class ClusterReader:
    """It follows the name, so a study that is deleted and created again is read as the new one."""

    def __init__(self, cluster: Connection, name: str) -> None:
        self._cluster, self._name = cluster, name
        self._cache: TrialCache | None = None
        self._lock = threading.Lock()

    def study(self) -> Study:
        return self._as_study(self._body())

    def trials(self) -> list[Trial]:
        with self._lock:
            study = self.study()
            if not (self._cache and self._cache.serves(study)):
                self._cache = TrialCache(self._cluster, study)
            return self._cache.trials()

    def trial(self, number: int) -> Trial | None:
        study = self.study()
        found = self._cluster.find("trials", names.trial_name(study.metadata, number))
        return None if found is None else as_trial(found, study)

    def edit(self, patch: list[dict[str, Any]], admit: Callable[[dict[str, Any]], Study]) -> Study:
        body = self._body()
        with understood():
            admit(body)
        # What was checked is this spec. Its resourceVersion would not do, as every status changes that.
        same = [{"op": "test", "path": f"/metadata/{key}", "value": value} for key, value in _identity(body).items()]
        try:
            path, signed = self._cluster.path("studies", self._name), {"fieldManager": "halvard-steer"}
            return self._as_study(self._cluster.ask(path, signed, patch=same + patch))
        except ClusterError as error:
            if error.status == HTTPStatus.UNPROCESSABLE_ENTITY and _identity(self._body()) != _identity(body):
                return self.edit(patch, admit)  # whose own tests say whether it still holds
            raise

    def log(self, trial: Trial, *, follow: bool) -> Iterator[bytes] | None:
        """None unless the trial is running, since a pod's log goes with the pod."""
        while follow and trial.status.phase == "Pending" and (latest := self.trial(trial.spec.number)):
            trial = latest
            time.sleep(1)
        if trial.status.phase != "Running" or trial.status.worker is None:
            return None
        return self._log_of_latest_run(trial.status.worker, trial.spec.number, follow)

    def _log_of_latest_run(self, worker: str, number: int, follow: bool) -> Iterator[bytes]:
        # A worker runs trial after trial, and perhaps this one twice, so a first pass looks for the last start.
        # With no banner the log has been rotated, and begins within this trial.
        starts = [index + 1 for index, line in enumerate(self._worker_log(worker, False)) if _announced(line) == number]
        lines = islice(self._worker_log(worker, follow), max(starts, default=0), None)
        return takewhile(lambda line: _announced(line) is None, lines)

    def _worker_log(self, worker: str, follow: bool) -> Iterator[bytes]:
        pod, _, slot = worker.partition("/")  # it has a slot where trials share a pod
        lines = self._pod_log(pod, follow)
        return mirror.of_slot(lines, int(slot)) if slot else lines

    def _pod_log(self, pod: str, follow: bool) -> Iterator[bytes]:
        query = {"container": self._container(pod), "follow": str(follow).lower()}
        return self._cluster.lines(f"{self._cluster.path('pods', pod)}/log", query, patient=follow)

    def _container(self, pod: str) -> str:
        trial = self.study().spec.trial
        if not (trial and trial.resource):
            return CONTAINER
        body = self._cluster.ask(self._cluster.path("pods", pod))
        reporting = Roles(trial, "", kind_name(trial.resource)).containers(body) or body["spec"]["containers"]
        return str(reporting[-1]["name"])

    def _body(self) -> Any:
        if (found := self._cluster.find("studies", self._name)) is None:
            raise ClusterError(f"The cluster has no study {self._name} in the namespace {self._cluster.namespace}.")
        return found

    def _as_study(self, body: Any) -> Study:
        with understood():
            study = Study.model_validate(body)
        for result in filter(None, [study.status.best, *(study.status.front or [])]):
            restore_floats(result.params, study)
        return study


def _identity(body: Any) -> dict[str, Any]:
    return {key: body["metadata"][key] for key in ("uid", "generation")}


def _announced(line: bytes) -> int | None:
    """The number of the trial whose banner this line is."""
    digits = re.search(rb"\d{1,9}", line)
    return int(digits[0]) if digits and line.rstrip() == banner(int(digits[0])).encode() else None
