"""What the administrator has laid down for the pods and workloads of all studies."""

from typing import NamedTuple, Self

from halvard.api.study import Study
from halvard.api.workload import KINDS


class Policy(NamedTuple):
    kinds: frozenset[str]
    reader_image: str | None
    task_image: str | None

    @classmethod
    def of(cls, kinds: str | None, reader_image: str | None, task_image: str | None) -> Self:
        return cls(frozenset(KINDS if kinds is None else map(str.strip, kinds.split(","))), reader_image, task_image)

    def applied_to(self, study: Study) -> Study:
        """The study as its pods are made from it."""
        trial = study.spec.trial
        if not (study.spec.task and trial) or trial.has_image:
            return study
        spec = study.spec.model_copy(update={"trial": trial.model_copy(update={"image": self.task_image})})
        return study.model_copy(update={"spec": spec})
