"""An estimate of the energy of a run that no worker measured, from what it asks the cluster for."""

from collections.abc import Iterator
from typing import Any

from halvard.api.energy import EnergySettings
from halvard.api.spec import StudySpec
from halvard.api.template import TrialTemplate

GPU = "nvidia.com/gpu"
COPIES = ("replicas", "parallelism", "numNodes")  # the fields by which the well-known kinds repeat a pod


def watts(spec: StudySpec) -> float:
    """As if all that it asks for were busy."""
    settings, (cores, gpus) = spec.energy or EnergySettings(), requests(spec.trial or TrialTemplate())
    return cores * settings.watts_per_core + gpus * settings.watts_per_gpu


def requests(trial: TrialTemplate) -> tuple[float, float]:
    """The cores and GPUs of one run. A pod that names no cores is taken to use one."""
    if trial.resource:
        pods = [*_pods(trial.resource, 1)] or [(1, 0)]
        return sum(cores for cores, _ in pods), sum(gpus for _, gpus in pods)
    own, share = [trial.resources, trial.container.get("resources")], trial.nodes / trial.per_worker
    cores, gpus = (max(_amount(resources, name) for resources in own) for name in ("cpu", GPU))
    return (cores * share or trial.nodes), max(gpus, trial.gpus) * share


def _pods(node: Any, copies: float) -> Iterator[tuple[float, float]]:
    if isinstance(node, dict):
        copies *= next((node[field] for field in COPIES if isinstance(node.get(field), int)), 1)
        containers = node.get("containers")
        if isinstance(containers, list) or "resourcesPerNode" in node:
            asked = [each.get("resources") for each in containers or [] if isinstance(each, dict)]
            cores, gpus = (
                sum(_amount(r, name) for r in [*asked, node.get("resourcesPerNode")]) for name in ("cpu", GPU)
            )
            yield copies * (cores or 1), copies * gpus
            return
        node = list(node.values())
    for child in node if isinstance(node, list) else []:
        yield from _pods(child, copies)


def _amount(resources: Any, name: str) -> float:
    """0 if it is not given, or is left to a parameter."""
    try:
        text = str((resources.get("limits", {}) | resources.get("requests", {}))[name])
        amount = float(text[:-1]) / 1000 if text.endswith("m") else float(text)
    except (AttributeError, KeyError, TypeError, ValueError):
        return 0
    return amount if 0 < amount < 1e6 else 0
