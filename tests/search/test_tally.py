import numpy as np
import pytest

from halvard.api.validation import parse_spec
from halvard.search.goals import Goals
from halvard.search.ranking import ParetoRanking
from halvard.search.tally import Tally

SPEC = {
    "objectives": [{"metric": "loss", "direction": "minimize"}, {"metric": "size", "direction": "minimize"}],
    "constraints": [{"metric": "size", "max": 25}],
    "parameters": [{"name": "x", "type": "float", "min": 0, "max": 1}],
    "budget": {"trials": 1000},
    "trial": {"function": "train:main"},
}


def ranking_of(results):
    ranking = ParetoRanking(Goals(parse_spec(SPEC)))
    for number in sorted(results):
        ranking.add(number, results[number])
    return ranking


@pytest.mark.parametrize("seed", range(3))
def test_a_large_rung_is_in_the_same_order_after_a_restart(seed):
    """With ties, trials out of turn, infeasible ones, and objectives that come late or never."""
    rng, results = np.random.default_rng(seed), {}
    ranking = ranking_of(results)
    for count, number in enumerate(rng.permutation(600).tolist()):
        loss = int(rng.integers(30))
        metrics = {"loss": loss, "size": 20 - loss + int(rng.integers(15))}
        if count > 120 and rng.random() < 0.2:
            ranking.add(number, {"loss": loss})
            assert ranking.ahead(number, {"loss": loss}) == 0
            ranking.remove(number, {"loss": loss})
        results[number] = {"loss": loss} if rng.random() < 0.05 else metrics
        ranking.add(number, results[number])
        if count > 120:
            place = ranking.place(number, results[number])
            assert [*ranking][place] == number
        if count % 25 == 0:
            assert [*ranking] == [*ranking_of(results)]


def test_most_results_are_placed_without_counting_all_again():
    losses = np.random.default_rng(0).random((3000, 2))
    tally = Tally(np.arange(2500), np.zeros(2500), losses[:2500])
    assert sum(tally.take(number, 0, losses[number]) for number in range(2500, 3000)) > 450
