"""Reads from a pod's status, in the cluster's own words, why it is not running."""

from halvard.api.cause import Cause
from halvard.api.template import CONTAINER
from halvard.control.ports import WorkerLostError
from halvard.kube.api import ApiError, Body

ORDINARY_WAITS = ("ContainerCreating", "PodInitializing")
REFUSALS = {"exceeded quota": "QuotaExceeded", "failed quota": "QuotaExceeded", "violates PodSecurity": "PodSecurity"}


def address(pod: Body) -> str | None:
    """Where the worker listens, once its container runs."""
    if "running" not in _state(pod) or not (ip := pod["status"].get("podIP")):
        return None
    return f"[{ip}]" if ":" in ip else str(ip)


def refusal(error: ApiError) -> Cause:
    return Cause(next((reason for words, reason in REFUSALS.items() if words in str(error)), "PodRefused"), str(error))


def obstacle(pod: Body) -> Cause | None:
    status = pod.get("status", {})
    for condition in status.get("conditions", []):
        if condition["type"] == "PodScheduled" and condition["status"] == "False":
            return Cause(condition.get("reason", "Unschedulable"), condition.get("message", ""))
    for container in (*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])):
        waiting = container.get("state", {}).get("waiting", {})
        if waiting.get("reason") not in (None, *ORDINARY_WAITS):
            return Cause(waiting["reason"], waiting.get("message", ""))
    return None


def loss(pod: Body) -> WorkerLostError | None:
    """Judged by the training container, since a sidecar may outlive it."""
    name, status, ended = pod["metadata"]["name"], pod.get("status", {}), _state(pod).get("terminated")
    if not ended and status.get("phase") not in ("Failed", "Succeeded"):
        return None
    for condition in status.get("conditions", []):
        if condition["type"] == "DisruptionTarget" and condition["status"] == "True":
            return WorkerLostError(Cause(condition.get("reason", "Disrupted"), condition.get("message", "")))
    if status.get("reason"):
        return WorkerLostError(Cause(status["reason"], status.get("message", "")))
    if pod["metadata"].get("deletionTimestamp"):
        return deleted(name)
    if ended and ended.get("reason") == "OOMKilled":
        message = "It ran out of memory; raise trial.resources.limits.memory, or narrow the search."
        return WorkerLostError(Cause("OOMKilled", message), blame_trial=True)
    inits = (container.get("state", {}).get("terminated", {}) for container in status.get("initContainerStatuses", []))
    ended = ended or next((state for state in inits if state.get("exitCode")), Body())
    reason = "StartError" if ended.get("reason") == "StartError" else "WorkerExited"
    return WorkerLostError(Cause(reason, f"Pod {name} exited with {ended.get('exitCode')}. {ended.get('message', '')}"))


def deleted(name: str) -> WorkerLostError:
    return WorkerLostError(Cause("PodDeleted", f"Pod {name} was deleted."))


def _state(pod: Body) -> Body:
    statuses = pod.get("status", {}).get("containerStatuses", [])
    return next((container.get("state", {}) for container in statuses if container["name"] == CONTAINER), {})
