"""How energy is accounted for."""

from halvard.api.base import Model, Positive


class EnergySettings(Model):
    """What turns a trial's energy into emissions."""

    grams_per_kwh: Positive = 475
    """The CO2 that the grid emits. The default is the world's average."""


RULES = ()
