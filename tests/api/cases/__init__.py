"""All the studies to accept and to refuse. The cluster tests send the same ones to a real API server."""

from tests.api import manifests
from tests.api.cases import edits, energy, language, preferences, sources, tasks, warm_starts, workloads

TABLES = (manifests, edits, energy, language, preferences, sources, tasks, warm_starts, workloads)
GOOD = {name: case for table in TABLES for name, case in table.GOOD.items()}
BAD = {name: case for table in TABLES for name, case in table.BAD.items()}
