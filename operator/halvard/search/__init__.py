"""The search alone: it knows no clock, file or network, so cluster, laptop and benchmark all run the same one."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from halvard.search.job import Job as Job
    from halvard.search.search import Search as Search


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that plots can read a space without waiting for scipy.
    if name in ("Job", "Search"):
        from halvard.search import search

        return getattr(search, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
