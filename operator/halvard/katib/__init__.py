"""Turns Katib's Experiments into Studies. It reads no file and asks no cluster."""
