"""What runs beside the training code: the worker, and the Trial that a function is given."""

# Nothing is imported here, not even `typing`: the worker must first put its import path in order.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from halvard_trial.function.trial import Trial

__all__ = ["Trial"]


def __getattr__(name: str) -> object:
    if name != "Trial":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from halvard_trial.function.trial import Trial

    return Trial
