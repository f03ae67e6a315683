"""Tasks, threads and the brief's rules. The clock starts on Monday 2 March 2026, at 09:00."""

import pytest

from dormouse.agenda import brief, open_items, plans, tasks
from dormouse.errors import RefusedError

pytestmark = pytest.mark.slow

THREADS = (
    "- 2025-11-01: Quillon Ltd owes me 900, due 2025-12-01 · open ^f000000000001\n"
    "- 2026-02-20: Waiting for the roof quote · open ^f000000000002\n"
    "- 2026-02-25: Sent the invoice to Pell on 2026-02-24 · open ^f000000000003\n"
)


@pytest.mark.parametrize(
    ("said", "text", "due"),
    [
        ("book the ferry by Friday for 9 July", "book the ferry by Friday for 2026-07-09", "03-06"),
        ("for 9 July book the ferry by tomorrow", "for 2026-07-09 book the ferry", "03-03"),
        ("tomorrow buy tickets for 9 July", "on 2026-03-03 buy tickets for 2026-07-09", "03-03"),
        ("type up the notes of yesterday", "type up the notes of 2026-03-01", None),
        ("ask about tomorrow", "ask about 2026-03-03", None),
        ("pay the fine due yesterday", "pay the fine", "03-01"),
        ("renew the permit before the 20th", "renew the permit", "03-20"),
        ("stretch before the 3rd lap", "stretch before the 3rd lap", None),
        ("bake a cake for saturday", "bake a cake for 2026-03-07", "03-07"),
    ],
)
def test_a_task_is_due_on_its_deadline_and_not_on_a_day_that_it_is_about(home, said, text, due):
    tasks.add(home, said)
    [task] = tasks.open_tasks(home)
    assert (task.text, task.due and f"{task.due:%m-%d}") == (text, due)


def test_a_new_task_is_confirmed_with_its_days_as_people_say_them(dormouse):
    said = dormouse("todo", "print tickets for saturday by fri", "--now=2026-03-02T09:00")
    assert "Added “print tickets for Sat 7 Mar”, due Fri 6 Mar" in said.out


@pytest.mark.parametrize(
    ("said", "text", "day"),
    [
        ("renew both passports", "renew both passports", 20),
        ("renew it by 25 march", "renew it", 25),
    ],
)
def test_a_corrected_task_stays_on_its_list(home, dormouse, talk, provider, said, text, day):
    def listed():
        return [(task.text, task.list, task.due.day) for task in tasks.open_tasks(home)]

    id = tasks.add(home, "renew the pasport by 20 march", to="Trip").facts[0].id
    provider.call("correct", old=id, fact=said, quote=said)
    (change,) = talk(f"that task is wrong, change it to: {said}").changes
    assert listed() == [(text, "Trip", day)]
    home.memory.undo([change.id])
    assert f"03-{day}" in dormouse("correct", id, said, "--now", home.now().isoformat()).out
    assert listed() == [(text, "Trip", day)]


def test_a_lists_name_shows_it_and_adds_nothing(dormouse):
    dormouse("todo", "oats", "--list=Shopping")
    dormouse("todo", "shopping: figs")
    dormouse("todo", "shopping for a coat")
    for name in ("Shopping", "my shopping list"):
        assert [task["text"] for task in dormouse("todo", name, "--json").json] == ["oats", "figs"]
    assert len(dormouse("todo", "--json").json) == 3


def test_an_overdue_thread_leads_the_list_and_is_in_the_brief_until_it_is_closed(home, write):
    write("waiting.md", THREADS)
    assert [thread.overdue for thread in open_items.threads(home)] == [True, False, False]
    assert brief.compose(home).sections["Still open"][0].endswith("(overdue since Mon 1 Dec)")
    [closed] = open_items.close(home, "quillon paid!")
    assert brief.compose(home).sections == {}
    home.memory.undo([closed.id])
    assert len(open_items.threads(home)) == 3


def test_a_line_is_in_the_brief_on_its_days_until_it_is_taken_back(home, clock):
    brief.tell(home, "put the bins in my brief on thursdays")
    assert brief.compose(home).lines() == []
    clock.advance(days=3)
    assert brief.compose(home).lines() == ["You asked for", "• The bins"]
    [change] = brief.tell(home, "take the bins out of my brief")
    assert brief.compose(home).lines() == []
    home.memory.undo([change.id])
    assert brief.compose(home).lines()


@pytest.mark.parametrize(
    ("said", "gone", "back"),
    [
        ("leave out tasks", "post the form", "put tasks back"),
        ("no to-dos in the brief on mondays pls", "post the form", "include my tasks again"),
        ("dont mention judo in my brief", "Judo", "show judo"),
    ],
)
def test_a_part_or_a_line_is_left_out_and_brought_back(home, said, gone, back):
    tasks.add(home, "post the form by today")
    plans.tell(home, "judo every monday 5pm")
    whole = brief.compose(home).lines()
    brief.tell(home, said)
    left = brief.compose(home).lines()
    assert left
    assert gone in str(whole)
    assert gone not in str(left)
    brief.tell(home, back)
    assert brief.compose(home).lines() == whole


def test_a_list_that_is_asked_for_is_shown(home):
    tasks.add(home, "oats", to="Shopping")
    brief.tell(home, "add my shopping list to the brief every morning")
    assert brief.compose(home).sections == {"You asked for": ["oats (Shopping)"]}


@pytest.mark.parametrize("said", ["make my brief funnier", "leave out the tides", "show birthdays"])
def test_a_wish_that_would_have_no_effect_is_refused(home, said):
    with pytest.raises(RefusedError):
        brief.tell(home, said)


def test_a_standing_rule_about_the_brief_is_followed_or_named(dormouse, write):
    write(
        "procedural/rules.md",
        "- Always mention the hens in my brief\n- Make my brief rhyme\n- Keep answers brief\n",
    )
    shown = dormouse("brief")
    assert "• The hens" in shown.out
    assert "cannot follow “Make my brief rhyme”" in shown.err
