"""The networks as scikit-learn estimators. They train on a GPU if there is one, and are kept on the CPU."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array, check_random_state, check_X_y
from sklearn.utils.validation import check_is_fitted
from torch import Tensor
from torch.nn import functional

from halvard_tasks.contract import TaskError
from halvard_tasks.nets.layers import Architecture, funnel
from halvard_tasks.nets.space import AUGMENTATIONS, SKIPS
from halvard_tasks.nets.training import Training

CLIP = 6  # standard deviations; a network extrapolates linearly, so one wild cell would decide its answer
PREDICTION_ROWS = 8192


@dataclass(eq=False, repr=False)
class _Net(BaseEstimator):  # type: ignore[misc]
    layers: int = 2
    width: int = 128
    taper: float = 0.5  # the last layer's width, as a share of the first's
    epochs: int = 28
    learning_rate: float = 3e-3
    weight_decay: float = 0.0
    dropout: float = 0.0
    lookahead: bool = False
    batch_norm: bool = False
    swa: bool = False
    snapshots: bool = False
    skip: str = "none"
    blocks: int = 1
    augmentation: str = "none"
    strength: float = 0.2
    batch_size: int | None = None  # the default grows with the rows
    deadline: float | None = None  # by time.monotonic()
    random_state: int | None = 0

    def _fit(self, X: Any, targets: NDArray[Any], criterion: Callable[[Tensor, Tensor], Tensor]) -> None:
        for name, known in (("skip", SKIPS), ("augmentation", AUGMENTATIONS)):
            if getattr(self, name) not in known:
                raise TaskError(f"{name}: {getattr(self, name)} is not known; use one of {', '.join(known)}.")
        self.scaler_, self.n_features_in_ = StandardScaler().fit(X), X.shape[1]
        widths = funnel(self.width, max(round(self.width * self.taper), 1), self.layers)
        architecture = Architecture(widths, self.blocks, self.skip, self.batch_norm, self.dropout)
        training = Training(
            criterion,
            self.epochs,
            self.batch_size or min(max(len(X) // 16, 32), 256),
            self.learning_rate,
            self.weight_decay,
            self.lookahead,
            self.swa,
            self.snapshots,
            self.augmentation,
            self.strength,
            math.inf if self.deadline is None else self.deadline,
        )
        device = "cuda" if torch.cuda.is_available() else "cpu"
        with torch.random.fork_rng(range(torch.cuda.device_count())):
            torch.manual_seed(check_random_state(self.random_state).randint(2**31 - 1))
            network = architecture.build(X.shape[1], targets.shape[1]).to(device)
            wanted = torch.as_tensor(targets, dtype=torch.float32, device=device)
            self.networks_ = [each.cpu() for each in training.run(network, self._scaled(X).to(device), wanted)]

    def _scaled(self, X: Any) -> Tensor:
        return torch.from_numpy(self.scaler_.transform(X)).clamp_(-CLIP, CLIP)

    def _outputs(self, X: Any) -> Tensor:
        """By network, row and output."""
        check_is_fitted(self)
        parts = torch.split(self._scaled(check_array(X, dtype=np.float32)), PREDICTION_ROWS)
        with torch.no_grad():
            return torch.stack([torch.cat([network(part) for part in parts]) for network in self.networks_]).double()


class NetClassifier(ClassifierMixin, _Net):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> NetClassifier:
        X, y = check_X_y(X, y, dtype=np.float32, ensure_min_samples=2)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self._fit(X, np.eye(len(self.classes_), dtype=np.float32)[codes], functional.cross_entropy)
        return self

    def predict_proba(self, X: Any) -> NDArray[Any]:
        return self._outputs(X).softmax(2).mean(0).numpy()

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(1)
        return self.classes_[likeliest]


class NetRegressor(RegressorMixin, _Net):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> NetRegressor:
        X, y = check_X_y(X, y, dtype=np.float32, ensure_min_samples=2, y_numeric=True)
        self.target_scaler_ = StandardScaler()
        self._fit(X, self.target_scaler_.fit_transform(y[:, None]), functional.mse_loss)
        return self

    def predict(self, X: Any) -> Any:
        return self.target_scaler_.inverse_transform(self._outputs(X).mean(0).numpy())[:, 0]
