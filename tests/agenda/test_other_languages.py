"""Events and tasks with no model. The clock starts on Monday 2 March 2026, at 09:00."""

import re
from datetime import date

import pytest

from dormouse.agenda import brief, events, listing, plans, reminders, tasks, timezone
from dormouse.agenda.brief_rules import BriefRule
from dormouse.errors import RefusedError
from dormouse.lang.dates import Period, TimingError, periods_in, read_schedule
from dormouse.lang.translation import speaking

pytestmark = pytest.mark.slow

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
        "judo pasa al 12",
        "fui al dentista el viernes",
        "judo pasa a la tarde",
        "judo перенесли на 2 часа",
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
    assert days(home) == "09 10:00, 10 16:30"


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


def test_a_time_zone_is_named_in_a_language_with_no_folder(open_home):
    assert "/Warsaw," in timezone.change(open_home(languages=("pl",)), "Warszawa")


@pytest.mark.parametrize(
    ("said", "title", "when"),
    [
        ("dentista el 12 de marzo de 10 a 11", "Dentista", "2026-03-12 at 10:00-11:00"),
        ("reunión mañana de 11 a 2 de la tarde", "Reunión", "2026-03-03 at 11:00-14:00"),
        ("fiesta el sábado de 10 a 2 de la madrugada", "Fiesta", "2026-03-07 at 22:00-02:00"),
        ("taller el sábado para niños de 9 a 12", "Taller para niños de 9 a 12", "2026-03-07"),
        ("встреча завтра с 7 до 9 вечера", "Встреча", "2026-03-03 at 19:00-21:00"),
        ("Zahnarzt am 12.3. von 10 bis 11 Uhr", "Zahnarzt", "2026-03-12 at 10:00-11:00"),
        ("Meeting morgen 15-17 Uhr", "Meeting", "2026-03-03 at 15:00-17:00"),
        ("Kurs heute abend von 9 bis 11", "Kurs", "2026-03-02 at 21:00-23:00"),
        ("Kurs am 12.3. bis 11 Uhr", "Kurs bis 11 Uhr", "2026-03-12"),
        ("周六晚上7点半到9点健身", "健身", "2026-03-07 at 19:30-21:00"),
        ("明天上午9点到晚上10点值班", "值班", "2026-03-03 at 09:00-22:00"),
        ("cena con María el viernes de 9 a 11", "Cena con María", "2026-03-06 at 21:00-23:00"),
        ("футбол в субботу в 11", "Футбол", "2026-03-07 at 11:00"),
        ("周五下午3点小王的婚礼", "小王的婚礼", "2026-03-06 at 15:00"),
        ("Urlaub 7.-10. August", "Urlaub", "2026-08-07 to 2026-08-10"),
        ("dentysta 12 marca o 10:00", "Dentysta", "2026-03-12 at 10:00"),
    ],
)
def test_hours_and_their_ranges_leave_the_title(home, said, title, when):
    plans.tell(home, said)
    assert [(event.title, event.when.iso) for event in events.upcoming(home)] == [(title, when)]


@pytest.mark.parametrize(
    ("said", "move", "left"),
    [
        ("vet thursday 4pm", "vet moved to monday 10am", "09 10:00"),
        ("ветеринар в четверг в 16:30", "ветеринар перенесён на понедельник в 10", "09 10:00"),
        ("cena el viernes a las 21:00", "cena movida al sábado a las 9", "07 21:00"),
        ("reunión mañana a las 15:00", "la reunión se retrasa a las 6", "03 18:00"),
        ("Tierarzt Donnerstag 16:30", "Tierarzt auf 18 Uhr verschoben", "05 18:00"),
        ("周四下午4点半看兽医", "兽医改到下午5点", "05 17:00"),
    ],
)
def test_a_move_is_read_against_the_event(home, said, move, left):
    plans.tell(home, said)
    plans.tell(home, move)
    assert days(home) == left


def test_a_series_ends_with_the_time_that_was_moved_out_of_it(home):
    for command in (JUDO["es"], "judo pasa al jueves a las 18:00", "se acabó el judo"):
        plans.tell(home, command)
    assert days(home) == ""


@pytest.mark.parametrize(
    ("said", "reminder", "move", "day"),
    [
        ("周四下午4点看兽医", "明天上午10点给牙医打电话", "兽医改到周五下午4点", 3),
        ("周四下午4点看兽医", "明天上午10点准备看兽医", "兽医改到周五下午4点", 4),
        ("cena con Eva el jueves 21:00", "mañana hablar con el banco", "cena pasa al viernes", 3),
        ("vuelo de mamá el jueves 15:00", "mañana llamar a mamá", "vuelo pasa al viernes", 3),
        ("dentista el jueves 15:00", "mañana confirmar dentista", "dentista pasa al viernes", 4),
        ("ужин с Олей в четверг", "завтра поздравить Олю", "ужин перенесли на пятницу", 3),
    ],
)
def test_a_reminder_follows_only_an_event_that_it_names_whole(home, said, reminder, move, day):
    plans.tell(home, said)
    reminders.add(home, reminder)
    plans.tell(home, move)
    assert [each.due.day for each in reminders.upcoming(home)] == [day]


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("boda de Marta el sábado que viene", "Sat 7 Mar or Sat 14 Mar"),
        ("dentysta 12 marca odwołany", "Ask in chat"),
        ("dentysta przeniesiony na 14 marca", "Ask in chat"),
        ("urlop od 7 do 10 sierpnia", "Ask in chat"),
    ],
)
def test_a_refusal_gives_its_cause(home, command, why):
    plans.tell(home, "dentysta 12 marca o 10:00")
    with pytest.raises(RefusedError, match=why):
        plans.tell(home, command)


def test_two_numbers_are_no_time_for_a_reminder(home):
    with pytest.raises(TimingError):
        reminders.add(home, "subir el termostato de 18 a 20")


@pytest.mark.parametrize("said", ["¡Hecho!", "готово", "erledigt", "做完了。"])
def test_a_typed_done_means_the_reminder_that_insists(home, clock, said):
    nagging = reminders.add(home, "in 5 minutes pills, nag me until it's done")
    clock.advance(minutes=6)
    reminders.mark_sent(home, *reminders.due(home))
    assert reminders.meant_by_done(home, said).id == nagging.id


@pytest.mark.parametrize("hour", ["a las 6 y media", "um halb sieben", "в 6:30", "早上6点半"])
def test_the_brief_is_timed_in_the_owners_words(home, hour):
    assert "06:30" in brief.tell(home, hour)


def test_a_rule_for_the_brief_is_told_in_the_owners_language():
    with speaking(lambda: "de"):
        assert "„Aufgaben“" in BriefRule("tasks", includes=False).in_words
