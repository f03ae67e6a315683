"""Entries as calendar servers write them, read in Berlin for March 2026."""

from datetime import date
from zoneinfo import ZoneInfo

import pytest

from dormouse.agenda.ical import Feed

AT_TEN = "DTSTART:20260304T100000"
OUTLOOK = "TZID=W. Europe Standard Time"
ZONE = """BEGIN:VTIMEZONE|TZID:{name}|X-LIC-LOCATION:Elsewhere
BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETFROM:+0{summer}00|TZOFFSETTO:+0{winter}00
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10|END:STANDARD
BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:+0{winter}00|TZOFFSETTO:+0{summer}00
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE"""


def read(*events, head="", zone="Europe/Berlin"):
    entries = (f"BEGIN:VEVENT|{event}|SUMMARY:Choir|UID:one|END:VEVENT" for event in events)
    text = "|".join(["BEGIN:VCALENDAR", head, *entries, "END:VCALENDAR"]).replace("|", "\n")
    feed = Feed(text, ZoneInfo(zone))
    times = sorted(when.iso for _, when in feed.between(date(2026, 3, 1), date(2026, 3, 31)))
    return ", ".join(times).replace("2026-03-", "").replace(" at ", " "), feed.unread


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (f"{AT_TEN}|SEQUENCE:|EXDATE:|RRULE:|DTEND:|not a property", "04 10:00"),
        (f"{AT_TEN}|DTEND:20260304T110000|DURATION:PT0S", "04 10:00-11:00"),
        (f"{AT_TEN}|DTEND:20260304T090000", "04 10:00"),
        (f"{AT_TEN}|BEGIN:VALARM|DURATION:PT5M|STATUS:CANCELLED|END:VALARM", "04 10:00"),
        ("DTSTART:2026-03-04T10:00:00.000Z|DTEND:2026-03-04T13:00:00+01:00", "04 11:00-13:00"),
        ("dtstart;value=date:2026-03-04", "04"),
        (f"{AT_TEN}|RRULE:FREQ=WEEKLY;UNTIL=20260311", "04 10:00, 11 10:00"),
        (f"{AT_TEN}|RRULE:FREQ=WEEKLY;BYDAY=WE, TH;COUNT=2;", "04 10:00, 05 10:00"),
        (f"{AT_TEN}|RRULE:FREQ=DAILY;COUNT=3|EXDATE;VALUE=DATE:20260305,20260306", "04 10:00"),
        (f"{AT_TEN}|RRULE:FREQ=DAILY;COUNT=2|EXDATE:20260304T090000Z", "05 10:00"),
        (f"{AT_TEN}|RDATE;VALUE=PERIOD:20260309T080000Z/PT1H", "04 10:00, 09 09:00"),
        (
            "DTSTART:19000103T100000|RRULE:FREQ=WEEKLY;INTERVAL=3;UNTIL=99991231",
            "18 10:00",
        ),
        ("DTSTART;VALUE=DATE:16040309|RRULE:FREQ=YEARLY", "09"),
        ("DTSTART;VALUE=DATE:20260304|RRULE:FREQ=WEEKLY;UNTIL=20260310T230000Z", "04, 11"),
        ("DTSTART;VALUE=DATE:20260304|RRULE:FREQ=WEEKLY;UNTIL=20260310T235959Z", "04"),
        (f"DTSTART:20260304|RRULE:FREQ=DAILY;COUNT=2|EXDATE;{OUTLOOK}:20260304T000000", "05"),
        (
            f"DTSTART;{OUTLOOK}:20260304T000000|DTEND;{OUTLOOK}:20260305T000000"
            "|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE",
            "04",
        ),
        (
            "DTSTART:20260303T230000Z|DTEND:20260305T230000Z|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE",
            "04 to 05",
        ),
        ("DTSTART;TZID=Pacific Standard Time:20260304T100000", "04 19:00"),
        ('DTSTART;TZID="(UTC-05:00) Eastern Time (US & Canada)":20260310T100000', "10 15:00"),
        ('DTSTART;TZID="(GMT+09.00) Osaka, Sapporo, Tokyo":20260304T100000', "04 02:00"),
        ('DTSTART;TZID="(UTC) Coordinated Universal Time":20260304T100000', "04 11:00"),
        ("DTSTART;TZID=GMT-0400:20260304T100000", "04 15:00"),
        ("DTSTART;TZID=/example.org/1/Asia/Tokyo:20260304T100000", "04 02:00"),
        (f"{AT_TEN}|SUMMARY:Canceled: Choir", ""),
        (
            f"{AT_TEN}|ORGANIZER:mailto:a@example.org|ATTENDEE;PARTSTAT=DECLINED:mailto:b@example.org",
            "",
        ),
    ],
)
def test_an_odd_entry_is_read(event, expected):
    assert read(event, head="X-WR-TIMEZONE:") == (expected, {})


@pytest.mark.slow
@pytest.mark.parametrize(
    "event",
    [
        "DTSTART:tomorrow",
        "DTSTART:20260230T100000",
        "DTSTART;TZID=Middle Earth:20260304T100000",
        "DTSTART;TZID=(UTC+01:00) Somewhere:20260304T100000",
        "DTSTART;VALUE=DATE:20260304|DTEND;VALUE=DATE:99991231",
        f"{AT_TEN}|DURATION:P9999999D",
        *(
            f"{AT_TEN}|RRULE:{rule}"
            for rule in (
                "FREQ=DAILY;INTERVAL=0",
                "FREQ=SECONDLY",
                "FREQ=SOMETIMES",
                "BYDAY=MO",
                "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
                "FREQ=HOURLY;BYSETPOS=2",
                "FREQ=HOURLY;BYMINUTE=0,10,20,30",
            )
        ),
    ],
)
def test_a_bad_or_endless_entry_is_named_and_costs_no_other(event):
    times, unread = read(f"UID:bad|SUMMARY:Odd one|{event}", AT_TEN)
    assert (times, list(unread)) == ("04 10:00", ["Odd one"])


def test_events_that_share_a_uid_all_stay_unless_one_is_a_revision():
    assert read(AT_TEN, "DTSTART:20260305T100000")[0] == "04 10:00, 05 10:00"
    assert read(AT_TEN, "DTSTART:20260305T100000|SEQUENCE:1")[0] == "05 10:00"


def test_one_occurrence_or_all_later_ones_are_moved():
    weekly, moved = (
        f"{AT_TEN}|RRULE:FREQ=WEEKLY;COUNT=3",
        ":20260311T090000Z|DTSTART:20260312T120000",
    )
    assert read(f"RECURRENCE-ID{moved}", weekly)[0] == "04 10:00, 12 12:00, 18 10:00"
    later = f"RECURRENCE-ID;RANGE=THISANDFUTURE{moved}"
    assert read(weekly, later)[0] == "04 10:00, 12 12:00, 19 12:00"


def test_only_the_owners_own_refusal_hides_an_invitation():
    guests = "ATTENDEE;PARTSTAT={}:mailto:me@example.org|ATTENDEE;PARTSTAT={}:mailto:b@example.org"
    mine, theirs = (
        f"{AT_TEN}|{guests.format(*answers)}"
        for answers in [("DECLINED", "ACCEPTED"), ("ACCEPTED", "DECLINED")]
    )
    assert read(mine, head="X-WR-CALNAME:me@example.org")[0] == ""
    assert read(theirs, head="X-WR-CALNAME:me@example.org")[0] == read(theirs)[0] == "04 10:00"
    another = "UID:two|DTSTART:20260305|ATTENDEE;PARTSTAT=ACCEPTED:mailto:me@example.org"
    assert read(mine, another)[0] == "05"


def test_a_cancellation_lists_nothing():
    assert read(AT_TEN, head="METHOD:CANCEL") == ("", {})


@pytest.mark.parametrize("name", ["Customized Time Zone", "(UTC+03:00) Minsk, Moscow"])
def test_each_feed_has_its_own_zones(name):
    event = f'DTSTART;TZID="{name}":20260304T100000'
    assert read(event, head=ZONE.format(name=name, winter=3, summer=4))[0] == "04 08:00"
    assert read(event, head=ZONE.format(name=name, winter=5, summer=6))[0] == "04 06:00"
    if "Moscow" in name:
        assert read(event)[0] == "04 08:00"
    else:
        assert read(event)[1] == {"Choir": "its time zone is unknown"}


def test_a_series_in_utc_keeps_its_hour_in_the_calendars_zone():
    event = "DTSTART:20260323T090000Z|RRULE:FREQ=WEEKLY"
    assert read(event, head="X-WR-TIMEZONE:Europe/Berlin")[0] == "23 10:00, 30 10:00"


def test_outlooks_last_whole_day_is_kept_far_east_of_utc():
    event = "DTSTART;VALUE=DATE:20260304|RRULE:FREQ=WEEKLY;UNTIL=20260310T110000Z"
    assert read(event, zone="Pacific/Auckland")[0] == "04, 11"
