"""Studies whose trials run without a worker, to accept and to refuse."""

from tests.api.manifests import PBT, Bad, Changes

CONTAINER = {
    "name": "main",
    "image": "i",
    "args": ["--lr=$(lr)", "--momentum=$(momentum)", "$(LR)"],
    "env": [{"name": "LR", "value": "$(lr)"}, {"name": "M", "value": "$(momentum)"}],
}
JOB = {"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": {"spec": {"containers": [CONTAINER]}}}}
OTHER = {"apiVersion": "example.com/v1", "kind": "Fit", "spec": {"rate": "$(lr)"}}
SIGNS = {"succeededWhen": {"condition": "Done"}, "failedWhen": {"field": "status.state", "values": ["Lost"]}}
TRACED = SIGNS | {"primaryPod": {"labels": {"fit": "$(trial.workload)"}}}


def resource(body, **more) -> Changes:
    return {"trial": {"resource": body, **more}}


GOOD: dict[str, Changes] = {
    "job": resource(JOB, queue="team-a", timeout="1h"),
    "other-kind": resource(OTHER, **TRACED),
    "entry-point": {"trial": {"image": "i", "args": ["--lr=$(lr)"]}},
    "entry-point-with-env": {"trial": {"image": "i", "env": [{"name": "LR", "value": "$(lr)"}]}},
    "nodes": {"trial.nodes": 2, "trial.args": ["--rank=$(RANK)"]},
}
BAD: dict[str, Bad] = {
    "resource-and-image": Bad(resource(JOB, image="i"), "trial.resource", "whole trial"),
    "resource-without-kind": Bad(resource({"apiVersion": "batch/v1"}), "trial.resource.kind", "required"),
    "resource-elsewhere": Bad(
        resource(JOB | {"metadata": {"namespace": "other"}}), "trial.resource.metadata.namespace", "remove"
    ),
    "signs-without-resource": Bad({"trial.failedWhen.condition": "Lost"}, "trial.resource", "remove them"),
    "sign-without-values": Bad(resource(JOB, failedWhen={"field": "status.state"}), "trial.failedWhen", "values"),
    "unknown-kind": Bad(resource(JOB | {"kind": "Task"}), "trial.succeededWhen", "PyTorchJob"),
    "selector": Bad(resource(JOB, primaryPod={"labels": {"a!": "b"}}), "trial.primaryPod.labels", "not a label", False),
    "untraceable": Bad(resource(OTHER, **SIGNS), "trial.primaryPod.labels", "$(trial.workload)", False),
    "file-without-pod": Bad(resource(OTHER, **TRACED, metrics={"file": "/m/log"}), "trial.metrics", "print", False),
    "near-in-resource": Bad(
        resource(OTHER | {"spec": {"rate": "$(Lr)"}}, **TRACED), "trial.resource.spec.rate", "$(lr)?", False
    ),
    "conditional-in-field": Bad(
        resource(OTHER | {"spec": {"m": "m=$(momentum)"}}, **TRACED), "trial.resource.spec.m", "conditional", False
    ),
    "function-on-nodes": Bad({"trial": {"image": "i", "function": "a:b", "nodes": 2}}, "trial.function", "nodes"),
    "shared-nodes": Bad({"trial.nodes": 2, "trial.perWorker": 2}, "trial.reuse", "perWorker"),
    "pbt-on-nodes": Bad(PBT | {"trial.nodes": 2}, "search.scheduler", "checkpoints"),
}
