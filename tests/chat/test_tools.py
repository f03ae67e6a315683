import re
from datetime import date

import pytest

from dormouse.agenda import listing, tasks
from dormouse.chat import approvals
from dormouse.notes import facts, lately
from dormouse.notes.messages import hear


def statuses(home):
    return {fact.text: fact.status for fact in facts.listed(home)}


@pytest.mark.slow
def test_what_a_reply_acted_on_is_not_listed_as_unfiled(talk, provider):
    for item, said in (("milk", "got the milk"), ("eggs", "got the eggs. my sister keeps bees")):
        tasks.add(talk.home, item)
        provider.call("tick_task", task=item)
        given = talk(said)
    assert [remark.text for remark in lately.remarks(talk.home)] == ["my sister keeps bees"]
    approvals.undo(talk.home, [given.undo])
    assert "got the eggs." in [remark.text for remark in lately.remarks(talk.home)]


@pytest.mark.slow
def test_a_correction_supersedes_at_once_and_can_be_undone(talk, provider):
    facts.remember(talk.home, "Anouk lives in Ghent", "Anouk")
    provider.say("She lives in Ghent.")
    talk("where does Anouk live?")
    provider.call(
        "correct", old="Anouk lives in Ghent", fact="Anouk moved to York", quote="she moved to York"
    )
    (change,) = talk("No, she moved to York").changes
    assert statuses(talk.home) == {
        "Anouk moved to York": "current",
        "Anouk lives in Ghent": "superseded",
    }
    talk.home.memory.undo([change.id])
    assert statuses(talk.home) == {"Anouk lives in Ghent": "current"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("saved", "said", "now"),
    [
        ("The vet bill was 91.50", "vet was 19.50 not 91.50", "The vet bill was 19.50"),
        ("I swim 40 lengths", "its 25 instead of 40", "I swim 25 lengths"),
        (
            "Ravi cleans on Tuesdays and Fridays",
            "ravi doesnt do fridays now, just tues",
            "Ravi cleans on Tuesdays",
        ),
    ],
)
def test_the_models_reading_of_a_correction_stands(talk, provider, saved, said, now):
    facts.remember(talk.home, saved)
    provider.call("correct", old=saved, fact=now)
    (line,) = talk(said).receipt
    assert line.startswith(f"Replaced “{saved}” with “{now}”")
    assert statuses(talk.home) == {now: "current", saved: "superseded"}


def test_a_fact_may_name_somebody_new_or_hold_a_phone_number(talk, provider):
    provider.call("remember", fact="Paid Ignacy a 1,200 deposit", about="Loft")
    provider.call("remember", fact="Ignacy's number is 07700 900123", about="Ignacy")
    talk("paid ignacy 1200 deposit for the loft, hes on 07700 900123")
    assert list(statuses(talk.home).values()) == ["current", "current"]


@pytest.mark.slow
def test_yes_to_the_assistants_own_plan_is_done_with_one_receipt_and_one_undo(talk, provider):
    provider.say("Shall I put the MOT on Thursday at 10, and remind you the evening before?")
    talk("car needs its mot this week")
    provider.call("save_event", what="MOT", when="2026-03-05 10:00")
    provider.call("set_reminder", when="2026-03-04 19:00", text="MOT tomorrow")
    provider.call("add_task", text="Find the logbook", due="2026-03-04")
    answer = talk("yes do that")
    assert answer.receipt == (
        "Added the event “MOT”, Thu 5 Mar, 10:00",
        "Set the reminder “MOT tomorrow”, Wed 4 Mar, 19:00",
        "Added the task “Find the logbook”, due Wed 4 Mar",
    )
    assert len(approvals.undo(talk.home, [answer.undo]).lines) == 3
    assert listing.ahead(talk.home) == []
    assert approvals.undo(talk.home, [answer.undo]).lines == ["That was undone already."]


@pytest.mark.slow
@pytest.mark.parametrize(
    "when", [{"when": "2026-02-30"}, {"when": "2026-03-01"}, {"when": "2026-03-02 06:00"}]
)
def test_a_time_that_cannot_be_is_refused(talk, provider, when):
    provider.call("save_event", what="Haircut", **when)
    answer = talk("book that haircut")
    assert not (answer.changes or answer.card)
    assert re.search("has passed|no such time", provider.requests[-1].last)


@pytest.mark.slow
def test_a_saved_recipe_is_edited_and_renamed_and_each_edit_is_undone(talk, provider):
    provider.say("Dal\n\n- 200 g lentils\n- 1 onion\n\n1. Fry.\n2. Simmer.")
    talk("dal recipe pls")
    provider.call("save_reply", title="Dal")
    (saved,) = talk("keep that").changes
    before = talk.home.memory.tree.read(saved.path)
    provider.call("add_to_note", note="dal", line="2 cloves <garlic>", after="1 onion")
    provider.call("add_to_note", note="dal", line="Add lemon.")
    provider.call("change_line", note="dal", old="200 g", new="300 g")
    provider.call("rename_note", note="dal", name="Sunday dal")
    answer = talk("add garlic, lemon at the end, 300g lentils and call it sunday dal")

    (note,) = talk.home.memory.notes.all()
    assert (note.name, note.path) == ("Sunday dal", "semantic/note/sunday-dal.md")
    assert "> - 300 g lentils\n> - 1 onion\n> - 2 cloves \\<garlic>\n" in note.text
    assert "> 2. Simmer.\n> 3. Add lemon.\n" in note.text
    approvals.undo(talk.home, [answer.undo])
    assert [note.text for note in talk.home.memory.notes.all()] == [before]


@pytest.mark.slow
def test_a_line_of_a_hand_written_list_is_added_changed_and_removed(talk, provider, write):
    file = write("packing.md", "# Packing\r\n\r\n- [ ] tent\r\n- [ ] red mug\r\n- [ ] pegs\r\n")
    provider.call("add_to_note", note="packing", line="torch")
    provider.call("change_line", note="packing", old="red", new="blue")
    provider.call("change_line", note="packing", old="pegs")
    talk("packing list: add torch, blue mug not red, no pegs")
    assert [task.text for task in tasks.open_tasks(talk.home)] == ["tent", "blue mug", "torch"]
    assert file.read_bytes().startswith(b"# Packing\r\n\r\n- [ ] tent\r\n")


@pytest.mark.slow
def test_saving_a_reply_cites_both_messages_and_files_no_bullet_of_it(talk, provider):
    provider.say("- Day one: Porto\n- Day two: Braga")
    plan = talk("plan me two days in Portugal").message
    provider.call("save_reply", title="Portugal plan")
    (change,) = talk("save that plan").changes
    (fact,) = talk.home.memory.notes.facts()
    assert plan.id == fact.sources[1].id
    assert talk.home.memory.source(fact).text == "save that plan"
    assert "> - Day two: Braga" in talk.home.memory.tree.read(fact.path)
    talk.home.memory.undo([change.id])
    assert talk.home.memory.notes.all() == []


@pytest.mark.slow
def test_a_standing_instruction_is_a_rule_at_once(talk, provider):
    talk("Always answer in German.")
    talk("I always lose my keys")
    talk("do you always answer in German?")
    (rule,) = facts.rules(talk.home)
    assert rule.text in provider.requests[-1].system
    facts.remove_rule(talk.home, rule.id)
    assert not facts.remove_rule(talk.home, rule.id)
    assert facts.rules(talk.home) == []


@pytest.mark.slow
def test_tasks_are_added_listed_and_ticked_in_conversation(talk, provider):
    provider.call("add_task", text="Renew the lease", due="2026-03-20")
    provider.call("add_task", text="Oat milk", list_name="Shopping")
    provider.call("whats_open")
    talk("I must renew the lease by the 20th, and we need oat milk")
    assert "• Renew the lease (due 2026-03-20)\n• Oat milk (Shopping)" in provider.requests[-1].last
    provider.call("tick_task", task="oat milk")
    talk("got the milk")
    assert [(t.text, t.due) for t in tasks.open_tasks(talk.home)] == [
        ("Renew the lease", date(2026, 3, 20))
    ]


@pytest.mark.slow
def test_the_model_can_search_then_read_in_full(talk, provider, clock):
    long = hear(talk.home, "The boiler story. " + "It went on and on. " * 40 + "Cost: 310.")
    clock.advance(days=1)
    provider.call("search_memory", query="boiler")
    provider.call("read_memory", id=long.id)
    talk("hello")
    talk.home.recall.sync()
    previews, whole = (request.last for request in provider.requests[-2:])
    assert long.id in previews
    assert long.text not in previews
    assert long.text in whole


@pytest.mark.slow
def test_the_model_is_told_when_the_journal_was_cut(talk, provider):
    for number in range(30):
        hear(talk.home, f"entry {number} " + "about the week " * 20)
    days = {"first_day": "2026-03-01", "last_day": "2026-03-02"}
    provider.call("read_journal", **days)
    provider.call("read_journal", **days, page=2)
    talk("recap my week")
    first, second = (request.last for request in provider.requests[-2:])
    assert "page 1 of 2" in first
    assert "entry 29" in second


def test_a_change_is_reported_even_if_the_provider_then_fails(talk, provider):
    provider.call("add_task", text="Post the form")
    provider.fail(401)
    answer = talk("add: post the form")
    assert answer.changes
    assert "could not finish" in answer.message.text


def test_a_line_goes_where_it_is_asked_for_in_a_recipe_typed_by_hand(talk, provider, write):
    file = write("stew.md", "# Stew\n\n- 2 carrots\n- stock\n\nSimmer.\n")
    provider.call("add_to_note", note="stew", line="thyme", after="carrots")
    talk("stew needs thyme")
    assert file.read_text() == "# Stew\n\n- 2 carrots\n- thyme\n- stock\n\nSimmer.\n"
