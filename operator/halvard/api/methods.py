"""Rules for which methods go together. A setting that would have no effect is refused."""

from halvard.api.rules import Rule

OWN_SAMPLER = ["bohb", "priorband"]  # schedulers that choose the settings too
NO_MODEL = [*OWN_SAMPLER, "pbt"]  # under pbt, a sampler only draws the first generation
POPULATIONS = ["cmaes", "nsga2", "evolution"]
ONE_OBJECTIVE = ["median", "pbt"]

_PBT = "self.search.scheduler == 'pbt'"
_SINGLE = "size(self.objectives) == 1"


def fractional(fidelity: str) -> str:
    """`Fidelity.fractional` in CEL."""
    return " || ".join(f"{fidelity}.{bound} != double(int({fidelity}.{bound}))" for bound in ("min", "max"))


def _is_for_models(field: str, attribute: str, samplers: list[str]) -> Rule:
    return Rule(
        field,
        f"is only for sampler {', '.join(samplers)} or auto, and not under bohb, priorband or pbt; remove it",
        f"!has(self.{field}) || (self.sampler in {[*samplers, 'auto']} && !(self.scheduler in {NO_MODEL}))",
        lambda search: (
            getattr(search, attribute) is None
            or (search.sampler in [*samplers, "auto"] and search.scheduler not in NO_MODEL)
        ),
    )


SEARCH_RULES = (
    _is_for_models("acquisition", "acquisition", ["gp", "forest", "llm"]),
    _is_for_models("multiObjective", "multi_objective", ["gp", "llm"]),
    Rule(
        "population",
        "is only for sampler cmaes, nsga2 or evolution, or scheduler pbt; remove it, or choose one of them",
        f"!has(self.population) || self.sampler in {POPULATIONS} || self.scheduler == 'pbt'",
        lambda search: search.population is None or search.sampler in POPULATIONS or search.scheduler == "pbt",
    ),
    Rule(
        "sampler",
        "must be auto under bohb and priorband, which choose the settings too; remove it, or use scheduler hyperband",
        f"self.?sampler.orValue('auto') == 'auto' || !(self.scheduler in {OWN_SAMPLER})",
        lambda search: search.sampler == "auto" or search.scheduler not in OWN_SAMPLER,
    ),
)

_SEVERAL_OBJECTIVES = (
    Rule(
        "search.multiObjective",
        "needs several objectives; remove it, or add one",
        f"!has(self.search.multiObjective) || !({_SINGLE})",
        lambda spec: spec.search.multi_objective is None or len(spec.objectives) > 1,
    ),
    Rule(
        "search.acquisition",
        "has no say in expected hypervolume improvement; remove it, or set multiObjective to parego",
        f"!has(self.search.acquisition) || {_SINGLE} || self.search.sampler == 'forest' || "
        "self.search.?multiObjective.orValue('') == 'parego'",
        lambda spec: (
            spec.search.acquisition is None
            or len(spec.objectives) == 1
            or spec.search.sampler == "forest"
            or spec.search.multi_objective == "parego"
        ),
    ),
    Rule(
        "search.scheduler",
        "median and pbt take one objective; make the others constraints, or use scheduler asha or adaptive",
        f"{_SINGLE} || !(self.search.scheduler in {ONE_OBJECTIVE})",
        lambda spec: len(spec.objectives) == 1 or spec.search.scheduler not in ONE_OBJECTIVE,
    ),
    Rule(
        "budget.untilConverged",
        "needs one objective, and a scheduler other than pbt; remove it",
        f"!has(self.budget.untilConverged) || ({_SINGLE} && !({_PBT}))",
        lambda spec: (
            spec.budget.until_converged is None or (len(spec.objectives) == 1 and spec.search.scheduler != "pbt")
        ),
    ),
)

_POPULATION_BASED = (
    Rule(
        "fidelity",
        "must count whole steps under pbt, which copies checkpoints; give whole numbers as min and max",
        f"!({_PBT}) || !has(self.fidelity) || !({fractional('self.fidelity')})",
        lambda spec: spec.search.scheduler != "pbt" or spec.fidelity is None or not spec.fidelity.fractional,
    ),
    Rule(
        "fidelity.promotion",
        "must be resume under pbt, which copies checkpoints; remove it",
        f"!({_PBT}) || self.?fidelity.?promotion.orValue('resume') == 'resume'",
        lambda spec: (
            spec.search.scheduler != "pbt" or spec.fidelity is None or spec.fidelity.promotion in (None, "resume")
        ),
    ),
    Rule(
        "parameters",
        "has none that pbt may change; add a float, or set mutable on one that leaves checkpoints loadable",
        f"!({_PBT}) || self.parameters.exists(p, p.?mutable.orValue(p.type == 'float'))",
        lambda spec: spec.search.scheduler != "pbt" or any(parameter.changes for parameter in spec.parameters),
    ),
    Rule(
        "parameters",
        "mutable is only for scheduler pbt; remove it",
        f"{_PBT} || self.parameters.all(p, !has(p.mutable))",
        lambda spec: spec.search.scheduler == "pbt" or all(p.mutable is None for p in spec.parameters),
    ),
    Rule(
        "handPicked",
        "cannot be trained in full under pbt, which changes settings on the way; give them as priors",
        f"!({_PBT}) || size(dyn(self).?handPicked.orValue([])) == 0",
        lambda spec: spec.search.scheduler != "pbt" or not spec.hand_picked,
    ),
)

_INSTANCES = (
    Rule(
        "instances.name",
        "is also the name of a parameter; rename one of them",
        "!has(self.instances) || self.parameters.all(p, p.name != self.instances.name)",
        lambda spec: spec.instances is None or all(p.name != spec.instances.name for p in spec.parameters),
    ),
    Rule(
        "instances",
        "cannot be used with fidelity, as a trial is cut short by only one of them; remove one",
        "!has(self.instances) || !has(self.fidelity)",
        lambda spec: spec.instances is None or spec.fidelity is None,
    ),
    Rule(
        "search.scheduler",
        "cannot run instances; use auto to race the trials, or none to run each on every instance",
        "!has(self.instances) || self.search.scheduler in ['auto', 'none']",
        lambda spec: spec.instances is None or spec.search.scheduler in ("auto", "none"),
    ),
)

RULES = (*_SEVERAL_OBJECTIVES, *_POPULATION_BASED, *_INSTANCES)
