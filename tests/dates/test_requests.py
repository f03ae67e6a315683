from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dormouse.lang.dates import TimingError, read_reminder, read_schedule

BERLIN = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2026, 3, 2, 14, 0, tzinfo=BERLIN)


def times(schedule, count):
    found = []
    while schedule and len(found) < count:
        found.append(schedule.moment(BERLIN).astimezone(BERLIN))
        schedule = schedule.after(found[-1])
    return found


@pytest.mark.parametrize(
    ("asked", "due", "text"),
    [
        ("Remind me on Friday at 9 to call Priya", "03-06 09:00", "call Priya"),
        ("me to call Priya on Friday at 9.", "03-06 09:00", "call Priya"),
        ("in 20 minutes take the bread out", "03-02 14:20", "take the bread out"),
        ("in an hour and a half: tea", "03-02 15:30", "tea"),
        ("in 1h30min tea", "03-02 15:30", "tea"),
        ("in 3 days about the parcel", "03-05 14:00", "the parcel"),
        ("in 2 weeks at 8am to vote", "03-16 08:00", "vote"),
        ("at 9 to lock up", "03-02 21:00", "lock up"),
        ("at 09:00 to open up", "03-03 09:00", "open up"),
        ("tomorrow at 3 to phone", "03-03 15:00", "phone"),
        ("tomorrow 10 to phone", "03-03 10:00", "phone"),
        ("tomorrow evening to pack", "03-03 18:00", "pack"),
        ("tonight at 1 to see the comet", "03-03 01:00", "see the comet"),
        ("at midnight to post", "03-03 00:00", "post"),
        ("at quarter to 5 to leave", "03-02 16:45", "leave"),
        ("Monday at 8:15 p.m. bins", "03-02 20:15", "bins"),
        ("on Monday to ring", "03-09 09:00", "ring"),
        ("on Thursday next week to ring", "03-12 09:00", "ring"),
        ("on Friday 13 March at noon to pay", "03-13 12:00", "pay"),
        ("on the 1st to pay", "04-01 09:00", "pay"),
        ("2026-04-07T07:00:00Z check in", "04-07 09:00", "check in"),
        ("tomorrow to call Ada at 16:30", "03-03 16:30", "call Ada"),
        ("to ask Ada tomorrow about the lease", "03-03 09:00", "ask Ada about the lease"),
        ("at 5pm to book a table for Friday at 8", "03-02 17:00", "book a table for Friday at 8"),
        ("at 5pm to book a table for Friday", "03-02 17:00", "book a table for Friday"),
        ("to send the weekly report tomorrow", "03-03 09:00", "send the weekly report"),
        ("to stretch for 10 minutes at 6pm", "03-02 18:00", "stretch for 10 minutes"),
        ("10m tea", "03-02 14:10", "tea"),
        ("tomorrow at 1800 go", "03-03 18:00", "go"),
        ("at 7pm story time", "03-02 19:00", "story time"),
        ("to call mum at 6 before dinner", "03-02 18:00", "call mum before dinner"),
        ("tomorrow at 7p quiz", "03-03 19:00", "quiz"),
        ("in 2h 5m to flip the dough", "03-02 16:05", "flip the dough"),
        ("half 8 tonite to lock the hens in", "03-02 20:30", "lock the hens in"),
        ("to ring the vet weds 11th 4.15", "03-11 16:15", "ring the vet"),
        ("a week on thursday at 10am to vote", "03-12 10:00", "vote"),
        ("good friday at 8am to bake", "04-03 08:00", "bake"),
        ("tomorrow at 6 to wake Ivo", "03-03 06:00", "wake Ivo"),
        ("to pay the 2nd instalment friday at 9am", "03-06 09:00", "pay the 2nd instalment"),
        ("to fetch the Saturday Post at 4pm", "03-02 16:00", "fetch the Saturday Post"),
        ("at 5pm to say the gig is on friday", "03-02 17:00", "say the gig is on friday"),
        ("tomorrow to post it by friday", "03-03 09:00", "post it by friday"),
        ("tomorrow morning run", "03-03 09:00", "run"),
    ],
)
def test_a_request_gives_its_time_and_its_text(asked, due, text):
    schedule, what = read_reminder(asked, MONDAY)
    assert ([f"{time:%m-%d %H:%M}" for time in times(schedule, 2)], what) == ([due], text)


@pytest.mark.parametrize(
    ("when", "wording", "days"),
    [
        ("every weekday at 08:30", "every weekday at 08:30", "03-03 03-04 03-05 03-06 03-09"),
        ("daily at 9pm for 3 days", "every day at 21:00 until 2026-03-05", "03-02 03-03 03-04"),
        ("every morning until Wednesday", "every day at 09:00 until 2026-03-04", "03-03 03-04"),
        (
            "Tuesdays and Saturdays",
            "every Tuesday and Saturday at 09:00",
            "03-03 03-07 03-10 03-14 03-17",
        ),
        ("every other Monday", "every 2 weeks on Monday at 09:00", "03-09 03-23 04-06 04-20 05-04"),
        (
            "monthly on the 31st",
            "every month on the last day at 09:00",
            "03-31 04-30 05-31 06-30 07-31",
        ),
        (
            "the last Friday of every month",
            "every month on the last Friday at 09:00",
            "03-27 04-24 05-29 06-26 07-31",
        ),
        (
            "second wednesday of every month",
            "every month on the second Wednesday at 09:00",
            "03-11 04-08 05-13 06-10 07-08",
        ),
        (
            "on the 5th and 20th of each month",
            "every month on the 5th and 20th at 09:00",
            "03-05 03-20 04-05 04-20 05-05",
        ),
        (
            "every day at 7am starting friday",
            "every day at 07:00",
            "03-06 03-07 03-08 03-09 03-10",
        ),
        (
            "weekdays except wed and thu",
            "every Monday, Tuesday and Friday at 09:00",
            "03-03 03-06 03-09 03-10 03-13",
        ),
        (
            "every year on 29 Feb",
            "every year on 29 February at 09:00",
            "02-29 02-28 02-28 02-28 02-29",
        ),
    ],
)
def test_a_repeat_falls_on_the_days_that_its_wording_says(when, wording, days):
    schedule = read_schedule(when, MONDAY)
    assert schedule.wording(MONDAY.tzinfo) == wording
    assert " ".join(f"{time:%m-%d}" for time in times(schedule, 5)) == days


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("every 40 minutes from 1pm to 3pm", "02 14:20, 02 15:00, 03 13:00, 03 13:40"),
        ("every 3 hours 9-4 on fridays", "06 09:00, 06 12:00, 06 15:00, 13 09:00"),
        ("every 2 hours from 9am to 11am tomorrow", "03 09:00, 03 11:00"),
        ("daily at 7.30am and 9pm", "02 21:00, 03 07:30, 03 21:00, 04 07:30"),
        ("mondays and fridays at 7.30am and 9pm", "02 21:00, 06 07:30, 06 21:00, 09 07:30"),
    ],
)
def test_a_repeat_keeps_to_its_hours(when, expected):
    found = times(read_schedule(when, MONDAY), 4)
    assert ", ".join(f"{time:%d %H:%M}" for time in found) == expected


@pytest.mark.parametrize(
    ("hour", "due"), [("11", "02 23:00"), ("1", "03 01:00"), ("9", "03 09:00")]
)
def test_late_in_the_evening_a_near_hour_is_tonight(hour, due):
    schedule, _ = read_reminder(f"at {hour} to let the cat in", MONDAY.replace(hour=22))
    assert f"{times(schedule, 1)[0]:%d %H:%M}" == due


def test_a_repeat_by_the_hour_keeps_its_distance_across_a_clock_change():
    found = times(read_schedule("every 8 hours", datetime(2026, 3, 28, 12, tzinfo=BERLIN)), 4)
    assert {b.timestamp() - a.timestamp() for a, b in pairwise(found)} == {8 * 3600}


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ("to call the bank", "could not tell when"),
        ("tomorrow at 9", "remind you of"),
        ("today at 08:00 to eat", "has passed"),
        ("on 31 April to pay", "no such time"),
        ("at 25:00 to sleep", "no such time"),
        ("on 03/04 to pay", "either number"),
        ("on Friday 14 March to pay", "is a Saturday"),
        ("every day at 9am EST to dial in", "your own time zone"),
        ("at 9am their time to dial in", "do not know that time zone"),
        ("every day at 8 and 20 to take it", "one time of day"),
        ("every day except holidays to run", "could not follow"),
        ("a week before 5 June to buy a gift", "cannot count back"),
        ("tomorrow after lunch to ring", "“after lunch”"),
        ("first thing friday to ring", "“first thing”"),
        ("at 9 to ring on payday", "“on payday”"),
        ("thrsday at 9 to ring", "“thrsday”"),
        ("at 9 to take it twice a day", "“twice a day”"),
        ("tomorrow at 9 or 10 to ring", "“or 10"),
        ("the night before easter at 9 to hide eggs", "could not follow"),
        ("domani 18:00 chiamare Ugo", "“domani”"),
        ("next friday to ring", "Fri 6 Mar or Fri 13 Mar"),
        ("thurs 13th to ring", "is a Friday"),
        ("in a few days to ring", "Give a number"),
        ("in 9999 years to wake", "too far off"),
    ],
)
def test_what_cannot_be_done_as_asked_is_refused_with_the_cause(asked, cause):
    with pytest.raises(TimingError, match=cause):
        read_reminder(asked, MONDAY)


WORDS = """every other 0 9 31 999 12:30 pm at on in the 31st of month day hour year Friday weekday
next week until for starting feb tomorrow midnight night last İ to"""


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join))
def test_any_request_is_refused_or_due_in_the_future(words):
    try:
        schedule, _ = read_reminder(f"{words} to water the fern", MONDAY)
    except TimingError as error:
        assert str(error).endswith(".")
    else:
        assert schedule.moment(BERLIN) > MONDAY


@pytest.mark.parametrize("words", ["fri after next to ring", "to ring the friday after next at 9"])
def test_a_weekday_after_next_with_two_readings_is_refused_with_both(words):
    with pytest.raises(TimingError, match="could be Fri 13 Mar or Fri 20 Mar"):
        read_reminder(words, MONDAY)
