"""A study to vary, and variations of its core fields to accept and to refuse."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

Changes = dict[str, Any]

SPEC = {
    "objectives": [{"metric": "loss", "direction": "minimize"}],
    "parameters": [
        {"name": "lr", "type": "float", "min": 1e-5, "max": 1, "log": True},
        {"name": "optimizer", "type": "categorical", "values": ["adam", "sgd"]},
        {"name": "momentum", "type": "float", "min": 0, "max": 0.99, "when": {"optimizer": ["sgd"]}},
        {"name": "depth", "type": "int", "min": 2, "max": 8, "step": 2},
    ],
    "fidelity": {"name": "epoch", "max": 27},
    "budget": {"trials": 10},
    "trial": {"image": "train:1", "command": ["train", "--lr=$(lr)"]},
}


def study(changes: Changes, name: str = "example") -> dict[str, Any]:
    """A valid study with each dotted path of its spec set to a new value. None removes a field."""
    spec = copy.deepcopy(SPEC)
    for path, value in changes.items():
        *parents, last = (int(part) if part.isdigit() else part for part in path.split("."))
        target: Any = spec
        for part in parents:
            target = target[part] if isinstance(part, int) else target.setdefault(part, {})
        target[last] = copy.deepcopy(value)
        if value is None:
            del target[last]
    return {"apiVersion": "halvard.dev/v1alpha1", "kind": "Study", "metadata": {"name": name}, "spec": spec}


def pod(**container: Any) -> dict[str, Any]:
    return {"spec": {"containers": [{"name": "proxy", "command": ["sleep"]}, {"name": "trial", **container}]}}


def chain(count: int) -> list[dict[str, Any]]:
    """Parameters with the longest names, each of which depends on up to 16 of those after it."""
    names = [f"{index:0128}" for index in range(count)]
    return [
        {"name": name, "type": "ordinal", "values": [1, 2]}
        | ({"when": dict.fromkeys(parents, (1,))} if parents else {})
        for index, name in enumerate(names)
        for parents in [names[index + 1 : index + 17]]
    ]


def crowded() -> Changes:
    """As much knowledge as a study may hold, for the API server's limits on the cost of rules."""
    parameters = [{"name": f"p{n}", "type": "int", "min": 0, "max": 300, "prior": {"value": 1}} for n in range(128)]
    names = [parameter["name"] for parameter in parameters[:16]]
    rule = {"when": dict.fromkeys(names, (7,)), "above": dict.fromkeys(names, 6), "below": dict.fromkeys(names, 8)}
    return {"parameters": parameters, "forbidden": [rule] * 64, "handPicked": [{"p0": n} for n in range(256)]}


TWO = {"objectives": [*SPEC["objectives"], {"metric": "speed", "direction": "maximize"}]}
PBT = {"search.scheduler": "pbt", "storage.claimName": "studies"}
FOLDS = {"fidelity": None, "instances": {"name": "fold", "values": [0, 1, 2]}}

P0, P1, P2, P3 = (f"parameters[{index}]" for index in range(4))
F0, H0 = "forbidden[0]", "handPicked[0]"


class Limit(NamedTuple):
    field: str
    most: int
    sized: Callable[[int], Changes]


def each(count: int, key: str, **rest: Any) -> list[dict[str, Any]]:
    return [{key: f"n{number}", **rest} for number in range(count)]


LIMITS = {
    "trials": Limit("budget.trials", 25_000, lambda n: {"budget.trials": n}),
    "parallelism": Limit("parallelism", 1000, lambda n: {"parallelism": n}),
    "per-worker": Limit("trial.perWorker", 32, lambda n: {"trial.perWorker": n, "parallelism": n}),
    "parameters": Limit("parameters", 128, lambda n: {"parameters": chain(n)}),
    "name": Limit(f"{P3}.name", 128, lambda n: {"parameters.3.name": "n" * n}),
    "choices": Limit(f"{P1}.values", 1000, lambda n: {"parameters.1.values": ["sgd", *range(n - 1)]}),
    "choice": Limit(f"{P1}.values[0]", 4096, lambda n: {"parameters.1.values.0": "c" * n}),
    "objectives": Limit("objectives", 4, lambda n: {"objectives": each(n, "metric", direction="minimize")}),
    "constraints": Limit("constraints", 8, lambda n: {"constraints": each(n, "metric", max=1)}),
    "metric": Limit("objectives[0].metric", 253, lambda n: {"objectives.0.metric": "m" * n}),
    "instances": Limit("instances.values", 100, lambda n: FOLDS | {"instances.values": list(range(n))}),
    "population": Limit("search.population", 1000, lambda n: {"search": {"sampler": "nsga2", "population": n}}),
    "picks": Limit("handPicked", 256, lambda n: {"handPicked": [{"lr": 1 / (k + 2)} for k in range(n)]}),
    "forbidden": Limit("forbidden", 64, lambda n: {"forbidden": [{"above": {"lr": 0.5}}] * n}),
    "sources": Limit("warmStart", 16, lambda n: {"warmStart": each(n, "study")}),
    "arguments": Limit("trial.args", 1000, lambda n: {"trial.args": ["-v"] * n}),
    "argument": Limit("trial.args[0]", 131_071, lambda n: {"trial.args": ["#" * n]}),
    "variables": Limit("trial.env", 256, lambda n: {"trial.env": each(n, "name")}),
}
PROMPTS = {"parameters": each(4, "name", type="categorical", values=["short", "p" * 4096])}

GOOD: dict[str, Changes] = {
    "plain": {},
    **{f"limit-{name}": limit.sized(limit.most) for name, limit in LIMITS.items()},
    "long-choices": PROMPTS,
    "most-rungs": {"fidelity.max": 10**15, "fidelity.eta": 2},
    "fixed-value": {"parameters.0.min": 1},
    "linear-across-zero": {"parameters.0": {"name": "lr", "type": "float", "min": -2, "max": 2}},
    "wide-log": {"parameters.0.min": 1e-30, "parameters.0.max": 1e20},
    "dots-and-dashes": {"parameters.3.name": "model.max-depth_2"},
    "true-and-one": {"parameters.1.values": ["sgd", True, 1, "1", False, 0, 0.5]},
    "log-false-on-choices": {"parameters.1.log": False},
    "parent-declared-later": {"parameters.1.when": {"depth": [4, 8]}},
    "most-parameters": {"parameters": chain(128), "trial.env": [{"name": f"{n:0253}"} for n in range(256)]},
    "no-fidelity": {"fidelity": None, "search.scheduler": "none"},
    "fraction": {"fidelity.min": 0.1, "fidelity.max": 1, "search.scheduler": "hyperband"},
    "median": {"search.scheduler": "median"},
    "resume": {"fidelity.promotion": "resume", "storage.claimName": "studies"},
    "only-duration": {"budget": {"duration": "1h30m0.5s"}},
    "function": {"trial.command": None, "trial.function": "models.train:Trainer.fit"},
    "long-script": {"trial.command": ["python3", "-c", "#" * 100_000]},
    "image-in-template": {"trial.image": None, "trial.podTemplate": pod(image="train:1", tty=True)},
    "quantities": {"trial.resources": {"requests": {"cpu": 0.5, "memory": "1Gi"}, "limits": {"cpu": "1500m"}}},
    "shell": {"parameters.3.name": "rate", "trial.command": ["sh", "-c", "echo $(date) $(ls) $(cat lr) $$(lrr)"]},
    "variable": {"trial.env": [{"name": "LR", "value": "1"}], "trial.args": ["$(LR)", "$(HOME)", "$(trial.start)"]},
    "template-variable": {"trial.podTemplate": pod(env=[{"name": "LR", "value": "1"}]), "trial.args": ["$(LR)"]},
    "variable-of-itself": {"trial.env": [{"name": "lr", "value": "$(lr)"}]},
    "conditional-flag": {"trial.args": ["--momentum=$(momentum)", "+sgd.momentum=$(momentum)"]},
    "conditional-variable": {"trial.env": [{"name": "MOMENTUM", "value": "$(momentum)"}]},
    "two-objectives": TWO | {"objectives.0.aggregate": "best", "search.multiObjective": "ehvi"},
    "constraints": {"constraints": [{"metric": "size", "min": 1, "max": 1.5}, {"metric": "loss", "max": 0}]},
    "priors": {"parameters.0.prior": {"value": 1}, "parameters.1.prior": {"value": "sgd", "confidence": "high"}},
    "prior-on-a-step": {"parameters.2.step": 0.1, "parameters.2.prior": {"value": 0.3}},
    "forbidden": {"forbidden": [{"when": {"optimizer": ["sgd"], "depth": [2]}, "above": {"lr": 0.1}}]},
    "forbidden-band": {"forbidden": [{"above": {"lr": 0.1}, "below": {"lr": 0.5}}]},
    "forbidden-when-active": {"forbidden": [{"below": {"momentum": 1}}]},
    "hand-picked": {"handPicked": [{"optimizer": "sgd", "momentum": 0.9}, {"lr": 1, "depth": 8}]},
    "hand-picked-in-part": {"handPicked": [{"lr": 1}], "forbidden": [{"above": {"lr": 0.1, "depth": 4}}]},
    "most-knowledge": crowded(),
    "warm-start": {"warmStart": [{"study": "earlier"}, {"study": "earliest"}]},
    "instances": FOLDS | {"trial.args": ["--fold=$(fold)"], "trial.env": [{"name": "fold", "value": "$(fold)"}]},
    "all-instances": FOLDS | {"search.scheduler": "none"},
    "acquisition": {"search.acquisition": "mes"},
    "parego": TWO | {"search": {"sampler": "gp", "multiObjective": "parego", "acquisition": "lcb"}},
    "forest-on-two": TWO | {"search": {"sampler": "forest", "acquisition": "pi"}},
    "population": {"search": {"sampler": "cmaes", "population": 8}},
    "population-of-evolution": {"search": {"sampler": "evolution", "population": 8}},
    "bohb": {"search.scheduler": "bohb"},
    "pbt": PBT | {"search.population": 8, "handPicked": []},
    "until-converged": {"budget.untilConverged": {}},
    **{
        f"adaptive-{promotion}": {
            "search.scheduler": "adaptive",
            "fidelity.promotion": promotion,
            "storage.claimName": "s",
        }
        for promotion in ("continue", "resume", "restart")
    },
}


class Bad(NamedTuple):
    changes: Changes
    field: str
    """Below `spec`."""
    says: str
    on_apply: bool | str = True
    """Whether the API server refuses it too, or the field that it names if that is another."""


BAD: dict[str, Bad] = {
    **{
        f"beyond-{name}": Bad(sized(most + 1), field, f"at most {most}")
        for name, (field, most, sized) in LIMITS.items()
    },
    "too-many-rungs": Bad({"fidelity.min": 1e-15}, "fidelity.min", "raise it"),
    "too-large-a-front": Bad(PROMPTS | TWO, "parameters", "768 is the most", False),
    "misspelt-field": Bad({"paralelism": 2}, "paralelism", "did you mean parallelism?"),
    "snake-case": Bad({"budget.full_trainings": 2}, "budget.full_trainings", "did you mean fullTrainings?"),
    "misspelt-enum": Bad({"objectives.0.direction": "Minimise"}, "objectives[0].direction", "did you mean minimize?"),
    "unknown-sampler": Bad({"search.sampler": "xyz"}, "search.sampler", "auto, random"),
    "no-direction": Bad({"objectives.0.direction": None}, "objectives[0].direction", "minimize, maximize"),
    "no-objective": Bad({"objectives": []}, "objectives", "empty"),
    "objective-twice": Bad({"objectives": SPEC["objectives"] * 2}, "objectives", "twice"),
    "second-at-its-best": Bad(TWO | {"objectives.1.aggregate": "best"}, "objectives", "only the first"),
    "constraint-twice": Bad({"constraints": [{"metric": "a", "min": 0}] * 2}, "constraints", "one constraint"),
    "constraint-unbounded": Bad({"constraints": [{"metric": "a"}]}, "constraints[0]", "min, max or both"),
    "constraint-upside-down": Bad(
        {"constraints": [{"metric": "a", "min": 2, "max": 1.5}]}, "constraints[0].min", "swap"
    ),
    "empty-metric": Bad({"objectives.0.metric": ""}, "objectives[0].metric", "empty"),
    "no-parameters": Bad({"parameters": []}, "parameters", "empty"),
    "parameters-as-map": Bad({"parameters": {"lr": 1}}, "parameters", "must be a list", "parameters.lr"),
    "quoted-bound": Bad({"parameters.0.min": "1e-5"}, f"{P0}.min", "remove the quotes"),
    "boolean-bound": Bad({"parameters.0.max": True}, f"{P0}.max", "must be a number"),
    "number-as-boolean": Bad({"parameters.0.log": 1}, f"{P0}.log", "true or false"),
    "no-max": Bad({"parameters.0.max": None}, f"{P0}.max", "required"),
    "no-min": Bad({"parameters.3.min": None}, f"{P3}.min", "required"),
    "min-above-max": Bad({"parameters.0.min": 2}, f"{P0}.min", "above max"),
    "endless-range": Bad({"parameters.2.min": -1e308, "parameters.2.max": 1e308}, f"{P2}.max", "too far"),
    "log-from-zero": Bad({"parameters.0.min": 0}, f"{P0}.min", "above 0"),
    "log-with-step": Bad({"parameters.0.step": 0.1}, f"{P0}.step", "log scale"),
    "zero-step": Bad({"parameters.3.step": 0}, f"{P3}.step", "above 0"),
    "fractional-int-min": Bad({"parameters.3.min": 0.5}, f"{P3}.min", "whole"),
    "fractional-int-step": Bad({"parameters.3.step": 0.5}, f"{P3}.step", "whole"),
    "huge-int": Bad({"parameters.3.max": 1e30}, f"{P3}.max", "2^53"),
    "values-on-float": Bad({"parameters.0.values": [1]}, f"{P0}.values", "only for"),
    "no-values": Bad({"parameters.1.values": None}, f"{P1}.values", "required"),
    "empty-values": Bad({"parameters.1.values": []}, f"{P1}.values", "empty"),
    "min-on-choices": Bad({"parameters.1.min": 0}, f"{P1}.min", "only for"),
    "max-on-choices": Bad({"parameters.1.max": 0}, f"{P1}.max", "only for"),
    "step-on-choices": Bad({"parameters.1.step": 1}, f"{P1}.step", "only for"),
    "log-on-choices": Bad({"parameters.1.log": True}, f"{P1}.log", "only for"),
    "repeated-choice": Bad({"parameters.1.values": ["sgd", 1, 1.0]}, f"{P1}.values[2]", "twice"),
    "list-as-choice": Bad({"parameters.1.values": ["sgd", [64, 64]]}, f"{P1}.values[1]", "in quotes"),
    "map-as-choice": Bad({"parameters.1.values": ["sgd", {}]}, f"{P1}.values[1]", "in quotes"),
    "null-as-choice": Bad({"parameters.1.values": ["sgd", None]}, f"{P1}.values[1]", "not null", False),
    "repeated-name": Bad({"parameters.3.name": "lr"}, f"{P3}.name", "twice", P3),
    "name-with-space": Bad({"parameters.3.name": "max depth"}, f"{P3}.name", "letters"),
    "name-with-newline": Bad({"parameters.3.name": "depth\n"}, f"{P3}.name", "letters"),
    "reserved-name": Bad({"parameters.3.name": "trial.number"}, f"{P3}.name", "rename"),
    "name-of-fidelity": Bad({"parameters.3.name": "epoch"}, "fidelity.name", "also the name"),
    "unknown-parent": Bad(
        {"parameters.2.when": {"optimiser": [1]}}, f"{P2}.when.optimiser", "optimizer?", "parameters"
    ),
    "float-parent": Bad({"parameters.2.when": {"lr": [1]}}, f"{P2}.when.lr", "float", "parameters"),
    "own-parent": Bad({"parameters.3.when": {"depth": [2]}}, f"{P3}.when.depth", "itself", "parameters"),
    "when-without-list": Bad({"parameters.2.when.optimizer": "sgd"}, f"{P2}.when.optimizer", "brackets"),
    "when-nothing": Bad({"parameters.2.when.optimizer": []}, f"{P2}.when.optimizer", "empty"),
    "when-misspelt": Bad({"parameters.2.when.optimizer": ["SGD"]}, f"{P2}.when.optimizer[0]", '"sgd"?', False),
    "when-off-step": Bad({"parameters.2.when": {"depth": [3]}}, f"{P2}.when.depth[0]", "never 3", False),
    "when-out-of-range": Bad({"parameters.2.when": {"depth": [10]}}, f"{P2}.when.depth[0]", "never 10", False),
    "when-true-for-one": Bad(
        {"parameters.1.values": [0, 1], "parameters.2.when.optimizer": [True]},
        f"{P2}.when.optimizer[0]",
        "never",
        False,
    ),
    "cycle": Bad(
        {"parameters.1.when": {"depth": [2]}, "parameters.3.when": {"optimizer": ["sgd"]}}, f"{P1}.when", "cycle", False
    ),
    "fidelity-from-zero": Bad({"fidelity.min": 0}, "fidelity.min", "above 0"),
    "fidelity-upside-down": Bad({"fidelity.min": 30}, "fidelity.min", "above max"),
    "fidelity-reserved": Bad({"fidelity.name": "trial.start"}, "fidelity.name", "rename"),
    "eta-one": Bad({"fidelity.eta": 1}, "fidelity.eta", "at least 2"),
    "fraction-continued": Bad({"fidelity.min": 0.5, "fidelity.promotion": "continue"}, "fidelity.promotion", "restart"),
    "scheduler-alone": Bad({"fidelity": None, "search.scheduler": "asha"}, "search.scheduler", "spec.fidelity"),
    "halving-continued": Bad(
        {"search.scheduler": "halving", "fidelity.promotion": "continue"}, "fidelity.promotion", "wait"
    ),
    "median-restarted": Bad(
        {"search.scheduler": "median", "fidelity.promotion": "restart"}, "search.scheduler", "stop"
    ),
    "median-on-fraction": Bad({"search.scheduler": "median", "fidelity.min": 0.5}, "search.scheduler", "whole"),
    "resume-without-storage": Bad({"fidelity.promotion": "resume"}, "storage", "on a cluster"),
    "negative-seed": Bad({"search.seed": -1}, "search.seed", "at least 0"),
    "huge-seed": Bad({"search.seed": 2**64}, "search.seed", "too large"),
    "no-budget": Bad({"budget": None}, "budget", "required"),
    "no-limit": Bad({"budget": {"failedTrials": 3}}, "budget", "trials, fullTrainings, duration or joules"),
    "no-trials": Bad({"budget.trials": 0}, "budget.trials", "at least 1"),
    "half-a-trial": Bad({"budget.trials": 2.5}, "budget.trials", "whole"),
    "days": Bad({"budget.duration": "2d"}, "budget.duration", "48h"),
    "no-time": Bad({"budget.duration": "0h0.0s"}, "budget.duration", "above zero"),
    "timeout-as-number": Bad({"trial.timeout": 30}, "trial.timeout", "unit"),
    "timeout-without-unit": Bad({"trial.timeout": "30"}, "trial.timeout", "90s"),
    "no-parallelism": Bad({"parallelism": 0}, "parallelism", "at least 1"),
    "claim-name": Bad({"storage.claimName": "My Disk"}, "storage.claimName", "lower-case"),
    "no-trial": Bad({"trial": None}, "trial", "required"),
    "no-image": Bad({"trial.image": None, "trial.podTemplate": pod()}, "trial.image", "on a cluster"),
    "nothing-to-run": Bad({"trial.command": None}, "trial.command", "is needed"),
    "two-things-to-run": Bad({"trial.function": "train:main"}, "trial.function", "cannot go with"),
    "args-alone": Bad({"trial": {"image": "i", "function": "a:b", "args": ["c"]}}, "trial.function", "cannot go with"),
    "function-dotted": Bad({"trial": {"image": "i", "function": "train.main"}}, "trial.function", "train:main"),
    "function-as-file": Bad({"trial": {"image": "i", "function": "train.py:main"}}, "trial.function", "train:main"),
    "command-as-text": Bad({"trial.command": "python train.py"}, "trial.command", "brackets"),
    "number-in-command": Bad({"trial.args": ["--folds", 5]}, "trial.args[1]", "in quotes"),
    "negative-gpus": Bad({"trial.gpus": -1}, "trial.gpus", "at least 0"),
    "misspelt-limits": Bad({"trial.resources.limit": {"cpu": 1}}, "trial.resources.limit", "did you mean limits?"),
    "quantity": Bad({"trial.resources.limits.memory": "4GB"}, "trial.resources.limits.memory", "4Gi"),
    "value-twice": Bad(
        {"trial.env": [{"name": "A", "value": "", "valueFrom": {}}]}, "trial.env[0].valueFrom", "remove one"
    ),
    "pod-spec-left-out": Bad({"trial.podTemplate.tolerations": []}, "trial.podTemplate.tolerations", "metadata, spec"),
    "other-kind": Bad({"trial.podTemplate.kind": "RoleBinding"}, "trial.podTemplate.kind", "not a field"),
    "other-namespace": Bad(
        {"trial.podTemplate.metadata.namespace": "other"}, "trial.podTemplate.metadata.namespace", "remove"
    ),
    "template-command": Bad({"trial.podTemplate": pod(args=["x"])}, "trial.podTemplate.spec.containers", "move"),
    "near-parameter": Bad({"trial.args": ["--o=$(optimiser)"]}, "trial.args[0]", "did you mean $(optimizer)?", False),
    "near-by-case": Bad({"trial.command.1": "$(LR)"}, "trial.command[1]", "did you mean $(lr)?", False),
    "near-by-space": Bad({"trial.command.1": "$( lr )"}, "trial.command[1]", "did you mean $(lr)?", False),
    "near-fidelity": Bad(
        {"trial.env": [{"name": "E", "value": "$(epochs)"}]}, "trial.env[0].value", "$(epoch)?", False
    ),
    "near-trial": Bad({"trial.args": ["$(trial.dir)"]}, "trial.args[0]", "did you mean $(trial.directory)?", False),
    "clash": Bad({"trial.env": [{"name": "lr", "value": "1"}]}, "trial.env[0].name", "rename", "trial.env"),
    "fidelity-clash": Bad({"trial.env": [{"name": "epoch"}]}, "trial.env[0].name", "rename", "trial.env"),
    "conditional-alone": Bad({"trial.args": ["--momentum", "$(momentum)"]}, "trial.args[1]", "conditional", False),
    "conditional-in-script": Bad({"trial.args": ["train --m=$(momentum)"]}, "trial.args[0]", "conditional", False),
    "conditional-shared": Bad({"trial.args": ["--m=$(lr),$(momentum)"]}, "trial.args[0]", "conditional", False),
    "prior-out-of-range": Bad({"parameters.0.prior.value": 2}, f"{P0}.prior.value", "from 1e-05 to 1", False),
    "prior-as-text": Bad({"parameters.0.prior.value": "0.1"}, f"{P0}.prior.value", "give a number", False),
    "prior-misspelt": Bad({"parameters.1.prior.value": "Adam"}, f"{P1}.prior.value", '"adam"?', False),
    "prior-off-step": Bad({"parameters.3.prior.value": 3}, f"{P3}.prior.value", "steps of 2", False),
    "forbidden-empty": Bad({"forbidden": [{}]}, F0, "when, above or below"),
    "forbidden-when-empty": Bad({"forbidden": [{"when": {}}]}, f"{F0}.when", "empty"),
    "forbidden-unknown": Bad({"forbidden": [{"when": {"dept": [2]}}]}, f"{F0}.when.dept", "depth?", "forbidden"),
    "above-unknown": Bad({"forbidden": [{"above": {"dept": 2}}]}, f"{F0}.above.dept", "depth?", "forbidden"),
    "below-unknown": Bad({"forbidden": [{"below": {"size": 2}}]}, f"{F0}.below.size", "declare", "forbidden"),
    "forbidden-impossible": Bad({"forbidden": [{"when": {"depth": [3]}}]}, f"{F0}.when.depth[0]", "never 3", False),
    "forbidden-float": Bad({"forbidden": [{"when": {"lr": [1]}}]}, f"{F0}.when.lr", "above or below", False),
    "above-text": Bad({"forbidden": [{"above": {"optimizer": 1}}]}, f"{F0}.above.optimizer", "not a number", False),
    "above-max": Bad({"forbidden": [{"above": {"lr": 1}}]}, f"{F0}.above.lr", "never above", False),
    "below-min": Bad({"forbidden": [{"below": {"depth": 2}}]}, f"{F0}.below.depth", "never below", False),
    "above-and-below": Bad(
        {"forbidden": [{"above": {"depth": 6}, "below": {"depth": 4}}]}, f"{F0}.below.depth", "two", False
    ),
    "all-forbidden": Bad(
        {"forbidden": [{"when": {"optimizer": ["adam", "sgd"]}, "above": {"lr": 0}}]}, F0, "every setting", False
    ),
    "pick-empty": Bad({"handPicked": [{}]}, H0, "empty"),
    "pick-a-list": Bad({"handPicked": [{"lr": [1]}]}, f"{H0}.lr", "a string, a number"),
    "pick-unknown": Bad({"handPicked": [{"LR": 1}]}, f"{H0}.LR", "did you mean lr?", False),
    "pick-out-of-range": Bad({"handPicked": [{"lr": 2}]}, f"{H0}.lr", "never 2", False),
    "pick-a-fraction": Bad({"handPicked": [{"depth": 2.5}]}, f"{H0}.depth", "whole", False),
    "pick-inactive": Bad({"handPicked": [{"optimizer": "adam", "momentum": 0}]}, f"{H0}.momentum", '"sgd"', False),
    "pick-perhaps-inactive": Bad({"handPicked": [{"momentum": 0}]}, f"{H0}.momentum", "set that too", False),
    "pick-forbidden": Bad({"handPicked": [{"lr": 1}], "forbidden": [{"above": {"lr": 0.1}}]}, H0, F0, False),
    "pick-twice": Bad({"handPicked": [{"lr": 1}] * 2}, "handPicked[1]", "twice", False),
    # On a cluster each of these studies is named after its key.
    "from-itself": Bad({"warmStart": [{"study": "example"}, {"study": "from-itself"}]}, "warmStart", "itself"),
    "no-source": Bad({"warmStart": [{}]}, "warmStart[0].study", "exactly one"),
    "two-sources": Bad({"warmStart": [{"study": "a", "folder": "b"}]}, "warmStart[0].study", "exactly one"),
    "folder-on-cluster": Bad({"warmStart": [{"folder": "b"}]}, "warmStart[0].folder", "on a cluster"),
    "instance-as-parameter": Bad(FOLDS | {"instances.name": "depth"}, "instances.name", "also the name"),
    "instance-reserved": Bad(FOLDS | {"instances.name": "trial.fold"}, "instances.name", "rename"),
    "one-instance": Bad(FOLDS | {"instances.values": [0]}, "instances.values", "at least 2"),
    "instance-twice": Bad(FOLDS | {"instances.values": [0, 0]}, "instances.values[1]", "twice"),
    "instances-and-fidelity": Bad({"instances": FOLDS["instances"]}, "instances", "remove one"),
    "instances-halved": Bad(FOLDS | {"search.scheduler": "asha"}, "search.scheduler", "race"),
    "near-instance": Bad(FOLDS | {"trial.args": ["$(folds)"]}, "trial.args[0]", "$(fold)?", False),
    "instance-clash": Bad(FOLDS | {"trial.env": [{"name": "fold"}]}, "trial.env[0].name", "rename", "trial.env"),
    "acquisition-on-tpe": Bad({"search": {"sampler": "tpe", "acquisition": "pi"}}, "search.acquisition", "gp, forest"),
    "acquisition-on-bohb": Bad({"search": {"scheduler": "bohb", "acquisition": "pi"}}, "search.acquisition", "bohb"),
    "acquisition-on-pbt": Bad(PBT | {"search.acquisition": "pi"}, "search.acquisition", "pbt"),
    "acquisition-on-ehvi": Bad(TWO | {"search.acquisition": "pi"}, "search.acquisition", "parego"),
    "parego-on-one": Bad({"search.multiObjective": "parego"}, "search.multiObjective", "several"),
    "ehvi-on-forest": Bad(
        TWO | {"search": {"sampler": "forest", "multiObjective": "ehvi"}}, "search.multiObjective", "gp, llm or auto"
    ),
    "population-on-auto": Bad({"search.population": 8}, "search.population", "cmaes"),
    "priorband-on-gp": Bad({"search": {"sampler": "gp", "scheduler": "priorband"}}, "search.sampler", "must be auto"),
    "median-on-two": Bad(TWO | {"search.scheduler": "median"}, "search.scheduler", "one objective"),
    "pbt-on-two": Bad(TWO | PBT, "search.scheduler", "one objective"),
    "pbt-with-nothing-to-change": Bad(
        PBT | {"parameters.0.mutable": False, "parameters.2.mutable": False}, "parameters", "mutable"
    ),
    "mutable-without-pbt": Bad({"parameters.3.mutable": True}, "parameters", "only for scheduler pbt"),
    "pbt-alone": Bad(PBT | {"fidelity": None}, "search.scheduler", "spec.fidelity"),
    "pbt-on-fraction": Bad(PBT | {"fidelity.min": 0.5}, "fidelity", "whole"),
    "pbt-restarted": Bad(PBT | {"fidelity.promotion": "restart"}, "fidelity.promotion", "must be resume"),
    "pbt-without-storage": Bad({"search.scheduler": "pbt"}, "storage", "pbt"),
    "pbt-hand-picked": Bad(PBT | {"handPicked": [{"lr": 1}]}, "handPicked", "priors"),
    "pbt-until-converged": Bad(PBT | {"budget.untilConverged": {}}, "budget.untilConverged", "pbt"),
    "two-until-converged": Bad(TWO | {"budget.untilConverged": {}}, "budget.untilConverged", "one objective"),
}


# Unquoted YAML, and what arrives on a cluster.
SCALARS: dict[str, Any] = {
    "1e-5": 0.00001,
    "1.0e-5": 0.00001,
    "1.e-3": 0.001,
    ".5": 0.5,
    "-.5": -0.5,
    "1E3": 1000,
    "1.0": 1,
    "+1": 1,
    "1.10": 1.1,
    "010": 8,
    "08": 8,
    "0o10": 8,
    "0x1F": 31,
    "0b11": 3,
    "1_000": 1000,
    "9007199254740993": 2**53 + 1,
    "9223372036854775808": float(2**63),
    "1e30": 1e30,
    "1e999": "1e999",
    "True": True,
    "FALSE": False,
    "tRue": "tRue",
    "1:30": "1:30",
    "1.2.3": "1.2.3",
    "_1": "_1",
    ".1_": ".1_",
    "nan": "nan",
    "None": "None",
    "=": "=",
    '"on"': "on",
    '"010"': "010",
    "'1.10'": "1.10",
    "!!str 5": "5",
}
TEXT = """\
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata: {name: example}
spec:
  objectives: [{metric: loss, direction: minimize}]
  parameters:
    - {name: lr, type: float, min: 1e-5, max: 1, log: true}
    - {name: mode, type: categorical, values: ["on", "010", "1.10"]}
  budget: {trials: 10}
  trial:
    image: train:1
    command: [train, --lr=$(lr)]
"""


def with_scalars(scalars: Any) -> str:
    """The scalars stand in a part of the pod template that no schema describes."""
    return TEXT + "    podTemplate:\n      spec:\n        scalars:\n" + "".join(f"        - {s}\n" for s in scalars)
