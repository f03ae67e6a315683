"""The clock starts on Monday 2 March 2026, at 09:00."""

from datetime import date

import pytest
from icalendar import Calendar

from dormouse.agenda import brief, export, listing, plans, reminders, tasks, timezone
from dormouse.lang.dates import TimingError
from dormouse.notes import dreams, facts
from dormouse.notes.messages import new_message


def week(home, days=21):
    return [
        f"{item.day:%d} {item.line()}" for item in listing.ahead(home, days) if not item.is_repeat
    ]


def times(home):
    return [f"{each.due:%d %H:%M}" for each in reminders.upcoming(home)]


@pytest.mark.slow
def test_one_agenda_has_events_birthdays_reminders_and_tasks_in_order(dormouse):
    now = "--now=2026-03-02T09:00"
    dormouse("remember", "ines has the orthodontist thurs 5th at 3.40", now)
    dormouse("remember", "Ugo's birthday is 4 March", now)
    dormouse("remind", "thurs 8am to find her retainer", now)
    dormouse("todo", "post the form by tomorrow", now)

    assert [tuple(row.values()) for row in dormouse("agenda", "--json", now).json] == [
        ("2026-03-03", None, "post the form", "task"),
        ("2026-03-04", None, "Ugo's birthday", "birthday"),
        ("2026-03-05", "08:00", "find her retainer", "reminder"),
        ("2026-03-05", "15:40", "Ines has the orthodontist", "event"),
    ]
    assert dormouse("agenda", "--days=1", "--json", now).json == []
    assert "Wed 4 Mar: Ugo's birthday" in dormouse("brief", now).out
    assert dormouse("brief", "--now=2026-04-01T07:00").out.splitlines()[0] == "Due"


def test_a_stay_and_a_daily_reminder_are_listed_once(home):
    facts.remember(home, "in tallinn 4-6 march")
    reminders.add(home, "every day at 8pm to feed the hens")
    assert week(home, 7) == [
        "02 20:00 Reminder: feed the hens (every day at 20:00)",
        "04 In tallinn (until Fri 6 Mar)",
    ]
    assert len(listing.ahead(home)) == 7 + 3


def test_lines_typed_by_hand_and_a_vaults_tasks_are_read(home, write):
    write(
        "plans.md",
        "- 2026-03-06: chimney sweep\n- Viva on 9 March 2026 at 10am\n"
        "1. [ ] order logs 📅 2026-03-03 #house\n- [/] oil the gate [due:: 2026-03-04]\n"
        "%%\n- [ ] hidden 📅 2026-03-03\n%%\n",
    )
    write("Templates/day.md", "- [ ] stretch 📅 2026-03-03\n")
    assert week(home) == [
        "03 To do: order logs #house (plans)",
        "04 To do: oil the gate (plans)",
        "06 Chimney sweep",
        "09 10:00 Viva",
    ]


@pytest.mark.parametrize(
    ("said", "quotes"),
    [
        (
            "ugh, piano tuner is coming weds 11th, where did i put the key?",
            ["piano tuner is coming weds 11th"],
        ),
        ("cant wait. tosca on sat 7.30pm!", ["tosca on sat 7.30pm"]),
        ("got a viewing, its on the 12th", ["got a viewing, its on the 12th"]),
        ("flying to oslo thu 12th, back sun 15th", ["flying to oslo thu 12th, back sun 15th"]),
        ("anyway book club is thurs 12th", ["book club is thurs 12th"]),
        ("so tired, vet on friday", ["vet on friday"]),
        ("book me a table for friday", []),
        ("whats on thurs 5th", []),
        ("might see ugo on friday", []),
        ("if the part arrives, the fitter comes on friday", []),
        ("remind me friday at 9 to ring the vet", []),
        ("ill do it tomorrow", []),
        ("so much rain today", []),
        ("saw the fitter on friday", []),
        ("not going to the gala on friday", []),
    ],
)
def test_only_a_plain_plan_is_noticed_without_a_model(home, said, quotes):
    assert [plan.evidence[0].quote for plan in plans.noticed(new_message(home, said), [])] == quotes


@pytest.mark.slow
def test_a_plan_is_known_at_once_and_its_reminder_follows_moves_and_undo(talk, provider):
    home = talk.home
    talk("osteopath thurs 5th at 3.40 btw")
    reminders.add(home, "an hour before the osteopath to leave")
    reminders.add(home, "weds 6pm to find the osteopath forms")
    talk("anything nice for dinner")
    assert "Thu 2026-03-05 15:40 Osteopath" in provider.requests[-1].last

    moved = talk("osteopath rang, moved to weds 11th 4.15")
    assert "11 16:15 Osteopath" in week(home)
    assert times(home) == ["10 18:00", "11 15:15"]

    cancelled = talk("the osteopath is cancelled")
    assert week(home) == []
    home.memory.undo([cancelled.changes[0].id, moved.changes[0].id])
    reminders.follow_events(home)
    assert times(home) == ["04 18:00", "05 14:40"]


@pytest.mark.parametrize(
    "said",
    [
        "is the osteopath cancelled?",
        "osteopath isnt cancelled after all",
        "hope the osteopath gets moved to friday",
        "ines swimming is cancelled",
        "the plumber cant make it, now hes coming instead",
    ],
)
@pytest.mark.slow
def test_an_event_is_changed_only_by_plain_words_about_it(talk, said):
    talk("ines has the osteopath thurs 5th at 3.40")
    assert not talk(said).changes


@pytest.mark.soak
def test_a_dream_brings_back_neither_an_old_time_nor_a_cancelled_event(talk):
    talk("I have a job interview on tues 10th at 11, bit nervous")
    talk("interview got pushed to 2pm")
    talk("I have a haircut on saturday at 10am")
    talk("the haircut is cancelled")
    dreams.dream(talk.home, force=True)
    assert week(talk.home) == ["10 14:00 I have a job interview"]


@pytest.mark.slow
def test_it_is_the_event_that_was_named_just_before(talk):
    talk("osteopath thurs 5th at 3.40")
    talk("vet on friday")
    talk("the osteopath rang. moved to weds 11th 4.15")
    assert week(talk.home) == ["06 Vet", "11 16:15 Osteopath"]
    talk("ugh now its cancelled")
    assert week(talk.home) == ["06 Vet"]


@pytest.mark.slow
def test_the_model_supplies_a_date_and_code_refuses_one_that_has_passed(talk, provider):
    event = {"what": "Egzamin z chemii", "quote": "w piątek mam egzamin z chemii o 9"}
    provider.call("save_event", **event, when="2026-02-27 09:00")
    assert not talk(event["quote"]).changes
    assert "has passed" in provider.requests[-1].last

    provider.call("save_event", **event, when="2026-03-06 09:00")
    talk(event["quote"])
    provider.call("move_event", event="egzamin", when="2026-03-06 11:00")
    talk("jednak o 11")
    assert week(talk.home) == ["06 11:00 Egzamin z chemii"]


@pytest.mark.slow
def test_a_past_event_is_recalled_as_past(talk, provider, clock):
    talk("osteopath thurs 5th at 3.40")
    clock.advance(days=4)
    talk("when was the osteopath")
    assert "<agenda>" not in provider.requests[-1].last
    assert "(date now past): osteopath on 2026-03-05" in provider.requests[-1].last


@pytest.mark.slow
def test_a_clash_is_pointed_out(talk):
    talk("osteopath thurs 5th at 3.40")
    answer = talk("call with the bank thurs 4pm")
    assert "“Osteopath” at 15:40 and “Call with the bank” at 16:00" in answer.receipt[-1]
    assert all("clashes with" in line for line in week(talk.home))


@pytest.mark.slow
def test_the_prompt_says_whether_a_reminder_was_marked_done(talk, provider, clock):
    pill = reminders.add(talk.home, "every day at 10am to take my pill")
    clock.advance(hours=1)
    reminders.mark_sent(talk.home, reminders.due(talk.home)[0])
    talk("did i take my pill")
    assert "take my pill (sent, not marked done)" in provider.requests[-1].last

    clock.advance(minutes=5)
    reminders.done(talk.home, pill.id)
    clock.advance(days=1)
    provider.call("read_agenda", first_day="2026-03-02", last_day="2026-03-02")
    talk("and yesterday?")
    assert "take my pill (marked done at 10:05)" in provider.requests[-1].last


@pytest.mark.slow
def test_tasks_reminders_and_the_zone_are_steered_by_talking(talk, provider):
    home = talk.home
    tasks.add(home, "paint the shed")
    reminders.add(home, "tomorrow at 9 to ring Ugo")
    provider.call("remove_task", task="paint the shed")
    provider.call("reword_reminder", number=1, text="text Ugo")
    provider.call("set_time_zone", zone="Europe/Lisbon")
    answer = talk("landed in faro! scrap the shed thing, and make it text ugo not ring")
    assert tasks.open_tasks(home) == []
    assert [each.text for each in reminders.upcoming(home)] == ["text Ugo"]
    assert answer.receipt[-1] == "Set the time zone to Europe/Lisbon"


@pytest.mark.slow
def test_a_forward_cannot_cancel_without_a_tap(talk, provider):
    talk("osteopath thurs 5th at 3.40")
    provider.call("cancel_event", event="osteopath")
    answer = talk("the osteopath is cancelled", origin="forwarded", speaker="Clinic")
    assert not answer.changes
    assert answer.card


@pytest.mark.parametrize(
    ("place", "zone"),
    [
        ("madrid", "Europe/Madrid"),
        ("New York", "America/New_York"),
        ("japan", "Asia/Tokyo"),
        ("São Paulo", "America/Sao_Paulo"),
        ("utc", "UTC"),
    ],
)
def test_a_zone_is_found_by_its_city_or_country(home, place, zone):
    timezone.change(home, place)
    assert home.settings.timezone == zone


def test_a_country_with_several_zones_is_asked_about(home):
    with pytest.raises(TimingError, match="several time zones"):
        timezone.change(home, "australia")


def test_a_daily_reminder_alone_is_no_reason_for_a_brief(home, write):
    reminders.add(home, "every day at 8pm to feed the hens")
    assert brief.compose(home).lines() == []
    write("waiting.md", "- 2026-03-01: Waiting for the roof quote · open ^f0123456789ab\n")
    assert brief.compose(home).lines()[-2:] == ["Still open", "• Waiting for the roof quote"]


def test_the_brief_has_the_reminders_from_now_until_the_next_brief(home, clock):
    for request in ("today at 9.30am to ring", "at 5pm to shop", "tomorrow at 00:30 to bid"):
        reminders.add(home, request)
    reminders.add(home, "tomorrow at noon to sweep")
    clock.advance(hours=1)
    assert brief.compose(home).lines() == [
        "Today, Mon 2 Mar",
        "• 17:00 Reminder: shop",
        "Coming up",
        "• Tomorrow, Tue 3 Mar: 00:30 Reminder: bid",
    ]


@pytest.mark.slow
def test_events_export_as_icalendar_and_keep_their_id_when_moved(talk):
    talk("osteopath thurs 5th at 3.40")
    talk("Ugo's birthday is 4 March")
    before = {str(e["summary"]): e for e in Calendar.from_ical(export.as_ical(talk.home)).events}
    talk("osteopath moved to friday 10am")
    after = {str(e["summary"]): e for e in Calendar.from_ical(export.as_ical(talk.home)).events}

    assert after["Osteopath"].start.isoformat() == "2026-03-06T09:00:00+00:00"
    assert after["Osteopath"]["uid"] == before["Osteopath"]["uid"]
    assert after["Ugo's birthday"].start == date(2026, 3, 4)
    assert after["Ugo's birthday"]["rrule"]["freq"] == ["YEARLY"]


def test_today_gives_programs_its_fields(dormouse):
    now = "--now=2026-03-02T09:00"
    dormouse("remember", "Vet on 2026-03-04 at 10:00", now)
    dormouse("todo", "buy twine", now)
    dormouse("remind", "at 5pm to stretch", now)
    today = dormouse("today", "--json", now).json
    assert [(e["day"], e["text"]) for e in today["upcoming"]] == [
        ("2026-03-04", "Vet on 2026-03-04 at 10:00")
    ]
    assert [task["text"] for task in today["tasks"]] == ["buy twine"]
    assert (today["schedule"], len(today["reminders"])) == ([], 1)
