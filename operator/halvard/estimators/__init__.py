"""scikit-learn estimators that run a tabular study when they are fitted."""

from halvard.estimators.auto import AutoClassifier, AutoRegressor

__all__ = ["AutoClassifier", "AutoRegressor"]
