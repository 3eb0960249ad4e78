"""The hook for a Trainer from `lightning`."""

from lightning.pytorch import Callback

from halvard_trial.hooks.lightning_events import LightningEvents


class HalvardCallback(LightningEvents, Callback):
    """Reports what is logged, after each validation: `Trainer(callbacks=[HalvardCallback()])`."""
