"""Trials that run without a worker: an object is created for each run, and its primary pod's log is read."""
