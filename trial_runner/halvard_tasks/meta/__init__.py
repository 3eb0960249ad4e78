"""What earlier tables teach about the next, with only the standard library. benchmarks/portfolio.py learns it."""
