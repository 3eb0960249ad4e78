"""Saves scikit-learn's digits beside this file, as digits.npz."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

digits = load_digits()
np.savez(Path(__file__).with_name("digits.npz"), x=(digits.images * 255 / 16).astype(np.uint8), y=digits.target)
