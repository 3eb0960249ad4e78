"""Names and labels of what a study owns. They hold its UID, so a re-created study never meets its predecessor's."""

import hashlib

from halvard.api.base import GROUP, Metadata

STUDY_LABEL = f"{GROUP}/study"
UID_LABEL = f"{GROUP}/study-uid"


def stem(study: Metadata) -> str:
    """The start of each child's name, short enough to leave room for a suffix within a host name."""
    return f"{study.name.replace('.', '-')[:40].rstrip('-')}-{(study.uid or '')[:8]}"


def trial_name(study: Metadata, number: int) -> str:
    return f"{stem(study)}-{number}"


def labels(study: Metadata) -> dict[str, str]:
    """None of the study's own labels is passed on, since a GitOps tool would then take the child for its own."""
    name = study.name
    if len(name) > 63:
        name = f"{name[:54]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return {STUDY_LABEL: name, UID_LABEL: study.uid or ""}
