"""A regular package, so that another distribution's stray `tests` cannot shadow it."""
