"""The data: the docstrings of Python's own library, read when the trial starts."""

import importlib
import inspect
import random

MODULES = ("calendar", "heapq", "inspect", "math", "os.path", "random", "shutil", "statistics", "tempfile", "textwrap")


def docstrings():
    """Pairs of a function's name and its docstring, in a fixed order. No two have the same docstring."""
    names = {}
    for module in MODULES:
        for name, function in inspect.getmembers(importlib.import_module(module), inspect.isroutine):
            if not name.startswith("_") and (text := inspect.getdoc(function)):
                names.setdefault(" ".join(text.split()), f"{module}.{name}")
    pairs = [(name, text) for text, name in names.items()]
    random.Random(0).shuffle(pairs)
    return pairs


def prose():
    return [text for _, text in docstrings()]


def questions():
    return [f"Q: What does {name} do?\nA: {text.split('. ')[0].rstrip('.')}." for name, text in docstrings()]
