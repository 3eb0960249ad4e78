"""The shape of the repository."""

from tests.support.cluster import REPOSITORY


def test_operator_is_a_source_root_and_no_package() -> None:
    """As a package it would shadow the standard library's `operator`, and even `import collections` would fail."""
    assert (REPOSITORY / "operator/halvard/__init__.py").exists()
    assert not (REPOSITORY / "operator/__init__.py").exists()
