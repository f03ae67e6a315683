import os
import re
import subprocess
import sys
from collections import Counter
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from dormouse.routines import runs
from tests.fakes.provider import Step

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SCHEDULES = {
    **{
        f"every {name} at 17:00": lambda d, n=n: d.weekday() == n for n, name in enumerate(WEEKDAYS)
    },
    "every month on the 3rd at 17:00": lambda day: day.day == 3,
    "every month on the 15th at 17:00": lambda day: day.day == 15,
    "every other monday at 17:00": lambda day: (day - date(2026, 3, 2)).days % 14 == 0,
}


def report(request):
    today = re.search(r"<now>\w+ (\S+)", request.last)[1]
    return Step(f"{request.last.split()[-1]} {today}", usage=(1000, 100))


@pytest.mark.soak
@pytest.mark.parametrize(("days", "kills"), [(3, 1), (365, 50)])
def test_kills_neither_lose_nor_double_a_report(routines, provider, clock, tmp_path, days, kills):
    for number, when in enumerate(SCHEDULES):
        routines.add(when, f"do job {number}")
    provider.default = report
    variables = {"OWNER_ID": "1", "PRICE_IN": "3", "PRICE_OUT": "15", "SPACY_MODEL": "blank"}
    environment = {f"DORMOUSE_{name}": value for name, value in variables.items()}
    (log := tmp_path / "log").touch()
    subprocess.run(
        [sys.executable, Path(__file__).with_name("killed_bot.py"), str(days), str(kills), log],
        env={**os.environ, **provider.environment(), **environment},
        check=True,
    )

    home, steps = routines.home, log.read_text().splitlines()
    calendar = [date(2026, 3, 2) + timedelta(n) for n in range(days)]
    due = [f"{n} {d}" for d in calendar for n, is_due in enumerate(SCHEDULES.values()) if is_due(d)]
    reports = list(home.memory.journal.messages())
    assert steps.count("killed") == kills
    assert sorted(message.text for message in reports) == sorted(due)

    sent = Counter(step.split()[1] for step in steps if step.startswith("sent"))
    assert sent.keys() == {message.id for message in reports}
    # Nothing can tell whether a message went out, if the kill came before that was written down.
    in_doubt = sum(a.startswith("sent") and b == "killed" for a, b in pairwise(steps))
    assert sent.total() - len(due) <= in_doubt
    assert len(provider.requests) - len(due) <= kills
    last_month = f"{calendar[-1]:%Y-%m}"
    clock.advance(days=days - 1)
    assert runs.spent_usd(home) == pytest.approx(0.0045 * sum(last_month in each for each in due))
    print(f"{len(due)} reports, {sent.total()} sent, {len(provider.requests)} requests")
