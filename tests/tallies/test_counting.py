"""From a message to a record and back to an answer, in chat and in a dream."""

import json
from datetime import timedelta

import pytest

from dormouse.chat import approvals, turn
from dormouse.forget import forget
from dormouse.models import classifier
from dormouse.notes import dreams, why
from dormouse.notes.messages import hear

pytestmark = pytest.mark.slow


@pytest.fixture
def tell(talk, provider):
    def told(*texts, **details):
        for text in texts:
            provider.say("Ok.")
            answer = talk(text, **details)
        return answer

    return told


def rows(home, words=""):
    found = home.recall.tallies.select(words).rows()
    return [(row.day.day, row.thing.what, row.amount, row.thing.unit) for row in found]


def test_the_shipped_weights_are_those_of_the_examples(home, monkeypatch, tmp_path):
    monkeypatch.setattr(classifier, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(classifier.Classifier, "fit", lambda *_: pytest.fail("refit them"))
    assert home.recall.tallies.read("bagel £2")
    assert home.recall.tallies._topics(home.recall.tallies._embedder(None))


def test_only_what_happened_is_counted(tell, talk):
    assert tell("sandwich £4.20").receipt == ("Counted sandwich £4.20",)
    tell("might get a £90 tent", "nadia spent £30 on gin", "glazier quoted £210", "is 6k far?")
    tell("gym friday")
    tell("paid £25 for lunch", origin="forwarded", speaker="Shop")
    tell("ran 7k yesterday", "parking 3.50", "nasty headache today", "70.4kg")
    assert rows(talk.home) == [
        (1, "run", 7, "km"),
        (2, "sandwich", 4.2, "GBP"),
        (2, "parking", 3.5, "GBP"),
        (2, "headache", None, ""),
        (2, "weight", 70.4, "kg"),
    ]


def test_a_correction_replaces_and_a_refund_subtracts(tell, talk):
    fixed = tell("boots £84", "taxi £12", "oops the boots were £48 not £84")
    assert fixed.receipt == ("Corrected boots £84 to boots £48",)
    tell("got £10 back for the boots")
    assert [row[2] for row in rows(talk.home, "boots")] == [48, -10]
    approvals.undo(talk.home, [fixed.undo])
    assert sorted(row[2] for row in rows(talk.home, "boots")) == [-10, 84]


def test_an_edited_message_is_counted_anew(tell, talk):
    message = talk.home.memory.journal.get(tell("cinema £19").message.reply_to)
    turn.revise(talk.home, message, "cinema £9")
    dreams.dream(talk.home, force=True)
    assert rows(talk.home) == [(2, "cinema", 9, "GBP")]


def test_a_dream_adds_only_what_chat_never_counted(tell, talk):
    home = talk.home
    approvals.undo(home, [tell("coffee £3", "pizza £11").undo])
    hear(home, "I just spent £20 on dinner")
    dreams.dream(home, force=True)
    assert [row[1] for row in rows(home)] == ["coffee", "dinner"]
    assert home.memory.notes.facts() == []


def test_messages_dreamt_before_there_were_records_are_counted(home):
    home.memory.apply([], "dream", home.now(), dreamt=[hear(home, "haircut £14")])
    home.configure(dream_model="none")
    dreams.dream(home, force=True)
    assert rows(home) == [(2, "haircut", 14, "GBP")]


def test_a_model_s_record_must_have_its_number_in_its_quote(open_home, provider):
    home = open_home(model="compatible:fake", model_url=provider.url)
    hear(home, "wydałem dzisiaj 300 na taksówkę")
    found = {"what": "taksówka", "message": "m1", "quote": "300 na taksówkę", "unit": "PLN"}
    wrong = [{**found, "amount": 3000}, {**found, "amount": 300, "quote": "300 na metro"}]
    provider.answer({"records": [*wrong, *[{**found, "amount": 300}] * 2]})
    dreams.dream(home, force=True)
    assert [row[1:] for row in rows(home)] == [("taksówka", 300, "PLN")]


def test_the_tool_and_the_fitted_models_count_a_message_once(talk, provider):
    provider.call("record", what="running", quote="ran 5k", amount=5, unit="km")
    provider.say("Ok.")
    talk("ran 5k")
    assert rows(talk.home) == [(2, "running", 5, "km")]


def test_the_block_holds_the_total_and_why_its_records(tell, talk, provider, clock):
    tell("lunch £8", "aldi £30.50", "diesel £50", "latte 3")
    clock.now += timedelta(1)
    tell("hw much have i spent on food this month")
    assert "Total £41.50" in provider.requests[-1].last
    assert "lunch £8" in [item.words for item in why.explain(talk.home).recalled]
    assert [row[1] for row in rows(talk.home, "cofee")] == ["latte"]
    assert rows(talk.home, "dinner") == []
    recall = talk.home.recall.recall
    assert "Total £80.50" in recall("how much on groceries and fuel?", clock(), wait=True).block
    assert "Counted" not in recall("how much did i spend on yachts", clock(), wait=True).block
    assert len(recall("how much on food?", clock(), budget=150, wait=True).block) <= 150


def test_only_the_receipt_that_crosses_a_target_says_so(tell):
    assert "at most" in tell("keep coffee under 7 a month").receipt[0]
    receipts = [tell(text).receipt[1:] for text in ("coffee £4", "latte £3.50", "coffee £2")]
    assert receipts == [(), ("Coffee: £7.50, over your limit of £7 a month.",), ()]


def test_forget_erases_a_record_and_an_export_keeps_the_rest(
    tell, talk, traces_of, dormouse, tmp_path
):
    tell("kombucha £4", "bus £2")
    forget.forget(talk.home, "kombucha")
    assert traces_of("kombucha") == []
    other = ("--home", tmp_path / "other")
    dormouse(*other, "import", talk.home.export(tmp_path).path)
    assert json.loads(dormouse(*other, "tally", "--json").out)["totals"] == [
        {"unit": "GBP", "total": 2}
    ]


def test_a_search_counts_and_lists_every_match_newest_first(talk, provider, clock):
    for _ in range(14):
        hear(talk.home, "the heron was back")
        clock.now += timedelta(1)
    talk.home.recall.sync()
    provider.call("search_memory", query="heron", first_day="2026-03-03")
    provider.say("Ok.")
    talk("list them")
    *lines, ending = provider.requests[-1].last.splitlines()
    assert [line.split()[1] for line in lines] == [f"2026-03-{n:02}" for n in range(15, 2, -1)]
    assert ending.startswith("13 messages")


@pytest.mark.parametrize(
    ("messages", "amounts"),
    [
        (["no toothache for 6 days", "3 weeks without a migraine!", "hah, nice one 12"], []),
        (["brunch £11", "taxi £20", "brunch was 13 actually"], [20, 13]),
        (["wellies £30", "bus £2", "wellies refunded", "wellies got refunded"], [30, 2, -30]),
        (["scarf £30", "scarf not refunded yet", "scarf refund pending", "toaster refunded"], [30]),
        (["rug £30", "was the rug refunded", "rug refunded?"], [30]),
        (["rug £30", "rug refunded", "got £25 back for the rug"], [30, -25]),
        (["dentist fri 9.30", "haircut thurs 2.15", "physio tues 11", "vet friday, 4.15"], []),
        (["gym mon and thu 6pm", "dentist mon 9.30", "massage on friday 12"], []),
        (["petrol 40 on sat", "lunch on friday was 9.30", "coffee today 3.20"], [9.3, 40, 3.2]),
        (["cider 4.50 x2", "three lattes at 3.10 each", "stamps 4 x £1.50"], [9, 9.3, 6]),
        (["5 of us had dinner, £20 each", "2 coffees £7", "3 x tea at £2"], [20, 7, 6]),
        (["8k run!! 47 mins"], [8]),
    ],
)
def test_what_messages_add_up_to(tell, talk, messages, amounts):
    tell(*messages)
    assert [row[2] for row in rows(talk.home)] == amounts


def test_what_was_saved_as_an_event_is_never_counted(talk, provider):
    for text in ("dentist 9.30", "coffee 3.20, and put the dentist in for tomorrow"):
        provider.call("save_event", what="Dentist", when="2026-03-03 09:30")
        provider.say("Ok.")
        talk(text)
    talk.home.configure(dream_model="none")
    dreams.dream(talk.home, force=True)
    assert [row[1] for row in rows(talk.home)] == ["coffee"]


def test_the_tool_multiplies_by_a_quantity_that_is_quoted(talk, provider):
    said = {"what": "buns", "quote": "buns 1.50, took 4", "amount": 1.5, "unit": "GBP"}
    provider.call("record", **said, quantity=40)
    provider.call("record", **said, quantity=4)
    provider.say("Ok.")
    talk("buns 1.50, took 4")
    assert rows(talk.home) == [(2, "buns", 6, "GBP")]


def test_questions_and_requests_get_the_total_of_what_they_mean(tell, talk, clock):
    tell("running socks £12", "did 4km round the pond, easy jog", "ran 6k", "asda £20")
    tell("filled up the car £50", "2 pints at the ship, £9", "filled prescription £10")
    expected = {
        "tell me what i spent this month": "Total £101,",
        "how many times did i run since 12 feb": "2 records.\nThey are jog, run.\nTotal 10 km",
        "how much have i spent on running": "1 record.\nTotal £12.",
        "how much at asda": "Total £20.",
        "how much on socks": "Total £12.",
        "how much on petrol": "Total £50.",
        "how much did i spend on beer": "Total £9.",
    }
    for question, total in expected.items():
        assert total in talk.home.recall.recall(question, clock(), wait=True).block, question


def test_recall_does_not_say_that_records_are_in_every_prompt(tell, dormouse):
    tell("coffee £3", "coffee £4")
    printed = dormouse("recall", "how much on coffee").out
    assert "Total £7" in printed and "every prompt" not in printed
