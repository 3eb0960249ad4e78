"""Metrics that a program does not print. Each source turns into lines for the same reader as its output would."""
