import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from dormouse.lang.dates import TimingError, absolute, read_reminder

NOW = datetime(2026, 10, 6, 13, 20, tzinfo=UTC)
LINES = (Path(__file__).parent / "typed.txt").read_text("utf-8").splitlines()


def cases(kind):
    return [line.split(" | ")[1:] for line in LINES if line.startswith(f"{kind} |")]


@pytest.mark.parametrize(("text", "day"), cases("day"))
def test_a_typed_day_is_written_out(text, day):
    assert min(re.findall(r"\d{4}-\d\d-\d\d", absolute(text, NOW)), default="0000--")[5:] == day


@pytest.mark.parametrize(("text", "expected"), cases("remind"))
def test_a_typed_reminder_is_set_whole_or_refused(text, expected):
    try:
        schedule, what = read_reminder(text, NOW)
        found = f"{schedule.moment(UTC):%m-%d %H:%M}{'+' * bool(schedule.rule)} {what}"
    except TimingError:
        found = "-"
    assert found == expected
