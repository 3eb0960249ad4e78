"""The cart and pole of Barto, Sutton and Anderson (1983), many at a time."""

import numpy as np

GRAVITY, CART_MASS, POLE_MASS, HALF_POLE, FORCE, TICK = 9.8, 1.0, 0.1, 0.5, 10.0, 0.02
LIMITS = np.array([2.4, np.inf, np.radians(12), np.inf])  # position, velocity, angle, spin
LONGEST = 200


def play(policy, episodes, rng):
    """Returns the states, the pushes to the right, and whether the pole was still up, each by tick and episode."""
    state, upright, ticks = rng.uniform(-0.05, 0.05, (episodes, 4)), np.ones(episodes, bool), []
    while upright.any() and len(ticks) < LONGEST:
        right = rng.random(episodes) < policy(state)
        ticks.append((state, right, upright))
        state = np.where(upright[:, None], _advance(state, right), state)
        upright = upright & (np.abs(state) < LIMITS).all(axis=1)
    return map(np.array, zip(*ticks, strict=True))


def _advance(state, right):
    _, velocity, angle, spin = state.T
    sin, cos, mass = np.sin(angle), np.cos(angle), CART_MASS + POLE_MASS
    push = (np.where(right, FORCE, -FORCE) + POLE_MASS * HALF_POLE * spin**2 * sin) / mass
    turning = (GRAVITY * sin - cos * push) / (HALF_POLE * (4 / 3 - POLE_MASS * cos**2 / mass))
    acceleration = push - POLE_MASS * HALF_POLE * turning * cos / mass
    return state + TICK * np.column_stack([velocity, acceleration, spin, turning])
