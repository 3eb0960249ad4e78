"""The hook for the Hugging Face Trainer."""

from __future__ import annotations

from typing import Any

from transformers import TrainerCallback

from halvard_trial.hooks.reporter import Reporter


class HalvardCallback(Reporter, TrainerCallback):
    """Reports the metrics of each evaluation: `Trainer(callbacks=[HalvardCallback()])`."""

    _announced = 0

    def on_prediction_step(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        if state.is_world_process_zero and state.global_step > self._announced:
            self._announced = state.global_step
            self._announce(self._step(state.epoch, state.global_step))

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, Any], **others: Any) -> None:
        if not state.is_world_process_zero:
            return
        if state.global_step:
            self._report(metrics, self._step(state.epoch, state.global_step))
        elif state.max_steps:
            # `eval_on_start`. The Trainer has printed epoch 0, which must not pass for a count that begins at 0.
            self._announce(self._step(0, 0))
        else:
            self._report(metrics, None)
