"""Hyperparameter search on Kubernetes, on a laptop, or inside your own loop."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from halvard.analysis import load
    from halvard.estimators import AutoClassifier as AutoClassifier
    from halvard.estimators import AutoRegressor as AutoRegressor
    from halvard.insight.plots import NothingToDraw as NothingToDraw
    from halvard.search import Search
    from halvard.studies import StudyError as StudyError

__all__ = ["Search", "load"]  # the estimators need an extra, which `import *` should not
_HOMES = {"Search": "search", "load": "analysis", "NothingToDraw": "insight.plots", "StudyError": "studies"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without numpy and scipy.
    if name in _HOMES:
        return getattr(importlib.import_module(f"halvard.{_HOMES[name]}"), name)
    if name in ("AutoClassifier", "AutoRegressor"):
        from halvard.local.fitting import require_libraries

        require_libraries(ImportError)
        return getattr(importlib.import_module("halvard.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
