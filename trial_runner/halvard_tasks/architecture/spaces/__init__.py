"""The built-in search spaces."""

from halvard_tasks.architecture.choices import Space
from halvard_tasks.architecture.spaces.chain import chain

SPACES: dict[str, Space] = {"chain": chain}
