"""Why something happened, as Kubernetes says it: one word for programs, and a message for people."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cause:
    reason: str
    message: str
