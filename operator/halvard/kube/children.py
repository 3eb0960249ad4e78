"""What a study's objects have in common. The garbage collector removes them with it, so it needs no finalizer."""

from halvard.api import names
from halvard.api.base import API_VERSION, Metadata
from halvard.kube.api import Body


def reference(study: Metadata) -> Body:
    return {"apiVersion": API_VERSION, "kind": "Study", "name": study.name, "uid": study.uid}


def metadata(study: Metadata, name: str) -> Body:
    owner = reference(study) | {"controller": True}
    return {"name": name, "namespace": study.namespace, "labels": names.labels(study), "ownerReferences": [owner]}


def selector(study: Metadata) -> str:
    return f"{names.UID_LABEL}={study.uid}"
