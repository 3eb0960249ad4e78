"""Reads from a pod's status, in the cluster's own words, why it is not running."""

from halvard.api.cause import Cause
from halvard.api.names import UID_LABEL
from halvard.api.template import CONTAINER
from halvard.control.ports import WorkerLostError
from halvard.kube.api import ApiError, Body
from halvard.kube.pods import PYTHON, QUEUE_LABEL
from halvard_trial.protocol import OLD_PYTHON

ORDINARY_WAITS = ("ContainerCreating", "PodInitializing")
REFUSALS = {"exceeded quota": "QuotaExceeded", "failed quota": "QuotaExceeded", "violates PodSecurity": "PodSecurity"}


def address(pod: Body) -> str | None:
    """Where the worker listens, once its container runs."""
    return pod["status"].get("podIP") if "running" in _state(pod) else None


def ended(pod: Body) -> bool:
    """Its containers have stopped, and it no longer counts against its node or a quota."""
    return pod.get("status", {}).get("phase") in ("Failed", "Succeeded")


def stranded(pod: Body) -> bool:
    """When a node stops reporting, its pods are marked unready, and nothing else in their status changes."""
    conditions = {condition["type"]: condition for condition in pod.get("status", {}).get("conditions", [])}
    ready, containers = conditions.get("Ready", {}), conditions.get("ContainersReady", {})
    unexplained = ready.get("reason") != "ReadinessGatesNotReady" and containers.get("status") == "True"
    return bool(ready.get("status") == "False" and unexplained)


def refusal(error: ApiError) -> Cause:
    return Cause(next((reason for words, reason in REFUSALS.items() if words in str(error)), "PodRefused"), str(error))


def is_invalid(error: ApiError) -> bool:
    """A webhook or a policy may yet change its mind."""
    return error.status in (400, 422) and "admission webhook" not in str(error) and "AdmissionPolicy" not in str(error)


def queued(body: Body) -> Cause:
    queue = body["metadata"].get("labels", {}).get(QUEUE_LABEL)
    awaited = f"admission by the queue {queue}" if queue else "its suspension to be lifted"
    return Cause("Queued", f"{body.get('kind', 'Pod')} {body['metadata']['name']} is waiting for {awaited}.")


def obstacle(pod: Body) -> Cause | None:
    status = pod.get("status", {})
    for condition in status.get("conditions", []):
        if condition["type"] == "PodScheduled" and condition["status"] == "False":
            if any("kueue" in gate["name"] for gate in pod["spec"].get("schedulingGates", [])):
                return queued(pod)
            return Cause(condition.get("reason", "Unschedulable"), condition.get("message", ""))
    for container in container_statuses(pod):
        waiting = container.get("state", {}).get("waiting", {})
        if waiting.get("reason") not in (None, *ORDINARY_WAITS):
            return Cause(waiting["reason"], waiting.get("message", ""))
    return None


def warning(events: list[Body]) -> Cause | None:
    """What the node last failed to do for a pod, unless it has got further since. Other warnings stop nothing."""
    failures = [event for event in events if event.get("reason", "").startswith("Failed")]
    steps = [event for event in events if event.get("type") == "Normal"]
    dated = (event for event in (*failures, *steps) if event.get("lastTimestamp"))  # the scheduler's are not
    last = max(dated, key=lambda event: event["lastTimestamp"], default=Body())
    return Cause(last["reason"], last.get("message", "")) if last in failures else None


def silence(pod: Body, port: int) -> Cause:
    return Cause(
        "WorkerUnreachable",
        f"Pod {pod['metadata']['name']} does not answer on port {port}. If a NetworkPolicy or a service mesh isolates "
        f"it, let the operator reach that port of the pods labelled {UID_LABEL}. A worker that hangs, or whose node is "
        "lost, is replaced.",
    )


def loss(pod: Body) -> WorkerLostError | None:
    """Judged by the training container, since a sidecar may outlive it."""
    name, status, end = pod["metadata"]["name"], pod.get("status", {}), _state(pod).get("terminated")
    if not end and not ended(pod):
        return None
    if cause := disruption(pod):
        return WorkerLostError(cause)
    if pod["metadata"].get("deletionTimestamp"):
        return deleted(name)
    if end and end.get("reason") == "OOMKilled":
        message = "It ran out of memory; raise trial.resources.limits.memory, or narrow the search."
        return WorkerLostError(Cause("OOMKilled", message), blame_trial=True)
    inits = (container.get("state", {}).get("terminated", {}) for container in status.get("initContainerStatuses", []))
    end = end or next((state for state in inits if state.get("exitCode")), Body())
    reason = "StartError" if end.get("reason") == "StartError" else "WorkerExited"
    return WorkerLostError(Cause(reason, f"Pod {name} exited with {end.get('exitCode')}. {end.get('message', '')}"))


def disruption(pod: Body) -> Cause | None:
    status = pod.get("status", {})
    if status.get("reason"):  # unlike the condition, it tells an eviction from a shutdown
        return Cause(status["reason"], status.get("message", ""))
    for condition in status.get("conditions", []):
        if condition["type"] == "DisruptionTarget" and condition["status"] == "True":
            return Cause(condition.get("reason", "Disrupted"), condition.get("message", ""))
    return None


def lacks_python(pod: Body) -> bool:
    end = _state(pod).get("terminated", {})
    return end.get("exitCode") == OLD_PYTHON or (end.get("reason") == "StartError" and PYTHON in end.get("message", ""))


def deleted(name: str, kind: str = "Pod") -> WorkerLostError:
    return WorkerLostError(Cause("PodDeleted", f"{kind} {name} was deleted."))


def shortage(name: str) -> WorkerLostError:
    message = f"Pod {name} ran out of memory, so its trials run again one to a pod. If this is frequent, lower"
    return WorkerLostError(Cause("SharedOOM", f"{message} trial.perWorker."))


def container_statuses(pod: Body) -> list[Body]:
    status = pod.get("status", {})
    return [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]


def _state(pod: Body) -> Body:
    statuses = pod.get("status", {}).get("containerStatuses", [])
    return next((container.get("state", {}) for container in statuses if container["name"] == CONTAINER), {})
