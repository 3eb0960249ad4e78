"""Katib's parameters as Halvard's."""

import math
import re
from decimal import Decimal
from fractions import Fraction

from halvard.api.base import Number, Value
from halvard.katib.experiment import Data, Parameter
from halvard.katib.notes import Notes, refusal

_NUMBER = re.compile(r"[-+]?([0-9]{1,99}\.?[0-9]{0,99}|\.[0-9]{1,99})([eE][-+]?[0-9]{1,3})?")
_IGNORE_DISTRIBUTIONS = ("bayesianoptimization", "cmaes", "sobol", "hyperband", "pbt")


def as_number(text: str) -> Number | None:
    if not _NUMBER.fullmatch(text.strip()) or not math.isfinite(float(text)):
        return None
    exact = Decimal(text)
    return int(exact) if abs(exact) < 2**63 and exact == int(exact) else float(text)


def number(text: str, field: str) -> Number:
    if (value := as_number(text)) is None:
        raise refusal(field, f'must be a number, not "{text[:60]}"; write one such as "3" or "0.01"')
    return value


def whole(text: str, field: str) -> int:
    if not isinstance(value := number(text, field), int):
        raise refusal(field, f"must be a whole number, not {text}; round it")
    return value


def count(parameter: Data) -> float:
    """How many values it can take."""
    if "values" in parameter:
        return len(parameter["values"])
    span = Fraction(str(parameter["max"])) - Fraction(str(parameter["min"]))
    if span and parameter["type"] == "float" and "step" not in parameter:
        return math.inf
    return min(span // Fraction(str(parameter.get("step", 1))) + 1, 2**63)


def convert(parameter: Parameter, name: str, algorithm: str, as_text: bool, path: str, notes: Notes) -> Data:
    space, field = parameter.feasible_space, f"{path}.feasibleSpace"
    if parameter.parameter_type in ("double", "int"):
        if space.values:
            raise refusal(f"{field}.list", "is not for a range; remove it, or use parameterType discrete")
        return {"name": name} | _range(parameter, algorithm, field, notes)
    if space.min or space.max or space.step or not space.values:
        raise refusal(field, f"needs a list and no min, max or step, as it is {parameter.parameter_type}; correct it")
    if space.distribution not in ("uniform", "unknown", ""):
        notes.add(f"{field}.distribution", "does not apply to a list, and is left out")
    texts = list(dict.fromkeys(space.values))
    if len(texts) < len(space.values):
        notes.add(f"{field}.list", "repeats a value, which is now listed once and is no likelier than the others")
    numbers = [value for value in map(as_number, texts) if value is not None]
    # A number only where the program will see it spelt as before: "0.10" and "1e-3" stay text.
    values: list[Value] = [*numbers] if not as_text and list(map(str, numbers)) == texts else [*texts]
    if parameter.parameter_type == "discrete" and len(numbers) == len(texts):
        return {"name": name, "type": "ordinal", "values": sorted(values, key=float)}
    return {"name": name, "type": "categorical", "values": values}


def _range(parameter: Parameter, algorithm: str, field: str, notes: Notes) -> Data:
    space, is_int = parameter.feasible_space, parameter.parameter_type == "int"
    read = whole if is_int else number
    low, high = read(space.min, f"{field}.min"), read(space.max, f"{field}.max")
    step = read(space.step, f"{field}.step") if space.step else None
    if low > high or (step is not None and step <= 0):
        raise refusal(field, "needs min at most max, and a step above 0; correct them")
    result: Data = {"type": "int" if is_int else "float", "min": low, "max": high}
    if step and not (is_int and step == 1):
        result["step"] = step
    if algorithm == "grid":  # which has no use for a distribution
        if count(result) == math.inf:
            raise refusal(f"{field}.step", "is needed for a grid; give one, or use another algorithm")
        return result
    if space.distribution.startswith("log"):
        _make_logarithmic(result, field, notes)
    if space.distribution in ("normal", "logNormal") and low < high:
        result["prior"] = {"value": _middle(result, geometric=space.distribution == "logNormal")}
        notes.add(
            f"{field}.distribution",
            f"{space.distribution} becomes a prior at {result['prior']['value']}, of about the same width. "
            "Values stay within min and max, and its pull fades as results come in",
        )
    if algorithm == "bayesianoptimization" and not is_int:
        if "log" not in result and 0 < low < high:
            notes.add(field, "Katib searched it on a log scale unasked, and Halvard does not; add log: true for that")
    elif algorithm in _IGNORE_DISTRIBUTIONS and result.keys() & {"log", "prior"}:
        notes.add(f"{field}.distribution", f"now takes effect, where Katib's {algorithm} may have ignored it")
    return result


def _make_logarithmic(parameter: Data, field: str, notes: Notes) -> None:
    if parameter["min"] <= 0:
        raise refusal(f"{field}.min", "must be above 0 on a log scale; raise it, or use distribution uniform")
    if "step" in parameter and parameter["type"] == "int":  # a program may well depend on its multiples
        notes.add(field, "a log scale cannot have a step, so the steps are drawn evenly; or list them in an ordinal")
        return
    if parameter.pop("step", None):
        notes.add(f"{field}.step", "is left out, as a log scale cannot have one; or list the values in an ordinal")
    parameter["log"] = True


def _middle(parameter: Data, geometric: bool) -> Number:
    """The value nearest to the mean that the parameter can take."""
    low, high = parameter["min"], parameter["max"]
    middle = math.sqrt(low) * math.sqrt(high) if geometric else low / 2 + high / 2
    if count(parameter) == math.inf:
        return short if low < (short := float(f"{middle:.6g}")) < high else min(max(middle, low), high)
    start, step = Fraction(str(low)), Fraction(str(parameter.get("step", 1)))
    value = start + step * min(round((Fraction(middle) - start) / step), int(count(parameter)) - 1)
    return int(value) if parameter["type"] == "int" else float(value)
