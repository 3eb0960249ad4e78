"""Where a program's metrics are read, if not from its output in the usual forms."""

from typing import Annotated

from halvard.api.base import Model
from halvard.api.rules import Schema

Text = Annotated[str, Schema(minLength=1, maxLength=4096)]


class MetricSource(Model):
    """Where and how the metrics are read. The default is the program's output."""

    patterns: Annotated[list[Text], Schema(minItems=1, maxItems=16)] | None = None
    """Regular expressions that find the metrics in the output, or in `file`."""
    file: Text | None = None
    """A text or JSON-lines file that the program writes."""
    tensorboard: Text | None = None
    """A folder in which the program writes TensorBoard event files."""

    @property
    def path(self) -> str | None:
        """The file or folder that the program writes, if any."""
        return self.file or self.tensorboard

    @property
    def is_output(self) -> bool:
        return self.path is None
