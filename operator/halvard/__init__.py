"""Hyperparameter search on Kubernetes, on a laptop, or inside your own loop."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from halvard.search import Search

__all__ = ["Search"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without numpy and scipy.
    if name == "Search":
        from halvard.search import Search

        return Search
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
