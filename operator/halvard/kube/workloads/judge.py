"""Tells from a workload and its pods whether it has started or ended, and who is to blame for a bad end."""

import time
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from halvard.api.cause import Cause
from halvard.api.template import TrialTemplate
from halvard.api.workload import Sign, kind_name
from halvard.kube import diagnosis
from halvard.kube.api import Body
from halvard.kube.workloads.roles import Roles

EARLY_RESTARTS = 3  # before its first metric, as a launcher may fail until its workers are up


class Trouble(NamedTuple):
    """In a distributed run one fault brings on others, so the earliest is the cause."""

    time: float
    is_own: bool  # the program's fault and not the machine's
    cause: Cause
    pod: str = ""
    container: str = ""


class Judge:
    def __init__(self, trial: TrialTemplate, roles: Roles) -> None:
        self._trial, self._roles = trial, roles
        self._troubles: dict[tuple[str, object], Trouble] = {}  # by pod, and what tells them apart
        self._tolerated: set[Trouble] = set()
        self._seen: dict[str, Body] = {}
        self._seen_at = 0.0
        self.started: float | None = None
        self.ended: float | None = None

    def judge(self, body: Body, pods: list[Body], has_reported: bool) -> Trouble | bool:
        """True once it has succeeded, and False while it goes on. `body` must have been read after `pods`."""
        self._note(pods)
        if has_reported:  # it got over those
            self._troubles = {key: each for key, each in self._troubles.items() if each not in self._tolerated}
        trial, kind = self._trial, self._roles.kind
        primaries = self._roles.primaries(list(self._seen.values()))
        if complaint := _failure(body, trial.failed_when or (kind and kind.failed)):
            if "DeadlineExceeded" in complaint:
                return Trouble(time.time(), True, Cause("TimedOut", complaint))
            return self._earliest() or Trouble(time.time(), True, Cause("WorkloadFailed", complaint))
        if self._is_plain(body):  # its containers are quicker to tell than its status, and a sidecar cannot hold them
            done = [pod for pod in pods if self._has_succeeded(pod)]
            return self._earliest() or len(done) >= trial.nodes or _shows(body, kind and kind.succeeded)
        if _shows(body, trial.succeeded_when or (kind and kind.succeeded)):
            return True
        if self.started and is_suspended(body):
            return Trouble(time.time(), False, Cause("Preempting", "Its workload was suspended, as a queue does."))
        if kind and kind.pipeline:
            return False
        # A controller that started the primary pod again would mix two runs' steps.
        names = {pod["metadata"]["name"] for pod in primaries}
        troubles = {trouble for (name, _), trouble in self._troubles.items() if name in names}
        restarts = sum(status["restartCount"] for pod in primaries for status in diagnosis.container_statuses(pod))
        if not has_reported and max(len(troubles), restarts) <= EARLY_RESTARTS:
            self._tolerated |= {trouble for trouble in troubles if trouble.is_own}
        return bool(troubles - self._tolerated) and (self._earliest() or False)

    def _is_plain(self, body: Body) -> bool:
        spec, trial = body.get("spec", {}), self._trial
        is_once = spec.get("backoffLimit") == 0 and spec.get("completions") == 1 and not is_suspended(body)
        return not trial.resource or (kind_name(body) == "Job.batch" and is_once and not trial.succeeded_when)

    def _note(self, pods: list[Body]) -> None:
        now = {pod["metadata"]["name"]: pod for pod in pods}
        for name, pod in self._seen.items():
            if name not in now and not self._has_succeeded(pod):
                self._troubles.setdefault(
                    (name, "PodDeleted"), Trouble(self._seen_at, False, diagnosis.deleted(name).cause)
                )
        for name, pod in now.items():
            for trouble in self._troubles_of(pod):
                self._troubles.setdefault((name, trouble.time if trouble.is_own else trouble.cause.reason), trouble)
        self._seen, self._seen_at = self._seen | now, time.time()
        reporting = self._roles.primaries(pods) if self._trial.resource else pods
        states = [state for pod in reporting for state in self._states(pod)]
        starts = [_seconds(state["startedAt"]) for state in states if _seconds(state.get("startedAt")) > 0]
        if starts and len(starts) >= self._trial.nodes and not self.started:
            self.started = min(starts) if self._trial.resource else max(starts)
        ends = [_seconds(state.get("finishedAt")) for state in states]
        self.ended = max(ends) if ends and all(ends) else None

    def _troubles_of(self, pod: Body) -> Iterator[Trouble]:
        name, metadata = pod["metadata"]["name"], pod["metadata"]
        deleted_at = _seconds(metadata.get("deletionTimestamp")) - metadata.get("deletionGracePeriodSeconds", 0)
        if cause := diagnosis.disruption(pod):
            is_late = cause.reason == "DeadlineExceeded"
            yield Trouble(0, is_late, Cause("TimedOut", cause.message) if is_late else cause)
        if self._has_succeeded(pod) and not 0 < deleted_at <= self._finished_at(pod):
            return
        if deleted_at > 0:
            yield Trouble(deleted_at, False, diagnosis.deleted(name).cause)
        sidecars = {each["name"] for each in pod["spec"].get("initContainers", []) if each.get("restartPolicy")}
        inits = {each["name"] for each in pod["spec"].get("initContainers", [])} - sidecars
        watched = inits | {container["name"] for container in self._roles.containers(pod) or pod["spec"]["containers"]}
        for status in (status for status in diagnosis.container_statuses(pod) if status["name"] in watched):
            end = status.get("state", {}).get("terminated") or status.get("lastState", {}).get("terminated", {})
            # What fails once it is being deleted is not to blame.
            if end.get("exitCode") and not 0 < deleted_at <= _seconds(end.get("finishedAt")):
                yield Trouble(_seconds(end.get("finishedAt")), True, _crash(name, end), name, status["name"])

    def _precedence(self, trouble: Trouble) -> tuple[float, bool]:
        # Times are in whole seconds. A controller deletes pods just after a crash, and no one deletes ours for that.
        return int(trouble.time), trouble.is_own != bool(self._trial.resource)

    def _earliest(self) -> Trouble | None:
        return min(self._troubles.values(), key=self._precedence, default=None)

    def _states(self, pod: Body) -> list[Body]:
        states = {status["name"]: status.get("state", {}) for status in diagnosis.container_statuses(pod)}
        reporting = (states.get(container["name"], {}) for container in self._roles.containers(pod))
        return [state.get("running") or state.get("terminated") or {} for state in reporting]

    def _has_succeeded(self, pod: Body) -> bool:
        return bool(states := self._states(pod)) and all(state.get("exitCode") == 0 for state in states)

    def _finished_at(self, pod: Body) -> float:
        return max(_seconds(state.get("finishedAt")) for state in self._states(pod))


def is_suspended(body: Body) -> bool:
    spec = body.get("spec", {})
    return bool(spec.get("suspend") or spec.get("runPolicy", {}).get("suspend"))


def _failure(body: Body, sign: Sign | None) -> str | None:
    """In the controller's words. A Job names its reason before it deletes its pods, and fails only after."""
    sign = next((each for each in (sign, Sign(condition="FailureTarget")) if _shows(body, each)), None)
    if not sign:
        return None
    source = _condition(body, sign) or body["status"]
    words = ": ".join(str(source[key]) for key in ("reason", "message") if source.get(key))
    return f"{body['kind']} {body['metadata']['name']} failed. {words}"[:1000].strip()


def _shows(body: Body, sign: Sign | None) -> bool:
    if not sign or sign.condition:
        return bool(sign and _condition(body, sign))
    value: Any = body
    for key in (sign.field or "").split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value is not None and (str(value).lower() if isinstance(value, bool) else str(value)) in (sign.values or [])


def _condition(body: Body, sign: Sign) -> Body | None:
    conditions = body.get("status", {}).get("conditions") or []
    return next((c for c in conditions if (c.get("type"), c.get("status")) == (sign.condition, sign.status)), None)


def _crash(pod: str, end: Body) -> Cause:
    if end.get("reason") == "OOMKilled":
        return Cause("OOMKilled", f"Pod {pod} ran out of memory; raise its limit, or narrow the search.")
    why = f" {end.get('message', '')[:1000]}" if end.get("reason") == "StartError" else ""
    return Cause("Crashed", f"Pod {pod} exited with code {end['exitCode']}.{why}")


def _seconds(timestamp: str | None) -> float:
    return datetime.fromisoformat(timestamp).timestamp() if timestamp else 0
