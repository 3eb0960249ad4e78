"""What a study asks for."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from halvard.api import conditions, goals, knowledge, language, limits, methods, substitution, tasks, template
from halvard.api.base import Model, Name, ObjectName, Positive
from halvard.api.duration import Duration, duration_rule
from halvard.api.energy import RULES as ENERGY_RULES
from halvard.api.energy import EnergySettings
from halvard.api.forbidden import RULES as FORBIDDEN_RULES
from halvard.api.forbidden import Forbidden
from halvard.api.goals import Constraint, Objective
from halvard.api.knowledge import HandPicked, WarmStart
from halvard.api.language import LanguageModel
from halvard.api.parameters import Choices, Parameter
from halvard.api.preferences import RULES as PREFERENCE_RULES
from halvard.api.preferences import Preference
from halvard.api.rules import Rule, Schema
from halvard.api.tasks import Task
from halvard.api.template import TrialTemplate

Promotion = Literal["continue", "resume", "restart"]
WAITING_SCHEDULERS = ("halving", "hyperband", "bohb", "priorband")

Count = Annotated[int, Schema(minimum=1)]
Resource = Annotated[Positive, Schema(maximum=1e15)]
Parameters = Annotated[
    list[Parameter],
    Schema(minItems=1, maxItems=128, **{"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}),
]


_NAME_IS_FREE = Rule(
    "name",
    "must not start with 'trial.', which is kept for $(trial.number) and the like; rename it",
    "!self.name.startsWith('trial.')",
    lambda model: not model.name.startswith("trial."),
)


class Fidelity(Model):
    """A resource that can be cut short, such as epochs, so that poor trials stop early."""

    name: Name
    """What a command calls it, both in `$(name)` and in its output."""
    min: Resource = 1
    """The least on which a trial is judged."""
    max: Resource
    """A full training."""
    promotion: Promotion | None = None
    """How a trial gets more. `continue` (the default): it runs towards `max` and may be stopped. `resume` (the
    only one under `pbt`): it is paused, and later restores its checkpoint. `restart` (the default under `halving`,
    `hyperband`, `bohb` and `priorband`, and for fractions): it runs again from nothing."""
    eta: Annotated[int, Schema(minimum=2)] = 3
    """One trial in `eta` goes on from each rung, with `eta` times the resource."""
    count_reports: bool = False
    """Count each report of the objective as one step, for a program that prints no step."""

    rules = (
        Rule(
            "min",
            "must not be above max; lower it (it is 1 unless given)",
            "self.min <= self.max",
            lambda f: f.min <= f.max,
        ),
        Rule(
            "min",
            "is so far below max that there would be over 51 rungs; raise it to max / 1e15 at least",
            "self.max <= self.min * 1e15",
            lambda f: f.max <= f.min * 1e15,
        ),
        Rule(
            "promotion",
            "must be restart when min or max is a fraction; remove it, or use whole numbers",
            f"!has(self.promotion) || self.promotion == 'restart' || !({methods.fractional('self')})",
            lambda f: f.promotion in (None, "restart") or not f.fractional,
        ),
        _NAME_IS_FREE,
    )

    @property
    def fractional(self) -> bool:
        return self.min != int(self.min) or self.max != int(self.max)


class SearchSettings(Model):
    """How settings are chosen and trials stopped."""

    sampler: Literal[
        "auto",
        "random",
        "sobol",
        "grid",
        "tpe",
        "gp",
        "forest",
        "cmaes",
        "nsga2",
        "evolution",
        "qlearning",
        "reinforce",
        "llm",
    ] = "auto"
    """What chooses the settings."""
    scheduler: Literal[
        "auto", "none", "median", "asha", "adaptive", "halving", "hyperband", "bohb", "priorband", "pbt"
    ] = "auto"
    """What decides how far each trial runs."""
    acquisition: Literal["logei", "pi", "lcb", "mes"] | None = None
    """How `gp` and `forest` weigh a setting's promise against its uncertainty: by log expected improvement (the
    default), probability of improvement, lower confidence bound or max-value entropy."""
    multi_objective: Literal["ehvi", "parego"] | None = None
    """How `gp` treats several objectives: by expected hypervolume improvement (the default), or as a new random mix
    of them for each trial."""
    population: Annotated[int, Schema(minimum=2, maximum=1000)] | None = None
    """How many trials make a generation, under `cmaes`, `nsga2`, `evolution` and `pbt`."""
    seed: Annotated[int, Schema(minimum=0)] = 0
    """All randomness comes from this and the trial's number."""

    rules = methods.SEARCH_RULES


class Convergence(Model):
    """Stop before the budget is spent, once the likely gain from more trials is below the noise."""

    tolerance: Positive | None = None
    """The least gain in the objective that is worth searching for. The default is its noise, as estimated."""


class Instances(Model):
    """Folds, seeds or problems on which each setting is run in turn. Its score is the mean over all of them, and it is
    dropped as soon as it falls behind the best trial on the same ones."""

    name: Name
    """How the trial refers to the one that it runs on, as to a parameter."""
    values: Annotated[Choices, Schema(minItems=2, maxItems=100, **{"x-kubernetes-list-type": "set"})]
    """The instances: strings, numbers or booleans."""

    rules = (_NAME_IS_FREE,)


class Budget(Model):
    """When to stop. The first limit reached stops new trials."""

    trials: Count | None = None
    """How many trials to start, pruned and failed ones included."""
    full_trainings: Positive | None = None
    """How much resource to spend, in units of `fidelity.max`."""
    duration: Duration | None = None
    """How long to run, such as `2h`. Trials still running then are stopped. Time spent suspended does not count."""
    joules: Positive | None = None
    """How much energy to spend; a kWh is 3600000. Runs are planned by what earlier ones used, and none is cut short
    for it, so it can be overshot."""
    failed_trials: Count | None = None
    """The study fails when this many trials have. Unset, it fails after five failures with no success."""
    until_converged: Convergence | None = None

    rules = (
        Rule(
            "",
            "needs a limit; give trials, fullTrainings, duration or joules",
            "has(self.trials) || has(self.fullTrainings) || has(self.duration) || has(self.joules)",
            lambda budget: {budget.trials, budget.full_trainings, budget.duration, budget.joules} != {None},
        ),
        Rule(
            "trials",
            f"must be at most {limits.MOST_TRIALS}; lower it, and carry on in a new study with warmStart",
            f"!has(self.trials) || self.trials <= {limits.MOST_TRIALS}",
            lambda budget: (budget.trials or 0) <= limits.MOST_TRIALS,
        ),
        duration_rule("duration"),
    )


class Storage(Model):
    """A volume for checkpoints, logs and models."""

    claim_name: ObjectName
    """A PersistentVolumeClaim in the study's namespace."""


class Publish(Model):
    """Where the best settings are written each time that the study completes."""

    config_map: ObjectName
    """A ConfigMap that the study creates and owns, with a key for each parameter and `trial.json`. `halvard run`
    writes it to `published.json` in the study's folder."""


class StudySpec(Model):
    """What to try, and what counts as better."""

    objectives: Annotated[list[Objective], Schema(minItems=1, maxItems=4)]
    """What to improve. With several, the status holds a Pareto front, and `best` goes by the first."""
    constraints: Annotated[list[Constraint], Schema(maxItems=8)] | None = None
    """Limits that the winner must keep to."""
    parameters: Parameters
    """The search space."""
    forbidden: Annotated[list[Forbidden], Schema(maxItems=64)] | None = None
    """Combinations that are never tried."""
    hand_picked: Annotated[list[HandPicked], Schema(maxItems=256)] | None = None
    """Settings to try before any other, and to train in full. Parameters that one leaves out are drawn."""
    warm_start: Annotated[list[WarmStart], Schema(maxItems=16)] | None = None
    """Earlier studies to start from. Their space may differ."""
    preferences: Annotated[list[Preference], Schema(maxItems=128)] | None = None
    """With several objectives, answers from which the search learns what to aim for."""
    fidelity: Fidelity | None = None
    instances: Instances | None = None
    search: SearchSettings = Field(default_factory=SearchSettings)
    budget: Budget
    parallelism: Annotated[int, Schema(minimum=1, maximum=1000)] = 1
    """How many trials run at once."""
    suspend: bool = False
    """Stop the running trials and free their pods. They run again once this is false."""
    storage: Storage | None = None
    publish: Publish | None = None
    trial: TrialTemplate | None = None
    task: Task | None = None
    energy: EnergySettings | None = None
    llm: LanguageModel | None = None

    rules = (
        Rule(
            "fidelity.name",
            "is also the name of a parameter; remove that parameter, as the scheduler sets the fidelity",
            "!has(self.fidelity) || self.parameters.all(p, p.name != self.fidelity.name)",
            lambda spec: spec.fidelity is None or all(p.name != spec.fidelity.name for p in spec.parameters),
        ),
        Rule(
            "search.scheduler",
            "needs a resource to cut short; add spec.fidelity, or use scheduler none",
            "has(self.fidelity) || has(self.instances) || self.search.scheduler in ['auto', 'none']",
            lambda spec: spec.fidelity or spec.instances or spec.search.scheduler in ("auto", "none"),
        ),
        Rule(
            "fidelity.promotion",
            "cannot be continue under halving, hyperband, bohb or priorband, which make trials wait; "
            "use restart or resume, or scheduler asha or adaptive",
            f"!(self.search.scheduler in {list(WAITING_SCHEDULERS)}) || "
            "self.?fidelity.?promotion.orValue('') != 'continue'",
            lambda spec: (
                spec.search.scheduler not in WAITING_SCHEDULERS or spec.fidelity is None or spec.promotion != "continue"
            ),
        ),
        Rule(
            "search.scheduler",
            "median can only stop running trials; use promotion continue with whole numbers, or asha or adaptive",
            "self.search.scheduler != 'median' || !has(self.fidelity) || "
            f"(self.fidelity.?promotion.orValue('continue') == 'continue' && !({methods.fractional('self.fidelity')}))",
            lambda spec: spec.search.scheduler != "median" or spec.promotion == "continue",
        ),
        Rule(
            "storage",
            "is required on a cluster for promotion resume, and so for pbt; name a claim for the checkpoints",
            "has(self.storage) || !has(self.fidelity) || "
            "(self.search.scheduler != 'pbt' && self.fidelity.?promotion.orValue('') != 'resume')",
            lambda spec: spec.storage is not None or spec.promotion != "resume",
            cluster_only=True,
        ),
        Rule(
            "search.scheduler",
            "pbt needs a worker to copy checkpoints, and so a command or function on one node; use another",
            "self.search.scheduler != 'pbt' || !has(self.trial) || "
            "(self.trial.nodes == 1 && (has(self.trial.command) || has(self.trial.__function__)))",
            lambda spec: spec.search.scheduler != "pbt" or not (spec.trial and spec.trial.is_workload),
        ),
        *template.RULES,
        *tasks.RULES,
        *goals.RULES,
        *methods.RULES,
        *conditions.RULES,
        *FORBIDDEN_RULES,
        *knowledge.RULES,
        *substitution.RULES,
        *limits.RULES,
        *PREFERENCE_RULES,
        *ENERGY_RULES,
        *language.RULES,
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, written: object) -> object:
        return tasks.filled(written)

    @property
    def judged_metrics(self) -> list[str]:
        """The objectives, then the other constrained metrics."""
        limited = [constraint.metric for constraint in self.constraints or []]
        return list(dict.fromkeys([objective.metric for objective in self.objectives] + limited))

    @property
    def promotion(self) -> Promotion:
        if self.fidelity is None:
            return "continue"
        if self.search.scheduler == "pbt":
            return "resume"
        must_wait = self.search.scheduler in WAITING_SCHEDULERS or self.fidelity.fractional
        return self.fidelity.promotion or ("restart" if must_wait else "continue")
