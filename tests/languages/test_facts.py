"""Facts in other languages than English, with the real multilingual models."""

import pytest

from dormouse.facts.check import Checker
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.subjects import KnownNames
from dormouse.facts.judge import Judge
from dormouse.facts.multilingual import support_for
from dormouse.facts.proposal import Proposal
from dormouse.lang import cues, dates, folders
from dormouse.lang.negation import is_negated
from dormouse.memory import Message, layout, message_id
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


def signals(clock, said, fact, name=""):
    message = Message(message_id(), "chat", clock(), "Owner", "owner", said)
    proposal = Proposal(fact, said, message, about=layout.person(name) if name else None)
    return support_for(proposal, KnownNames(), Judge()).signals()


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


@pytest.mark.parametrize(
    ("said", "fact", "name", "signal"),
    [
        ("ana dice que soy celiaca", "Creo que soy celíaca", "", "supposed"),
        ("me encantan los lunes. no", "Me encantan los lunes", "", "joke"),
        ("soy el jefe de ana", "Ana es mi jefa", "Ana", "other roles"),
        ("я начальник оли", "Оля моя начальница", "Оля", "other roles"),
        ("ich bin annas chef", "Anna ist meine Chefin", "Anna", "other roles"),
        ("我是小王的领导", "小王是我的领导", "小王", "other roles"),
        ("我12月20号不去北京了", "我2026-12-20去北京", "", "other polarity"),
    ],
)
def test_hearsay_a_joke_and_turned_roles_are_noticed(clock, said, fact, name, signal):
    assert signals(clock, said, fact, name)[signal]
    assert not signals(clock, fact, fact, name)[signal]


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("我准备12月20号去北京出差", "我2026-12-20去北京出差"),
        ("跟老板说好了12月20号请假", "我2026-12-20请假"),
        ("冬至回老家", "我2026-12-22回老家"),
        ("tengo que ir al médico el 20 de diciembre", "Voy al médico el 2026-12-20"),
    ],
)
def test_a_dated_plan_in_doubt_waits(memory, clock, said, fact):
    assert dates.occasion(fact, clock().date())
    assert fault(memory, clock, said, fact).ground == "doubt"


@pytest.mark.slow
def test_with_no_model_health_and_plans_in_passing_are_not_lost(live):  # noqa: F811
    owner = live(dream_model="none", languages=("es",))
    kept = {
        "у меня аллергия на пенициллин, если что": "У меня аллергия на пенициллин",
        "por si acaso soy alergica al latex": "Soy alergica al latex",
        "montags nehme ich methotrexat": "Montags nehme ich methotrexat",
        "每天早上吃二甲双胍": "每天早上吃二甲双胍",
        "15 апреля лечу в казань": "15 апреля (2026-04-15) лечу в казань",
    }
    left = [
        "hasta mañana",
        "15 мая не лечу в пермь",
        "forse il 15 aprile parto per roma con la famiglia",
        "recuérdame el 3 de abril ir al dentista",
        "если у меня астма то что",
    ]
    for said in (*kept, *left, "врач сказал что у меня диабет"):
        owner.clock.advance(hours=2)
        owner.say(said)
    owner.say("我妈来了", "对花生过敏")
    owner.dream()
    assert owner.texts() == sorted(kept.values())
    assert owner.texts("pending") == ["Врач сказал что у меня диабет", "对花生过敏"]


@pytest.mark.soak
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
