"""The figures in docs/benchmarks.md still hold."""

from collections import Counter

import pytest

from tests.secrets.scoring import outcomes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "part", "most"),
    [
        ("secrets", "aside", {"missed": 9, "touched": 7, "masked with more": 8}),
        ("off_the_record", "tune", {"false yes": 0, "false no": 0}),
        ("off_the_record", "aside", {"false yes": 0, "false no": 2}),
        ("link_unwanted", "tune", {"false yes": 0, "false no": 0}),
        ("link_unwanted", "aside", {"false yes": 2, "false no": 0}),
        ("change_wanted", "tune", {"false yes": 0, "false no": 1}),
        ("change_wanted", "aside", {"false yes": 2, "false no": 5}),
        ("answer", "tune", {"false yes": 0, "false no": 0, "not understood": 0}),
        ("answer", "aside", {"false yes": 0, "false no": 0, "not understood": 2}),
    ],
)
def test_errors_stay_within_the_published_counts(name, part, most):
    counts = Counter(outcome for outcome, _ in outcomes(name, part))
    assert counts.total() >= 40
    assert {error: counts[error] for error in most if counts[error] > most[error]} == {}
