"""Boosted stumps, which print JSON with a metric that no rule knows by name."""

import argparse
import json

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--eta", type=float, default=0.05)
parser.add_argument("--subsample", type=float, default=1.0)
parser.add_argument("--num-rounds", type=int, default=81)
args = parser.parse_args()

random = np.random.default_rng(0)
x = random.uniform(-1, 1, (500, 4))
residual = np.sin(3 * x[:, 0]) + x[:, 1] ** 2 + random.normal(0, 0.2, 500)
stumps = np.sign(x[:, :, None] - np.linspace(-1, 0.9, 20)).reshape(500, -1)
for number in range(1, args.num_rounds + 1):
    rows = random.permutation(300)[: int(300 * args.subsample)]
    gains = residual[rows] @ stumps[rows] / len(rows)
    best = abs(gains).argmax()
    residual -= args.eta * gains[best] * stumps[:, best]
    print(json.dumps({"round": number, "gain": abs(gains[best]), "holdout_deviance": (residual[300:] ** 2).mean()}))
