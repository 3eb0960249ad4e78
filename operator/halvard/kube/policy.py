"""What the administrator has laid down for workloads."""

from typing import NamedTuple, Self

from halvard.api.workload import KINDS


class Policy(NamedTuple):
    kinds: frozenset[str]
    reader_image: str | None

    @classmethod
    def of(cls, kinds: str | None, reader_image: str | None) -> Self:
        return cls(frozenset(KINDS if kinds is None else map(str.strip, kinds.split(","))), reader_image)
