"""A small network tells two spirals apart."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
model = parser.add_argument_group("model")
model.add_argument("--hidden-size", type=int, default=2**4)
model.add_argument("--activation", choices=["tanh", "relu"], default="tanh")
parser.add_argument("-l", "--learning-rate", dest="lr", type=float, default=0.01)
parser.add_argument("-b", "--batch-size", type=int, default=64)
parser.add_argument("--epochs", type=int, default=27)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

random = np.random.default_rng(args.seed)
y, radius = random.integers(2, size=900), random.uniform(0.5, 4, 900)
x = np.c_[radius * np.cos(1.5 * radius + np.pi * y), radius * np.sin(1.5 * radius + np.pi * y), np.ones(900)]
first, second = random.normal(size=(3, args.hidden_size)), np.zeros(args.hidden_size)


def forward(rows):
    hidden = np.tanh(x[rows] @ first) if args.activation == "tanh" else np.maximum(x[rows] @ first, 0)
    return hidden, 0.5 + np.tanh(hidden @ second / 2) / 2


for epoch in range(args.epochs):
    for rows in np.array_split(random.permutation(600), max(1, 600 // args.batch_size)):
        hidden, chance = forward(rows)
        error = (chance - y[rows]) / len(rows)
        slope = 1 - hidden**2 if args.activation == "tanh" else hidden > 0
        first -= args.lr * x[rows].T @ (np.outer(error, second) * slope)
        second -= args.lr * hidden.T @ error
    right = (forward(slice(None))[1] > 0.5) == y
    print(f"Epoch {epoch + 1}/{args.epochs} Train acc: {right[:600].mean():.3f} Val acc: {right[600:].mean():.3f}")
