import json
import re
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dormouse.lang.dates import Period, absolute, days_in, periods_in

BERLIN = ZoneInfo("Europe/Berlin")
WEDNESDAY = datetime(2026, 4, 15, 12, 0, tzinfo=BERLIN)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("The plumber comes tomorrow", "The plumber comes on 2026-04-16"),
        ("Yesterday I sold the canoe.", "On 2026-04-14 I sold the canoe."),
        ("Tomorrow is Ada's recital", "2026-04-16 is Ada's recital"),
        ("The form is due by tomorrow", "The form is due by 2026-04-16"),
        ("I dread tomorrow’s exam", "I dread the 2026-04-16 exam"),
        ("We moved in yesterday", "We moved in on 2026-04-14"),
        ("She lands the day after tomorrow", "She lands on 2026-04-17"),
        ("The cat got out last night", "The cat got out on the night of 2026-04-14"),
        ("I booked a ferry that leaves in 3 days", "I booked a ferry that leaves on 2026-04-18"),
        ("I signed twenty-one days ago", "I signed on 2026-03-25"),
        ("I quit smoking three years ago", "I quit smoking around 2023-04-15"),
        ("I signed 2 weeks and 1 day ago", "I signed on 2026-03-31"),
        ("My scan is in ten days' time", "My scan is on 2026-04-25"),
        ("We sail a week tomorrow", "We sail on 2026-04-23"),
        ("The ferry leaves in 14 hours", "The ferry leaves on 2026-04-16 at about 02:00"),
        ("I have a fitting on Friday", "I have a fitting on 2026-04-17"),
        ("I saw Ada on Friday", "I saw Ada on 2026-04-10"),
        ("The audit starts next Monday", "The audit starts on 2026-04-20"),
        ("I ran a 10k last Saturday", "I ran a 10k on 2026-04-11"),
        ("The vote is on Friday next week", "The vote is on 2026-04-24"),
        ("Next week, say on Friday", "In the week of 2026-04-24, say on 2026-04-24"),
        ("I am in Oslo next week", "I am in Oslo in the week of 2026-04-20"),
        ("We hiked this weekend", "We hiked on the weekend of 2026-04-11"),
        ("Rent rises on the 1st of next month", "Rent rises on 2026-05-01"),
        ("Ada retires next month", "Ada retires in May 2026"),
        ("We married last September", "We married in September 2025"),
        ("I have rowed since last year", "I have rowed since 2025"),
        ("The wedding is on June 6th", "The wedding is on 2026-06-06"),
        ("I graduated on 8 May 2019", "I graduated on 2019-05-08"),
        ("Ich war gestern beim Arzt", "Ich war gestern (2026-04-14) beim Arzt"),
        ("J'ai déménagé il y a 3 jours", "J'ai déménagé il y a 3 jours (2026-04-12)"),
        ("Завтра у меня экзамен", "Завтра (2026-04-16) у меня экзамен"),
        ("ines has her braces off weds 22nd 9.20", "ines has her braces off on 2026-04-22 at 9.20"),
        ("the roofer rang, booked for fri 1st", "the roofer rang, booked for 2026-05-01"),
        ("the licence runs out on the 2nd", "the licence runs out on 2026-05-02"),
        ("the glazier came on the 9th", "the glazier came on 2026-04-09"),
        ("got the physio on friday", "got the physio on 2026-04-17"),
        ("got a kayak on friday", "got a kayak on 2026-04-10"),
        ("uncle theo coming thurs", "uncle theo coming on 2026-04-16"),
        ("jumble sale sat 11am", "jumble sale on 2026-04-18 at 11am"),
        ("tickets on friday 7.50 a head", "tickets on 2026-04-17 7.50 a head"),
        ("were off to hull fri til sunday", "were off to hull from 2026-04-17 to 2026-04-19"),
        ("sorry, were seeing ana friday", "sorry, were seeing ana on 2026-04-17"),
        ("we were seeing ana friday", "we were seeing ana on 2026-04-10"),
        ("got judo on friday at 6", "got judo on 2026-04-17 at 6"),
        ("got home on friday at 6", "got home on 2026-04-10 at 6"),
        ("viva is the mon after next", "viva is on 2026-04-27"),
        ("scan is a week on monday", "scan is on 2026-04-27"),
        ("audition 2moro", "audition on 2026-04-16"),
        ("lost my hat yday", "lost my hat on 2026-04-14"),
        ("in tallinn 29 apr - 3 may", "in tallinn from 2026-04-29 to 2026-05-03"),
        ("sailing course june 2-5", "sailing course from 2026-06-02 to 2026-06-05"),
        ("im away fri to sun", "im away from 2026-04-17 to 2026-04-19"),
        ("viva moved from the 28th to the 21st", "viva moved from 2026-04-28 to 2026-04-21"),
        ("resit on 19/5", "resit on 2026-05-19"),
        ("Me opero el 6 de mayo", "Me opero el 6 de mayo (2026-05-06)"),
        ("Morgen kommt der Maler", "Morgen (2026-04-16) kommt der Maler"),
        ("Wczoraj zgubiłem klucze", "Wczoraj (2026-04-14) zgubiłem klucze"),
        ("5月2日に引っ越します", "5月2日 (2026-05-02)に引っ越します"),
        ("我明天去上海", "我明天 (2026-04-16)去上海"),
    ],
)
def test_a_relative_date_is_written_out_once(text, written):
    assert absolute(text, WEDNESDAY) == written
    assert absolute(written, datetime(2027, 1, 9, tzinfo=BERLIN)) == written


@pytest.mark.parametrize(
    "text",
    [
        "It may rain, and 3 may be too few",
        "Her favourite film is Edge of Tomorrow",
        "Tomorrow Never Dies is on the shelf",
        "He writes for USA Today",
        'She said "see you tomorrow" and left',
        "Call `today()` or date.today, see https://example.org/today and notes/today.md",
        "He spends like there's no tomorrow",
        "I wrote the thesis in three weeks",
        "It is my first holiday in two years",
        "I can swim a mile in 30 minutes",
        "We met at a fair and two years later we married",
        "That was more than two weeks ago",
        "I called a few days ago",
        "I called two or three days ago",
        "It ships two working days after tomorrow",
        "I am away for two weeks from tomorrow",
        "I am free next week and I think Friday suits",
        "The party is next Friday",
        "I saw her last Monday",
        "The interview is on Wednesday",
        "I swim on Friday",
        "We eat fish every Friday",
        "I bought it on Black Friday",
        "We leave on Monday the following week",
        "The meeting was moved to Friday",
        "In my last year of school I had a moped",
        "Ada's birthday is on 3 November",
        "The lease ends on 31 February 2027",
        "It was signed on 03/04/2025",
        "Ich wohne hier und trinke jeden morgen Tee",
        "Corro por la mañana",
        "Prefiero el grupo de mañana",
        "The dentist is thurs 22nd",
        "She is the 2nd of four girls",
        "We parked on the 5th level",
        "I get paid on the 28th",
        "I work tue to fri",
        "We sat in the sun",
        "Resit on 6/7",
        "以后天天跑步",
    ],
)
def test_a_phrase_with_two_readings_or_none_is_left_alone(text):
    assert absolute(text, WEDNESDAY) == text


def test_a_weekday_is_not_counted_from_today_beside_another_date():
    written = absolute("We fly on 6 June and return on Sunday", WEDNESDAY)
    assert written == "We fly on 2026-06-06 and return on Sunday"


def test_the_day_is_the_speakers_own():
    late = datetime(2026, 4, 15, 23, 55, tzinfo=ZoneInfo("America/Los_Angeles"))
    assert days_in("the boiler is serviced tomorrow", late) == [date(2026, 4, 16)]


def test_hours_are_elapsed_time_across_a_clock_change():
    eve = datetime(2026, 3, 28, 23, 0, tzinfo=BERLIN)
    assert absolute("I land in 5 hours", eve) == "I land on 2026-03-29 at about 05:00"


def test_without_a_known_day_or_hour_nothing_is_guessed():
    assert absolute("I land tomorrow", None) == "I land tomorrow"
    assert absolute("I land in 5 hours", date(2026, 4, 15)) == "I land in 5 hours"
    assert days_in("tomorrow, or else 2026-05-01", None) == [date(2026, 5, 1)]


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("what did I cook last March?", "2026-03-01", "2026-03-31"),
        ("where did I live in November?", "2025-11-01", "2025-11-30"),
        ("who called two weeks ago?", "2026-03-28", "2026-04-05"),
        ("trips in 2023", "2023-01-01", "2023-12-31"),
        ("what happened on 8 May, 2023?", "2023-05-08", "2023-05-08"),
        ("the fair in August 2022", "2022-08-01", "2022-08-31"),
        ("books from the past month", "2026-03-15", "2026-04-15"),
        ("where did we go last summer?", "2025-06-01", "2025-08-31"),
        ("I saw her last Monday", "2026-04-06", "2026-04-13"),
        ("away in the week of 2026-04-20", "2026-04-20", "2026-04-26"),
    ],
)
def test_a_period_is_as_wide_as_its_wording(text, start, end):
    expected = Period(date.fromisoformat(start), date.fromisoformat(end))
    assert periods_in(text, WEDNESDAY) == [expected]


WORDS = "in a 9999 2.5 half years days ago last next Friday may 31 2023 of the ſun İn week , today"


@pytest.mark.slow
@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join), st.dates())
def test_no_text_or_day_breaks_the_reader(text, said):
    assert all(period.start <= period.end for period in periods_in(text, said))
    assert bool(absolute(text, said)) == bool(text)


def test_labelled_sentences_get_their_day_and_never_a_wrong_one(shared):
    cases = [json.loads(line) for line in (shared / "dream/dates.jsonl").read_text().splitlines()]
    right = 0
    for case in cases:
        text = absolute(case["text"], datetime.fromisoformat(f"{case['said']}T12:00Z"))
        written = {day for day in re.findall(r"\d{4}-\d\d-\d\d", text) if day not in case["text"]}
        assert written <= {case["day"]}, text
        right += bool(written)
    assert right >= 0.85 * sum(1 for case in cases if case["day"])
