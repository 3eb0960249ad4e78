"""A study that uses all that a user can say of its goals and its space, and one that starts from it."""

PROGRAM = """
def main(trial):
    x, wide = trial.params["x"], trial.params.get("kind") == "wide"
    return {"loss": x - wide, "speed": x, "size": 1 + (x < 0.2)}
"""
X = {"name": "x", "type": "float", "min": 0, "max": 1}

FIRST = {
    "objectives": [{"metric": "loss", "direction": "minimize"}, {"metric": "speed", "direction": "maximize"}],
    "constraints": [{"metric": "size", "max": 1}],
    "parameters": [X | {"prior": {"value": 0.4}}, {"name": "kind", "type": "categorical", "values": ["slim", "wide"]}],
    "forbidden": [{"when": {"kind": ["wide"]}, "above": {"x": 0.7}}],
    "handPicked": [{"x": 0, "kind": "wide"}, {"x": 1}],  # the lowest loss, but too big; and the fastest
    "search": {"sampler": "auto"},
    "budget": {"trials": 12},
}
SECOND = {"parameters": [X, X | {"name": "new"}], "search": {"sampler": "auto"}, "warmStart": [{"study": "first"}]}


def check_first(status, trials):
    settings = [trial["spec"]["params"] for trial in trials]
    assert settings[:2] == [{"x": 0, "kind": "wide"}, {"x": 1, "kind": "slim"}]
    assert settings[2]["x"] == 0.4
    assert [params for params in settings if params["kind"] == "wide" and params["x"] > 0.7] == []

    results = {trial["spec"]["number"]: trial["status"]["metrics"] for trial in trials}
    feasible = {number: (m["loss"], -m["speed"]) for number, m in results.items() if m["size"] == 1}
    beaten = {n for n, a in feasible.items() for b in feasible.values() if a != b and b[0] <= a[0] and b[1] <= a[1]}
    assert [result["trial"] for result in status["front"]] == sorted(feasible.keys() - beaten, key=feasible.get)
    assert status["best"] == status["front"][0]
    assert status["strategy"]


def check_second(first_status, trials):
    """It begins at the two ends of the first one's front."""
    assert [trial["spec"]["params"]["x"] for trial in trials[:2]] == [first_status["best"]["params"]["x"], 1]
    assert trials[0]["spec"]["params"].keys() == {"x", "new"}
