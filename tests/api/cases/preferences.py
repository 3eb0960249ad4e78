"""Studies with preferences, to accept and to refuse."""

from tests.api.cases.tasks import network
from tests.api.manifests import TWO, Bad, Changes

ANSWER = {"prefer": [[0.1, 5.5]], "over": [[0.2, 7.5]]}
ASKED = TWO | {"preferences": [ANSWER]}
FOUR = {"objectives": [{"metric": name, "direction": "minimize"} for name in "abcd"]}
LONG = [[n + 0.5, 0.5 - n, 1.5, 2.5] for n in range(32)]
LEAN = {
    "objectives": [{"metric": "accuracy", "direction": "maximize"}, {"metric": "latency_ms", "direction": "minimize"}]
}

GOOD: dict[str, Changes] = {
    "preferred-trade-off": ASKED,
    "preferred-front": TWO | {"preferences": [ANSWER | {"over": [[1, 2], [2, 3]]}], "search.scheduler": "hyperband"},
    "preferred-network": network() | LEAN | {"preferences": [ANSWER]},
    "no-preferences": {"preferences": [], "search.sampler": "tpe"},
    "most-preferences": FOUR | {"preferences": [{"prefer": LONG, "over": LONG[::-1]}] * 128},
}
BAD: dict[str, Bad] = {
    "preferences-on-one": Bad({"preferences": [ANSWER]}, "preferences", "several objectives"),
    "preferences-under-tpe": Bad(ASKED | {"search.sampler": "tpe"}, "preferences", "gp or auto"),
    "preferences-under-bohb": Bad(ASKED | {"search.scheduler": "bohb"}, "preferences", "gp or auto"),
    "preferences-under-parego": Bad(ASKED | {"search.multiObjective": "parego"}, "preferences", "gp or auto"),
    "preferences-under-evolution": Bad(
        network(method="evolution") | LEAN | {"preferences": [ANSWER]}, "preferences", "method auto"
    ),
    "preference-too-long": Bad(
        ASKED | {"preferences.0.over": [[1, 2], [1, 2, 3]]}, "preferences[0].over", "[loss, speed]", "preferences"
    ),
    "preference-for-nothing": Bad(ASKED | {"preferences.0.prefer": []}, "preferences[0].prefer", "empty"),
}
