"""Finds, reads and edits a study, whether it is in a folder or on a cluster."""

from halvard.studies.finding import list_studies, open_study
from halvard.studies.source import Source, StudyError

__all__ = ["Source", "StudyError", "list_studies", "open_study"]
