"""Events and tasks with no model. The clock starts on Monday 2 March 2026, at 09:00."""

import re
from datetime import date

import pytest

from dormouse.agenda import listing, plans, tasks, timezone
from dormouse.errors import RefusedError
from dormouse.lang.dates import Period, periods_in, read_schedule
from dormouse.lang.translation import speaking

JUDO = {
    "es": "judo los martes a las 17:00",
    "ru": "дзюдо по вторникам в 17:00",
    "de": "Judo jeden Dienstag um 17 Uhr",
    "zh": "每周二下午5点柔道",
}
WEEKLY, SKIPPED, MOVED = "03 17:00, 10 17:00", "10 17:00", "05 18:00, 10 17:00"


def days(home):
    return ", ".join(f"{item.day:%d} {item.time:%H:%M}" for item in listing.ahead(home, 14))


@pytest.mark.parametrize(
    ("language", "command", "left"),
    [
        ("es", "no hay judo esta semana", SKIPPED),
        ("es", "no hay judo", SKIPPED),
        ("es", "judo pasa al jueves a las 18:00", MOVED),
        ("es", "ya no hay judo", ""),
        ("ru", "завтра дзюдо не будет", SKIPPED),
        ("ru", "дзюдо перенесли на четверг в 18:00", MOVED),
        ("ru", "дзюдо больше не будет", ""),
        ("de", "Judo fällt nächste Woche aus", "03 17:00"),
        ("de", "Judo ist auf Donnerstag 18 Uhr verschoben", MOVED),
        ("de", "kein Judo mehr", ""),
        ("zh", "这周柔道取消了", SKIPPED),
        ("zh", "把柔道改到周四下午6点", MOVED),
        ("zh", "以后不去柔道了", ""),
    ],
)
def test_a_series_is_added_skipped_moved_and_ended(home, language, command, left):
    plans.tell(home, JUDO[language])
    assert days(home) == WEEKLY
    plans.tell(home, command)
    assert days(home) == left


@pytest.mark.parametrize(
    "command",
    [
        JUDO["es"],
        "el torneo de judo se movió al jueves a las 18:00",
        "Yoga fällt morgen um 18 Uhr aus",
        "no se cancela el judo",
        "no hay judo hasta el viernes",
        "no hay judo en navidad",
        "no hay judo mañana ni el martes 10 de marzo",
        "judo pasa del martes 10 al jueves",
        "no tengo yoga los lunes a las 19:00",
        "cours tous les mardis 18:00",
    ],
)
def test_a_command_that_is_half_understood_changes_nothing(home, command):
    plans.tell(home, JUDO["es"])
    with pytest.raises(RefusedError):
        plans.tell(home, command)
    assert days(home) == WEEKLY


@pytest.mark.parametrize("said", ["Zahnarzt am 10.3. um 19:30", "Zahnarzt am 10. März um 19:30"])
def test_the_full_stop_in_a_day_ends_no_sentence(home, said):
    plans.tell(home, said)
    assert days(home) == "10 19:30"
    plans.tell(home, "Zahnarzt abgesagt")
    assert days(home) == ""


@pytest.mark.parametrize(
    ("said", "text", "day"),
    [
        ("comprar sellos para el viernes", "comprar sellos", 6),
        ("pagar la luz antes del 20 de marzo", "pagar la luz", 20),
        ("сдать отчёт до пятницы", "сдать отчёт", 6),
        ("купить подарок к субботе", "купить подарок", 7),
        ("Steuer bis Freitag abgeben", "Steuer abgeben", 6),
        ("bis Freitag Rechnung bezahlen", "Rechnung bezahlen", 6),
        ("Miete bis zum 20. März bezahlen", "Miete bezahlen", 20),
        ("Müll morgen rausbringen", "Müll rausbringen", 3),
        ("周五前交报告", "交报告", 6),
        ("准备明天的会", "准备明天 (2026-03-03)的会", 3),
    ],
)
def test_a_due_day_leaves_the_tasks_text(home, said, text, day):
    tasks.add(home, said)
    [task] = tasks.open_tasks(home)
    assert (task.text, task.due) == (text, date(2026, 3, day))


@pytest.mark.parametrize("language", ["es", "de", "zh"])
@pytest.mark.parametrize(
    "when", ["monthly on the 1st", "last day of every month", "tuesdays and thursdays 18:00"]
)
def test_a_repeat_can_be_typed_as_the_bot_words_it(clock, language, when):
    schedule = read_schedule(when, clock())
    with speaking(lambda: language):
        assert read_schedule(schedule.wording(clock().tzinfo), clock()) == schedule


def test_a_question_with_english_looking_words_has_its_day(clock):
    assert periods_in("was war letzten Freitag", clock()) == [Period.day(date(2026, 2, 27))]


@pytest.mark.parametrize("language", JUDO)
def test_the_examples_in_the_refusal_all_work(home, language):
    with speaking(lambda: language), pytest.raises(RefusedError) as refusal:
        plans.tell(home, "hm")
    for example in re.findall("[«„“](.+?)[»“”]", str(refusal.value)):
        plans.tell(home, example)
    assert days(home) == "02 10:00, 10 16:30"


def test_a_command_needs_no_word_that_marks_a_plan(home):
    plans.tell(home, "周五下午3点看兽医")
    with pytest.raises(RefusedError):
        plans.tell(home, "周五下午3点看兽医")
    assert days(home) == "06 15:00"


@pytest.mark.parametrize(
    ("place", "zone"),
    [("москва", "Moscow"), ("北京", "Shanghai"), ("中国", "Shanghai"), ("España", "Madrid")],
)
def test_a_time_zone_is_named_in_the_owners_language(home, place, zone):
    assert f"/{zone}," in timezone.change(home, place)
