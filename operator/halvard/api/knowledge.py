"""What the user already knows about the search space."""

from halvard.api.base import Model, Number, ObjectName
from halvard.api.parameters import Choices


class Forbidden(Model):
    """A combination that is never tried. A setting is forbidden when all that is listed here holds."""

    when: dict[str, Choices] | None = None
    """Each parameter named has one of these values."""
    above: dict[str, Number] | None = None
    """Each parameter named is greater than this."""
    below: dict[str, Number] | None = None
    """Each parameter named is less than this."""


class WarmStart(Model):
    """An earlier study whose best settings are tried first, and then searched around. Its scores are not used."""

    study: ObjectName | None = None
    """A study in the same namespace. For `halvard run`, one in `.halvard`."""
    folder: str | None = None
    """A study folder, relative to the manifest. For `halvard run` only."""
