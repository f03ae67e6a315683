"""Facts in other languages than English, with the real multilingual models."""

import pytest

from dormouse.facts.check import Checker
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.judge import Judge
from dormouse.facts.proposal import Proposal
from dormouse.lang import cues, folders
from dormouse.lang.negation import is_negated
from dormouse.memory import Message, message_id
from dormouse.notes import facts, review
from tests.dream.conftest import live, model_settings  # noqa: F401
from tests.dream.life import finds

WRONG = [
    ("mi hermana es alérgica al kiwi", "Soy alérgica al kiwi", "somebody else"),
    ("viene mi suegra, es alergica al kiwi", "Soy alérgica al kiwi", "somebody else"),
    ("lucia es alergica al kiwi", "Soy alérgica al kiwi", "somebody else"),
    ("у моей сестры аллергия на киви", "У меня аллергия на киви", "somebody else"),
    ("у димы аллергия на киви", "У меня аллергия на киви", "somebody else"),
    ("meine Schwester ist allergisch gegen Kiwi", "Ich bin allergisch gegen Kiwi", "somebody else"),
    ("我妹妹对猕猴桃过敏", "我对猕猴桃过敏", "somebody else"),
    ("小王对猕猴桃过敏", "我对猕猴桃过敏", "somebody else"),
    ("Ich habe niemals geraucht", "Ich habe geraucht", "opposite"),
    ("Tampoco como carne", "Como carne", "opposite"),
    ("我无法吃花生", "我能吃花生", "opposite"),
    ("я никогда не курил", "Я курил", "opposite"),
    ("soy alérgica al kiwi", "I am allergic to kiwi", "language"),
]


def fault(memory, clock, said, fact, model="none"):
    message = Message(message_id(), "chat", clock(), "Owner", "owner", said)
    known = ExistingFacts(memory.notes, None, Judge(entailment=model))
    return Checker(memory, known, clock().date()).fault(Proposal(fact, said, message))


def test_every_language_has_the_same_cues():
    keys = [{*one.data} - {"capitalises_nouns"} for one in cues.every()]
    assert len(keys) == len(folders.codes()) - 1
    assert all(these == keys[0] for these in keys)


@pytest.mark.parametrize("text", ["no como nunca carne", "я никогда не курил", "我无法吃花生"])
def test_two_negations_do_not_cancel_outside_english(text):
    assert is_negated(text)


@pytest.mark.parametrize("model", ["none", pytest.param(None, marks=pytest.mark.soak)])
@pytest.mark.parametrize(("said", "fact", "reason"), WRONG)
def test_another_person_or_polarity_is_refused(memory, clock, said, fact, reason, model):
    refusal = fault(memory, clock, said, fact, model)
    assert refusal.ground == "meaning"
    assert reason in refusal.reason


@pytest.mark.parametrize("said", ["Ich spiele gern Schach", "Je joue aux échecs le mardi"])
def test_what_cannot_be_checked_waits_for_review(memory, clock, said):
    assert fault(memory, clock, said, said).ground == "doubt"


@pytest.mark.slow
def test_a_dream_files_retires_and_holds_back(live, model_settings, provider):  # noqa: F811
    owner = live(**model_settings, entailment_model=None)
    for text in ("Vivo en Madrid", "Ich nehme Lithium"):
        facts.remember(owner.home, text)
    proposed = {
        "nos hemos mudado a gijón": {"text": "Vivo en Gijón", "replaces": ["Madrid"]},
        "nehme jetzt zink": {"text": "Ich nehme Zink", "replaces": ["Lithium"]},
        "antes vivía en lugo": {"text": "Vivo en Lugo"},
        "ma soeur est allergique au kiwi": {"text": "Je suis allergique au kiwi"},
    }
    owner.say(*proposed)
    provider.default = finds(*(fact | {"quote": said} for said, fact in proposed.items()))
    owner.dream()
    assert owner.texts() == ["Ich nehme Lithium", "Ich nehme Zink", "Vivo en Gijón"]
    assert owner.texts("superseded") == ["Vivo en Madrid"]
    assert owner.texts("pending") == ["Je suis allergique au kiwi", "Vivo en Lugo"]


@pytest.mark.slow
def test_with_no_model_health_reaches_every_prompt_in_the_owners_words(live):  # noqa: F811
    owner = live(dream_model="none", languages=("es",))
    kept = [
        "Tomo sintrom",
        "Мне нельзя аспирин",
        "Hab ne üble katzenallergie",
        "我在吃华法林",
    ]
    owner.say(*kept, "tengo hambre", "si tuviera asma no correría", "我对青霉素过敏吗")
    owner.say("у меня аллергия на понедельники))", "на кошек жуткая аллергия")
    owner.dream()
    facts.remember(owner.home, "Llevo marcapasos")
    assert owner.texts() == sorted([*kept, "Llevo marcapasos"])
    assert [item.text for item in review.pending(owner.home)] == ["На кошек жуткая аллергия"]
    always = owner.home.recall.always(4000, owner.home.now(), wait=True)
    assert sorted(fact.text for fact in always.facts) == owner.texts()
