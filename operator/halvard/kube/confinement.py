"""A pod runs as its image says, and is confined only as far as its namespace turns out to demand."""

from enum import IntEnum

from halvard.api.cause import Cause
from halvard.kube.api import Body

NOBODY = 65532


class Confinement(IntEnum):
    NONE = 0
    RESTRICTED = 1  # meets restricted Pod Security
    NOT_ROOT = 2  # does so with an image that would run as root


def needed_for(cause: Cause | None) -> Confinement:
    if cause and cause.reason == "PodSecurity":
        return Confinement.RESTRICTED
    return Confinement.NOT_ROOT if cause and "runAsNonRoot" in cause.message else Confinement.NONE


def confine(pod: Body, confinement: Confinement) -> None:
    spec = pod["spec"]
    if confinement >= Confinement.RESTRICTED:
        _default_security(spec, runAsNonRoot=True, seccompProfile={"type": "RuntimeDefault"})
        for each in (*spec["containers"], *spec.get("initContainers", [])):
            _default_security(each, allowPrivilegeEscalation=False, capabilities={"drop": ["ALL"]})
    if confinement >= Confinement.NOT_ROOT:
        _default_security(spec, runAsUser=NOBODY)
        # The image has no such user, and libraries look for a name and a home to keep their caches in.
        spec["containers"][0]["env"][:0] = [{"name": "HOME", "value": "/tmp"}, {"name": "USER", "value": "halvard"}]


def _default_security(owner: Body, **defaults: object) -> None:
    owner["securityContext"] = defaults | owner.get("securityContext", {})
