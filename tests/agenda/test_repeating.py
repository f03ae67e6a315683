"""The clock starts on Monday 2 March 2026, at 09:00 in Berlin."""

from datetime import date

import pytest
from icalendar import Calendar

from dormouse.agenda import events, export, listing, plans, reminders
from dormouse.agenda.ical import Feed
from dormouse.errors import RefusedError
from dormouse.lang.dates import TimingError, absolute, occasion, read_occasion
from dormouse.notes import facts
from dormouse.notes.messages import new_message

BOTH = "judo every tuesday 4.30 and chess saturdays at 9"


def days(home, count=15):
    items = listing.ahead(home, count)
    return ", ".join(f"{item.day:%d} {str(item.time)[:5]} {item.title}" for item in items)


@pytest.mark.parametrize(
    ("said", "filed"),
    [
        (
            "judo every tues and thurs 4-5pm",
            "judo every Tuesday, Thursday at 16:00-17:00, starting 2026-03-03",
        ),
        (
            "so tired, pottery every other wed at 6pm, until 20 may",
            "pottery every 2 weeks on Wednesday at 18:00, starting 2026-03-04, until 2026-05-20",
        ),
        (
            "book club first thursday of every month 7.30pm",
            "book club every month on the first Thursday at 19:30, starting 2026-03-05",
        ),
        ("market every month on the 22nd", "market every month on the 22nd, starting 2026-03-22"),
        (
            "piano mondays at 5 from 16 march for 4 weeks",
            "piano every Monday at 17:00, starting 2026-03-16, until 2026-04-12",
        ),
        (
            "sunday school every sunday 10.30",
            "sunday school every Sunday at 10:30, starting 2026-03-08",
        ),
        (
            "weekly review on fridays at 3",
            "weekly review every Friday at 15:00, starting 2026-03-06",
        ),
        ("choir every friday at 7", "choir at 7 every Friday, starting 2026-03-06"),
        (
            "bins every thursday except 12 march",
            "bins every Thursday, starting 2026-03-05, except 2026-03-12",
        ),
        ("sync every monday 9am EST", "sync (9am EST) every Monday at 15:00, starting 2026-03-02"),
    ],
)
def test_a_repeat_is_filed_in_words_that_read_back_the_same(home, said, filed):
    [change] = plans.noticed(new_message(home, said), [])
    facts.apply(home, [change], "owner")
    [event] = events.known(home)
    assert event.fact.text == events.worded(event.what, event.when) == filed
    assert absolute(filed, home.now()) == filed


@pytest.mark.parametrize(
    "said",
    [
        "i hate mondays",
        "i used to row every tuesday at 6pm",
        "we went skating every friday at 5pm",
        "ugo doesnt do wednesdays at 4 any more",
        "i wake up every day at 6am",
        "is judo every tuesday at 4?",
        "might try judo on tuesdays at 4",
        "remind me every tuesday at 4 to pack the judo kit",
        "put the bins in my brief every thursday",
    ],
)
def test_a_habit_a_question_or_a_request_is_no_event(home, said):
    assert list(plans.noticed(new_message(home, said), [])) == []


@pytest.mark.slow
@pytest.mark.parametrize("save", [plans.tell, facts.remember])
@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("no judo this week", "07 09:00 Chess, 10 16:30 Judo, 14 09:00 Chess"),
        ("judo is cancelled", "07 09:00 Chess, 10 16:30 Judo, 14 09:00 Chess"),
        ("judo is off next week", "03 16:30 Judo, 07 09:00 Chess, 14 09:00 Chess"),
        ("no judo until 10 march", "07 09:00 Chess, 10 16:30 Judo, 14 09:00 Chess"),
        (
            "judo next week is on wednesday at 5 instead",
            "03 16:30 Judo, 07 09:00 Chess, 11 17:00 Judo, 14 09:00 Chess",
        ),
        ("no more chess", "03 16:30 Judo, 10 16:30 Judo"),
        ("judo moved to thurs 5pm", "05 17:00 Judo, 07 09:00 Chess, 10 16:30 Judo, 14 09:00 Chess"),
        (
            "chess is now on sundays at 10",
            "03 16:30 Judo, 08 10:00 Chess, 10 16:30 Judo, 15 10:00 Chess",
        ),
    ],
)
def test_one_time_or_the_whole_series_is_changed_and_undone(home, save, said, expected):
    save(home, BOTH)
    before = days(home)
    assert before == "03 16:30 Judo, 07 09:00 Chess, 10 16:30 Judo, 14 09:00 Chess"
    [change] = plans.tell(home, said)
    assert days(home) == expected
    home.memory.undo([change.id])
    assert days(home) == before


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("call thurs 3pm", "05 15:00 Call"),
        ("vet monday 3pm", "02 15:00 Vet"),
        ("vet mon 8.30am", "09 08:30 Vet"),
        ("call thurs 9am AEST", "04 23:00 Call (9am AEST)"),
        ("call monday 9am AEST", "08 23:00 Call (9am AEST)"),
    ],
)
def test_a_command_takes_a_general_name_todays_weekday_and_a_far_zone(home, said, expected):
    plans.tell(home, said)
    assert days(home) == expected
    with pytest.raises(RefusedError, match="nothing new"):
        plans.tell(home, said)


@pytest.mark.parametrize("what", ["Tip run", "Night shift", "Party", "Breakfast", "Vet"])
@pytest.mark.parametrize("repeats", ["5 March", "every thursday"])
def test_an_hour_is_read_back_as_it_was_given_whatever_the_event(home, what, repeats):
    for hours in ("07:00", "10:00", "11:30-12:30", "12:00", "22:00"):
        when = read_occasion(f"{repeats} {hours}", home.now())
        text = events.worded(what, when)
        read = occasion(text, date(2026, 3, 2))
        assert (read.start, read.end) == (when.start, when.end), text


def test_a_series_is_not_filed_twice_and_a_single_event_beside_it_is_kept(home):
    plans.tell(home, "judo tuesdays at 4 and thursdays at 5, vet on friday at 3")
    assert days(home, 7) == "03 16:00 Judo, 05 17:00 Judo, 06 15:00 Vet"
    with pytest.raises(RefusedError, match="nothing new"):
        plans.tell(home, "judo every tuesday at 4")


def test_a_line_typed_by_hand_repeats_clashes_and_is_never_past(home, write, clock):
    write("week.md", "- Judo every Tuesday at 16:30\n- Vet on 2028-03-07 at 16:45\n")
    clock.advance(days=735)
    assert [item.clashes for item in listing.ahead(home, 2)] == [("“Vet”",), ("“Judo”",)]
    assert not occasion("Judo every Tuesday at 16:30", date(2026, 3, 2)).is_past(home.now())


def test_the_export_has_the_rule_and_keeps_the_hour_when_the_clocks_change(home):
    plans.tell(home, "judo every tuesday 4.30 until 31 march")
    plans.tell(home, "no judo next week")
    text = export.as_ical(home).decode()
    [event] = Calendar.from_ical(text).events
    assert (event["rrule"]["byday"], len(event.exdates)) == (["TU"], 1)
    feed = Feed(text.replace("\r\n ", "").replace("\r", ""), home.settings.zone)
    found = [when.iso for _, when in feed.between(date(2026, 3, 1), date(2026, 4, 30))]
    assert found == [f"2026-03-{day:02} at 16:30-17:30" for day in (3, 17, 24, 31)]


@pytest.mark.parametrize(
    ("said", "line"),
    [
        ("call with ugo friday 3pm EST", "06 21:00 Call with ugo (3pm EST)"),
        ("webinar on friday at 8pm pacific time", "07 05:00 Webinar (8pm pacific time)"),
        ("interview friday 5-6pm tokyo time", "06 09:00 Interview (5-6pm tokyo time)"),
        ("launch 12 march 3pm est", "12 20:00 Launch (3pm est)"),
        ("hospital friday 3pm ct scan", "06 15:00 Hospital ct scan"),
    ],
)
def test_an_hour_in_another_zone_is_converted_and_both_are_shown(home, said, line):
    plans.tell(home, said)
    assert days(home) == line


def test_a_reminder_in_another_zone_is_converted_and_both_are_shown(home):
    reminder = reminders.add(home, "3pm EST tomorrow to dial in")
    assert reminder.describe() == "Tue 3 Mar 2026, 21:00 (15:00 EST): dial in"


@pytest.mark.parametrize(
    ("stated", "iso"),
    [
        ("Wednesday 4:30 pm", "2026-03-04 at 16:30"),
        ("Monday 06:00", "2026-03-09 at 06:00"),
        ("in 3 days", "2026-03-05"),
        ("tomorrow evening", "2026-03-03"),
        ("Thursday next week at 10:00", "2026-03-12 at 10:00"),
        ("2026-03-04 20:00 - 21:00 EST", "2026-03-05 at 02:00-03:00 (20:00-21:00 EST)"),
        ("Friday to Monday", "2026-03-06 to 2026-03-09"),
        ("3 May until 7 May", "2026-05-03 to 2026-05-07"),
        (
            "every other friday at 07:30 until 1 May",
            "every 2 weeks on Friday at 07:30, starting 2026-03-06, until 2026-05-01",
        ),
        ("weekly starting 4 March", "every Wednesday, starting 2026-03-04"),
        ("every month on the 5th and 31st", "every month on the 5th and 31st, starting 2026-03-05"),
    ],
)
def test_a_time_that_a_model_states_is_resolved(home, stated, iso):
    when = read_occasion(stated, home.now())
    assert when.iso == iso
    assert occasion(events.worded("Gig", when), home.now().date()) == when


@pytest.mark.parametrize(
    "stated",
    [
        *("today 06:00", "now and then", "today 15:00 narnia time", "30 February", "15:00"),
        *("next week", "Friday 5 March", "7 May until 3 May", "tomorrow in 3 days"),
    ],
)
def test_what_has_passed_or_cannot_be_read_is_refused(home, stated):
    with pytest.raises(TimingError):
        read_occasion(stated, home.now())
