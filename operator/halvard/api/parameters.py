"""The search space as it is declared."""

from typing import Literal

from halvard.api.base import Model, Number, Value


class Parameter(Model):
    """One setting to search over."""

    name: str
    """How the trial refers to it: `$(name)` in a command, `trial.params[name]` in a function."""
    type: Literal["float", "int", "categorical", "ordinal"]
    """`float` and `int` take `min` and `max`. `categorical` and `ordinal` (ordered) take `values`."""
    min: Number | None = None
    """The lowest value."""
    max: Number | None = None
    """The highest value."""
    log: bool = False
    """Search on a logarithmic scale, as for a learning rate."""
    step: Number | None = None
    """Try only `min`, `min + step` and so on, exactly as decimals."""
    values: list[Value] | None = None
    """The choices: strings, numbers or booleans."""
    when: dict[str, list[Value]] | None = None
    """Use this parameter only when each parameter named here has one of the values listed for it."""
