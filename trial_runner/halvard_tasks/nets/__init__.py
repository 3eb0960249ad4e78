"""Neural networks for tables. `space` needs only the standard library; the other modules need PyTorch."""
