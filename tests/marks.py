import pytest


def in_soak(*values):
    """Cases of a parametrised test that only `make soak` runs."""
    return [pytest.param(value, marks=pytest.mark.soak) for value in values]
