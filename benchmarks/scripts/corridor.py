"""Q-learning in a slippery corridor, whose far end pays more than its near one."""

import argparse
import random

parser = argparse.ArgumentParser()
parser.add_argument("--step-size", type=float, default=0.1)
parser.add_argument("--discount", type=float, default=0.9)
parser.add_argument("--exploration", type=float, default=0.1)
parser.add_argument("--episodes", type=int, default=270)
args = parser.parse_args()

random.seed(0)
values = [[0.3, 0.3] for _ in range(10)]


def play(learns):
    place = 2
    for _ in range(60):
        move = int(values[place][1] > values[place][0])
        move = random.randrange(2) if learns and random.random() < args.exploration else move
        after = place + (2 * move - 1) * (1 if random.random() < 0.85 else -1)
        prize = {0: 0.2, 9: 1.0}.get(after)
        if learns:
            values[place][move] += args.step_size * (
                (prize or args.discount * max(values[after])) - values[place][move]
            )
        if prize:
            return prize
        place = after
    return 0


for _ in range(args.episodes):
    play(learns=True)
print(f"mean return is {sum(play(learns=False) for _ in range(500)) / 500:.3f}")
