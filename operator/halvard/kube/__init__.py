"""Runs studies on Kubernetes."""
