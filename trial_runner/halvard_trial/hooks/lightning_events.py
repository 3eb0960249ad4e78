"""Lightning comes as two packages, whose Trainers each take only their own kind of Callback."""

from __future__ import annotations

import math
from typing import Any

from halvard_trial.hooks.reporter import Reporter


class LightningEvents(Reporter):
    def on_validation_start(self, trainer: Any, pl_module: Any) -> None:
        if trainer.is_global_zero and not trainer.sanity_checking:
            self._announce(self._step_of(trainer))

    def on_validation_end(self, trainer: Any, pl_module: Any) -> None:
        if trainer.is_global_zero and not trainer.sanity_checking:
            self._report(trainer.callback_metrics, self._step_of(trainer))

    def on_train_epoch_end(self, trainer: Any, pl_module: Any) -> None:
        if not trainer.enable_validation:
            self.on_validation_end(trainer, pl_module)

    def _step_of(self, trainer: Any) -> float | None:
        return self._step(_epochs(trainer), trainer.global_step) if trainer.state.fn == "fit" else None


def _epochs(trainer: Any) -> float:
    """With `val_check_interval`, a validation may fall inside an epoch."""
    done, batches = trainer.fit_loop.epoch_loop.batch_idx + 1, trainer.num_training_batches
    if math.isinf(batches):  # a stream, whose length shows only at its end
        batches = done if trainer.is_last_batch else done + 1
    return float(trainer.current_epoch + min(done / batches, 1))
