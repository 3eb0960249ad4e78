"""Studies that count their energy."""

from tests.api.manifests import Bad

LEAN = {"metric": "training_joules", "direction": "minimize"}
GOOD_ENOUGH = {"constraints": [{"metric": "loss", "max": 1}]}

GOOD = {
    "energy-budget": {"budget": {"joules": 3_600_000}, "energy": {"gramsPerKwh": 0, "pue": 1.2, "wattsPerGpu": 70}},
    "energy-objective": {"objectives": [LEAN]} | GOOD_ENOUGH,
}
BAD = {
    "energy-alone": Bad({"objectives": [LEAN]}, "objectives", "doing nothing would win"),
    "energy-at-its-best": Bad({"objectives": [LEAN | {"aggregate": "best"}]} | GOOD_ENOUGH, "objectives", "only grows"),
    "energy-from-nothing": Bad({"energy.pue": 0.5}, "energy.pue", "1"),
}
