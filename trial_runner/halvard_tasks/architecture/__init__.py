"""Neural architecture search on images. Only `space.py` may be imported without torch."""
