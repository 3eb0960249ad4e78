import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard.search import pareto

F = np.array([[1.0, 3], [2, 2], [3, 1]])
REFERENCE = np.array([4.0, 4])

# On a small grid, so that ties and repeats are common.
clouds = st.integers(1, 4).flatmap(lambda k: st.lists(st.tuples(*[st.integers(0, 4)] * k), min_size=1, max_size=12))
repeatable = settings(derandomize=True, deadline=None, database=None)


def dominates(one, other):
    return one != other and all(a <= b for a, b in zip(one, other, strict=True))


def undominated(points):
    return {point for point in points if not any(dominates(other, point) for other in points)}


def test_the_hypervolume_of_a_known_front():
    assert pareto.hypervolume(F, REFERENCE) == 6
    assert pareto.hypervolume(np.vstack([F, [1.5, 1.5]]), REFERENCE) == 7.25
    assert pareto.hypervolume(np.vstack([F, [0, 5], [3, 3]]), REFERENCE) == 6
    assert pareto.hypervolume(np.empty((0, 2)), REFERENCE) == 0


def test_parego_mixes_the_worst_with_a_little_of_the_sum():
    assert pareto.chebyshev(np.array([0.2, 0.6]), np.array([0.5, 0.5])) == pytest.approx(0.32)


def test_a_front_is_ordered_by_its_ends_first_and_before_what_it_dominates():
    assert pareto.order(np.vstack([[4, 4], F])).tolist() == [1, 3, 2, 0]


@repeatable
@given(clouds)
def test_the_front_is_the_first_of_each_undominated_point(points):
    assert sorted(pareto.front(np.array(points, float))) == sorted(map(points.index, undominated(points)))


@repeatable
@given(clouds)
def test_ranks_peel_off_one_front_after_another(points):
    expected = {}
    for level in range(len(points)):
        expected |= dict.fromkeys(undominated(set(points) - expected.keys()), level)
    ranks, order = pareto.ranks(np.array(points, float)), pareto.order(np.array(points, float))
    assert ranks.tolist() == [expected[point] for point in points]
    assert sorted(order) == list(range(len(points)))
    assert ranks[order].tolist() == sorted(ranks)


@repeatable
@given(clouds)
def test_open_boxes_cover_each_undominated_cell_once(points):
    losses, reference = np.array(points, float), np.full(len(points[0]), 3.0)
    lower, upper = pareto.open_boxes(losses, reference)
    cells = np.array(list(itertools.product(np.arange(-0.5, 5), repeat=len(reference))))[:, None]
    inside, dominated = (cells < reference).all(axis=2)[:, 0], (losses < cells).all(axis=2).any(axis=1)
    assert ((lower < cells) & (cells < upper)).all(axis=2).sum(axis=1).tolist() == (inside & ~dominated).tolist()
    assert pareto.hypervolume(losses, reference) == (inside & dominated).sum()
