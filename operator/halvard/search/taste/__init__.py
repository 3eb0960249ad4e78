"""What the user would rather have: a utility of fronts, and how it is learned from their answers."""

from halvard.search.taste.learning import Opinions, learn
from halvard.search.taste.utility import Scale, Taste

__all__ = ["Opinions", "Scale", "Taste", "learn"]
