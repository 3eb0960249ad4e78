"""Runs a study on this machine, in a folder."""
