"""Matrix factorisation, behind a subcommand, with logging."""

import argparse
import logging

import numpy as np

logging.basicConfig(level=logging.INFO)
parser = argparse.ArgumentParser()
commands = parser.add_subparsers(required=True)
commands.add_parser("predict").add_argument("user", type=int)
train = commands.add_parser("train")
train.add_argument("--rank", type=int, default=8)
train.add_argument("--lr", type=float, default=0.005)
train.add_argument("--reg", type=float, default=0.01)
train.add_argument("--n-epochs", type=int, default=81)
train.add_argument("--output-dir", required=True)
args = parser.parse_args()

random = np.random.default_rng(0)
ratings = random.normal(size=(60, 4)) @ random.normal(size=(4, 50)) + random.normal(0, 0.5, (60, 50))
known = random.random(ratings.shape) < 0.4
users, items = random.normal(0, 0.1, (60, args.rank)), random.normal(0, 0.1, (50, args.rank))
for epoch in range(1, args.n_epochs + 1):
    errors = np.clip(users @ items.T - ratings, -5, 5)
    users -= args.lr * (errors * known @ items + args.reg * users)
    items -= args.lr * ((errors * known).T @ users + args.reg * items)
    errors = abs(users @ items.T - ratings)
    logging.info("[train] epoch %d mae=%.4f", epoch, errors[known].mean())
    logging.info("[valid] epoch %d mae=%.4f", epoch, errors[~known].mean())
