from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from dormouse.lang.dates import absolute, occasion, unsupported, without_dates

WEDNESDAY = datetime(2026, 4, 15, 12, 0, tzinfo=ZoneInfo("Europe/Berlin"))


def read(text):
    return occasion(absolute(text, WEDNESDAY), WEDNESDAY.date())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("orthodontist weds 22nd 4.15", "04-22 04-22 16:15 None"),
        ("open evening on the 23rd 5-7pm", "04-23 04-23 17:00 19:00"),
        ("supper with Ugo fri at 8", "04-17 04-17 20:00 None"),
        ("gas man friday between 8 and 12", "04-17 04-17 08:00 12:00"),
        ("sofa comes between 1 and 5 on friday", "04-17 04-17 13:00 17:00"),
        ("party sat between 8 and 12", "04-18 04-18 20:00 00:00"),
        ("call friday between 7 and 9", "04-17 04-17 None None"),
        ("friday between 8 and 12 people are coming", "04-17 04-17 None None"),
        ("ferry tmrw at 6", "04-16 04-16 None None"),
        ("review moved from 2 to 3.30pm tmrw", "04-16 04-16 15:30 None"),
        ("viva moved from the 28th to the 21st", "04-21 04-21 None None"),
        ("flying out thu 23rd, back sun 26th", "04-23 04-26 None None"),
        ("Am 4. Mai um 9 Uhr ist die Prüfung", "05-04 05-04 09:00 None"),
        ("viewing on friday at 12 Mill Lane", "04-17 04-17 None None"),
    ],
)
def test_an_event_has_its_days_and_only_an_hour_that_is_certain(text, expected):
    found = read(text)
    hours = [at and f"{at:%H:%M}" for at in (found.start, found.end)]
    assert f"{found.first:%m-%d} {found.last:%m-%d} {hours[0]} {hours[1]}" == expected


@pytest.mark.parametrize(
    "text", ["I sold the canoe today", "I saw Ada on Friday", "I am vegan since today", "I row"]
)
def test_what_has_happened_is_no_event(text):
    assert read(text) is None


@pytest.mark.parametrize("hours", ["between 8 and 12", "9-12", "from 2 to 4pm"])
def test_a_range_of_hours_is_taken_out_whole(hours):
    assert without_dates(f"Gas man on 2026-04-17 {hours}") == "Gas man"


def test_an_event_is_past_once_it_has_ended():
    event = read("massage today 2-3pm")
    assert not event.is_past(WEDNESDAY.replace(hour=14, minute=50))
    assert event.is_past(WEDNESDAY.replace(hour=15, minute=10))


def test_a_birthday_comes_every_year_and_a_party_once():
    birthday = read("Ugo was born on 29 February 1996")
    assert not birthday.is_past(WEDNESDAY)
    days = [one.first for one in birthday.within(date(2027, 1, 1), date(2028, 12, 31))]
    assert days == [date(2027, 2, 28), date(2028, 2, 29)]
    assert not read("Ugo's birthday party is on sat 18th").yearly


@pytest.mark.parametrize(
    ("fact", "words", "fault"),
    [
        ("Orthodontist on 22 April at 16:15", "weds 22nd 4.15", None),
        ("Orthodontist on 23 April at 16:15", "weds 22nd 4.15", "23 April"),
        ("Orthodontist on 2026-04-22 at 16:30", "weds 22nd 4.15", "at 16:30"),
        ("Recital on 2026-04-24", "recital is next friday", None),
        ("Recital on 2026-04-23", "recital is next friday", "2026-04-23"),
        ("Recital on 2026-04-21", "recital is some time next week", "2026-04-21"),
        ("Recital on 2026-05-04", "recital at 4", "2026-05-04"),
        ("Egzamin 2026-04-17 o 09:00", "w piątek mam egzamin o 9", None),
        ("Egzamin 2026-04-16", "w piątek mam egzamin o 9", "2026-04-16"),
        ("Cita 2026-04-16 17:00", "el jueves a las cinco tengo cita", None),
        ("시험 2026-04-16", "내일은 시험이에요", None),
    ],
)
def test_a_models_date_must_be_a_reading_of_the_words(fact, words, fault):
    assert unsupported(fact, words, WEDNESDAY) == fault


def test_days_and_hours_can_be_taken_out_of_a_text():
    assert without_dates("2 tickets for Tosca on 2026-04-22 at 19:30") == "2 tickets for Tosca"
