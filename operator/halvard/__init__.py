"""Hyperparameter search on Kubernetes, on a laptop, or inside your own loop."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from halvard.estimators import AutoClassifier as AutoClassifier
    from halvard.estimators import AutoRegressor as AutoRegressor
    from halvard.search import Search

__all__ = ["Search"]  # the estimators need an extra, which `import *` should not


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without numpy and scipy.
    if name == "Search":
        from halvard.search import Search

        return Search
    if name in ("AutoClassifier", "AutoRegressor"):
        from halvard.local.fitting import require_libraries

        require_libraries(ImportError)
        return getattr(importlib.import_module("halvard.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
