"""The pod that measures latency: a trial's image, environment and volumes, on the nodes that will serve the model."""

from halvard.api.study import Study
from halvard.api.tasks.architecture import Hardware
from halvard.api.template import TrialTemplate
from halvard.kube.api import Body

WAITING = "Latency is measured before any trial, in a pod that task.architecture.hardware places."
PLACEMENT = ("nodeSelector", "nodeName", "affinity", "tolerations", "topologySpreadConstraints", "resourceClaims")


def placed(study: Study, hardware: Hardware) -> Study:
    """The study as that pod is made from it."""
    trial = study.spec.trial
    assert trial
    template = trial.pod_template or {}
    dropped = PLACEMENT if hardware.gpus else (*PLACEMENT, "runtimeClassName")
    pod = {field: value for field, value in template.get("spec", {}).items() if field not in dropped}
    pod |= {field: value for field, value in hardware.dump().items() if field in PLACEMENT}
    changes = {
        "pod_template": template | {"spec": pod},
        "resources": _resources(trial, hardware.threads),
        "gpus": hardware.gpus,
        "per_worker": 1,
    }
    return study.model_copy(update={"spec": study.spec.model_copy(update={"trial": trial.model_copy(update=changes)})})


def _resources(trial: TrialTemplate, threads: int) -> Body:
    """A core for each thread, and no device of the trials'. Their memory stays, as a quota may insist on it."""
    theirs = trial.container.get("resources", {}) | (trial.resources or {})
    requests, limits = (
        {name: amount for name, amount in theirs.get(kind, {}).items() if name in ("memory", "ephemeral-storage")}
        for kind in ("requests", "limits")
    )
    cores = {"cpu": str(threads)}
    return {
        "requests": requests | cores,
        "limits": limits | (cores if "cpu" in theirs.get("limits", {}) else {}),
        "claims": [],
    }
