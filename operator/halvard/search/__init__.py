"""The search alone: it knows no clock, file or network, so cluster, laptop and benchmark all run the same one."""

from halvard.search.search import Job, Search

__all__ = ["Job", "Search"]
