"""The search alone: it knows no clock, file or network, so cluster, laptop and benchmark all run the same one."""

from halvard.search.job import Job
from halvard.search.search import Search

__all__ = ["Job", "Search"]
