"""Finds, reads and edits a study, whether it is in a folder or on a cluster."""
