"""Images as users keep them: in a folder for each class, or in an array file."""

from halvard_tasks.architecture.images.reading import read, read_new
from halvard_tasks.architecture.images.store import load, save

__all__ = ["load", "read", "read_new", "save"]
