import json
import random
import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest

from dormouse.agenda import plans
from dormouse.errors import RefusedError
from dormouse.lang import folders
from dormouse.lang.dates import (
    TimingError,
    absolute,
    occasion,
    periods_in,
    read_reminder,
    read_schedule,
    unsupported,
)
from dormouse.lang.translation import speaking

CASES = Path(__file__).parent / "cases"
CODES = [code for code in folders.codes() if code != "en"]
TUESDAY = datetime(2026, 10, 6, 13, 20, tzinfo=UTC)


def cases(code, part):
    lines = (CASES / code / f"reminders.{part}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def outcome(case):
    try:
        schedule, what = read_reminder(case["text"], datetime.fromisoformat(f"{case['now']}Z"))
    except TimingError:
        return "refused"
    found = f"{schedule.moment(UTC):%Y-%m-%dT%H:%M}", bool(schedule.rule), what.casefold()
    return "right" if found == (case["due"], case["repeats"], case["about"].casefold()) else "wrong"


@pytest.mark.parametrize("part", ["tune", "aside"])
@pytest.mark.parametrize("code", CODES)
def test_most_typed_reminders_are_right_and_none_is_wrong(code, part):
    outcomes = Counter(map(outcome, cases(code, part)))
    assert not outcomes["wrong"]
    assert outcomes["right"] >= 0.7 * outcomes.total() > 0


@pytest.mark.parametrize("code", CODES)
def test_the_examples_in_a_refusal_can_be_read(code):
    examples = re.findall(r"[«„“]([^«»„“”]+)[»“”]", folders.table(code, "dates")["examples"])
    assert [bool(read_schedule(each, TUESDAY).rule) for each in examples] == [False, False, True]


def test_a_refusal_quotes_what_was_unread_with_examples_in_its_language():
    with pytest.raises(TimingError, match=r"“temprano”.*«en 20 minutos»"):
        read_reminder("mañana temprano llamar al banco", TUESDAY)


@pytest.mark.parametrize(
    ("phrases", "days"),
    [
        ("la semana pasada|letzte Woche|на прошлой неделе|上周", "2026-09-28 2026-10-04"),
        ("el mes pasado|letzten Monat|в прошлом месяце|上个月", "2026-09-01 2026-09-30"),
        ("en marzo de 2025|im März 2025|в марте 2025|2025年3月", "2025-03-01 2025-03-31"),
        ("en marzo|im März|в марте|3月", "2026-03-01 2026-03-31"),
        ("ayer|gestern|вчера|昨天|qué comí el lunes", "2026-10-05 2026-10-05"),
        ("el miércoles pasado|letzten Mittwoch|в прошлую среду|上周三", "2026-09-30 2026-09-30"),
    ],
)
def test_a_question_has_its_period(phrases, days):
    for phrase in phrases.split("|"):
        assert [f"{one.start} {one.end}" for one in periods_in(phrase, TUESDAY)] == [days], phrase


@pytest.mark.parametrize(
    "said",
    [
        "el viernes a las 5 y media tengo dentista",
        "am Freitag um halb 6 abends ist die Probe",
        "в пятницу в полшестого вечера иду к врачу",
        "这周五下午五点半看牙",
    ],
)
def test_an_event_has_its_day_and_hour_and_a_model_may_give_no_other(said):
    assert occasion(absolute(said, TUESDAY), TUESDAY.date()).iso == "2026-10-09 at 17:30"
    assert unsupported("X on 2026-10-09 at 17:30", said, TUESDAY) is None
    assert unsupported("X on 2026-10-09 at 17:00", said, TUESDAY) == "at 17:00"
    assert unsupported("X on 2026-10-08 at 17:30", said, TUESDAY) == "2026-10-08"


@pytest.mark.parametrize(
    "said", ["明天天气怎么样", "quizás mañana voy al dentista", "завтра встречу отменили"]
)
def test_a_question_a_guess_or_a_cancellation_is_no_new_event(home, said):
    with pytest.raises(RefusedError, match="nothing new"):
        plans.tell(home, said)


def test_a_series_is_stored_in_english_and_shown_in_the_owners_language():
    line = "Judo every 2 weeks on Tuesday at 16:30, starting 2026-10-06"
    with speaking(lambda: "de"):
        series = occasion(line, TUESDAY.date())
        assert f"Judo {series.iso}" == line
        assert "Dienstag" in series.spoken


@pytest.mark.parametrize("code", CODES)
def test_any_mix_of_a_languages_words_is_read_or_refused(code):
    random_ = random.Random(code)
    texts = [case["text"] for case in cases(code, "tune")]
    pieces = [piece for text in texts for piece in re.findall(r"[a-zа-я]+ ?|\d+|.", text)]
    for _ in range(100):
        text = "".join(random_.choices(pieces, k=random_.randint(1, 8)))
        assert all(one.start <= one.end for one in periods_in(text, TUESDAY))
        with suppress(TimingError):
            assert read_reminder(text, TUESDAY)[0].moment(UTC) > TUESDAY
