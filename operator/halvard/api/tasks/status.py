"""`status.task`."""

from halvard.api.base import Model, Params


class ChoicePoint(Model):
    """A place in a network where one of several options is taken. It is searched as a categorical parameter."""

    name: str
    """The parameter's name."""
    options: list[str]
    """Its values."""


class TaskStatus(Model):
    """How far a built-in trainer has got."""

    revision: int
    """The revision that this describes."""
    program: str | None = None
    """The digest of that revision's program, as its Trials have it."""
    data: dict[str, float]
    """What was found in the data, such as its rows and columns."""
    choices: list[ChoicePoint] | None = None
    """The choices that were found in a space of networks, in the network's order."""
    screened: list[list[int]] | None = None
    """The designs that are tried first, each as the index of its option at every choice."""
    hardware: dict[str, float] | None = None
    """What was measured on the hardware that will serve the model."""
    notes: str | None = None
    """What to know about the data, such as columns that were left out."""
    model: str | None = None
    """The saved model, once the search has ended: on `storage`, or on this machine."""
    generation: int | None = None
    """The generation of the spec that the model was made for."""
    scores: dict[str, float] | None = None
    """The model's scores, on the test split and in validation."""
    summary: str | None = None
    """What the model is made of."""

    def describes(self, program: str) -> bool:
        """An edit before a revision's first trial changes its program, and not its number."""
        return self.program in (None, program)

    @property
    def screened_settings(self) -> list[Params]:
        return [
            {choice.name: choice.options[index] for choice, index in zip(self.choices or [], design, strict=True)}
            for design in self.screened or []
        ]
