"""Kernel ridge regression, with options that no rule knows by name."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--alpha", type=float, default=1.0)
parser.add_argument("--gamma", type=float, default=0.1)
parser.add_argument("--test-size", type=float, default=0.3)
args = parser.parse_args()

random = np.random.default_rng(0)
x = random.uniform(-2, 2, (300, 2))
y = np.sin(2 * x[:, 0]) * x[:, 1] + random.normal(0, 0.1, 300)
split = int(300 * (1 - args.test_size))
kernel = np.exp(-args.gamma * ((x[:, None] - x[None, :split]) ** 2).sum(2))
errors = (kernel @ np.linalg.solve(kernel[:split] + args.alpha * np.eye(split), y[:split]) - y) ** 2
print("train RMSE", errors[:split].mean() ** 0.5)
print("test RMSE", errors[split:].mean() ** 0.5)
