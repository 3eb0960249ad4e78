"""Tables as people save them, and what each column is."""

from halvard_tasks.tables.leakage import leaks
from halvard_tasks.tables.names import find_column
from halvard_tasks.tables.reading import read_table
from halvard_tasks.tables.schema import Kind, Schema

__all__ = ["Kind", "Schema", "find_column", "leaks", "read_table"]
