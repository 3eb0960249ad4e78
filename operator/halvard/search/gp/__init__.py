"""Bayesian optimisation with a Gaussian process that spans the rungs."""
