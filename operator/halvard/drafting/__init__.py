"""Proposes a Study for a training script."""
