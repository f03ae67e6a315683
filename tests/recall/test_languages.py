"""Noticing the owner's languages, and recall in them."""

import json
import tomllib
from pathlib import Path
from statistics import mean

import pytest

from dormouse import settings as configuration
from dormouse.errors import SettingsError
from dormouse.lang.language import asked_terms, language_of
from dormouse.lang.translation import speaking
from dormouse.models import hub
from dormouse.notes.messages import hear
from dormouse.recall.query.question import Cue, cues_in
from dormouse.settings import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER

pytestmark = pytest.mark.slow

FOLDER = Path(__file__).parent / "cases"
CASES = tomllib.loads((FOLDER / "languages.toml").read_text("utf-8"))
ENGLISH = ["where did i put the key", "the boiler is leaking again", "im off to the dentist"]
SPANISH = ["no me gusta el cilantro", "mañana tengo cita con el médico", "donde deje las llaves"]


def tell(home, *texts, **details):
    for text in texts:
        hear(home, text, **details)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("im allergic to fish", "en"),
        ("i dont drink", "en"),
        ("lunch with Марина on friday", ""),
        ("no me gusta el cilantro", "es"),
        ("wo ist mein hut", "de"),
        ("че там завтра", "ru"),
        ("моя сестра живе у львові", "uk"),
        ("上个月去了哪", "zh"),
        ("我有哮喘", "zh"),
        ("明日歯医者に行く", "ja"),
        ("je n'aime pas la coriandre", "fr"),
        ("12:30 👍 https://example.org/der/die/das", ""),
    ],
)
def test_a_text_is_given_its_language_or_none(text, language):
    assert language_of(text) == language


def test_a_new_owner_is_noticed_at_the_first_sentence(home, open_home):
    home.suggest_language("es-MX")
    tell(home, "hola")
    assert (open_home().language, home.embedder) == ("es", ENGLISH_EMBEDDER)
    tell(home, SPANISH[0])
    assert (home.language, home.embedder) == ("es", MULTILINGUAL_EMBEDDER)
    assert open_home().language == "es"
    assert open_home(language="ru", embedder="mine").embedder == "mine"
    assert open_home(language="ru").language == "ru"


def test_it_takes_two_sentences_to_outweigh_telegrams_setting(home):
    home.suggest_language("de-AT")
    tell(home, SPANISH[0])
    assert (home.language, home.embedder) == ("de", ENGLISH_EMBEDDER)
    tell(home, SPANISH[1])
    assert (home.language, home.embedder) == ("es", MULTILINGUAL_EMBEDDER)


@pytest.mark.parametrize(
    "texts",
    [
        ["im allergic to soy"],
        ["shes a huge arsenal fan"],
        ["Siobhan Ni Bhriain", "tmrw dentst 3pm ok", "chile con carne y tacos al pastor"],
    ],
)
def test_an_english_owners_first_fragments_start_no_download(home, texts):
    for text in texts:
        tell(home, text)
        assert (home.language, home.embedder) == ("en", ENGLISH_EMBEDDER)


def test_stray_words_a_quote_and_forwarded_messages_change_nothing(home):
    tell(home, "gracias", ENGLISH[0], "en un lugar de la mancha de cuyo nombre no quiero acordarme")
    tell(home, *SPANISH, origin="forwarded")
    tell(home, "muchas gracias", "Марина")
    assert (home.language, home.languages) == ("en", {"en"})


def test_a_first_message_in_another_language_is_outweighed_by_the_next(home):
    tell(home, SPANISH[0], *ENGLISH)
    assert (home.language, home.embedder) == ("en", ENGLISH_EMBEDDER)


def test_a_bilingual_owner_gets_the_models_and_keeps_one_spoken_language(home):
    spoken = set()
    for text in [*ENGLISH, *SPANISH] * 4:
        tell(home, text)
        spoken.add(home.language)
    assert (spoken, home.languages) == ({"en"}, {"en", "es"})
    tell(home, *SPANISH * 2)
    assert home.language == "es"


def test_existing_notes_and_the_setting_count(write, open_home):
    assert open_home(languages=("English", "Portuguese")).languages == {"en", "pt"}
    write("semantic/user/essen.md", "# Essen\n\n- Ich mag keinen Fisch\n- Ich trinke gern Tee\n")
    assert open_home().language == "de"


def test_the_language_setting_is_checked(tmp_path):
    def read(value):
        return configuration.load(tmp_path, {"DORMOUSE_LANGUAGE": value}).language

    assert [*map(read, ["es-MX", "pt_BR", "Deutsch", "zh-Hans"])] == ["es", "pt", "de", "zh"]
    with pytest.raises(SettingsError, match="DORMOUSE_LANGUAGE: 'xx' is not a known language"):
        read("xx")


@pytest.fixture
def by_keyword(open_home, tmp_path):
    """Searches a home that has no embedder, so that only the words can match."""

    def found(text, **settings):
        home = open_home(embedder=str(tmp_path), **settings)
        return [hit.text for hit in home.recall.search(text, home.now(), wait=True)]

    return found


@pytest.mark.parametrize(
    ("said", "asked", "language"),
    [
        ("bailamos toda la noche", "bailar", "es"),
        ("meeting cancelled, compramos later", "comprar", "es"),
        ("die Häuser am See", "haus", "de"),
        ("ils chantaient souvent", "chanter", "fr"),
        ("обедал со Светланой", "светлана", "ru"),
    ],
)
def test_an_index_gains_the_stems_of_a_new_language(
    say, chatter, by_keyword, said, asked, language
):
    say(said)
    assert by_keyword(asked) == []
    assert by_keyword(asked, languages=(language,))[0] == said


def test_chinese_is_searched_by_whole_words(say, by_keyword):
    say("周末想学习游泳")
    say("他在大学习惯了早起", 30)
    assert by_keyword("我的大学习惯")[0] == "他在大学习惯了早起"
    assert asked_terms("我的大学习惯") == ["大学", "习惯"]


@pytest.mark.parametrize(
    ("name", "fact", "asked"),
    [
        ("Lucía", "Lucía es mi hermana", "que le regalo a mi hermana"),
        ("Lucía", "Mi hermana se llama Lucía", "y mi hermana?"),
        ("Jule", "Meine Schwester heißt Jule", "was schenk ich meiner schwester"),
        ("Марина", "Марина — моя сестра", "иду в кино с сестрой"),
        ("Марина", "Мою сестру зовут Марина", "сестра"),
        ("Марина", "Марина моя сестра", "моя сестра"),
        ("Lucía", "Es mi hermana", "mi hermana"),
        ("Светлана", "Живет в Казани", "ужин со светланой"),
        ("Павел", "Живет в Казани", "подарок для павла"),
        ("小雨", "小雨是我姐姐", "给姐姐买什么"),
        ("小雨", "我的姐姐叫小雨", "我姐生日"),
    ],
)
def test_people_are_found_by_role_and_by_a_declined_name(write, home, name, fact, asked):
    write("profile/x.md", f"---\nname: {name}\ntype: person\n---\n- {fact}\n")
    names = home.recall.names()
    assert names.people_in(asked) == {"profile/x.md"}
    assert not names.people_in("su hermana, seine schwester, его сестра, 他的姐姐")


@pytest.mark.parametrize(
    "asked", ["que paso la semana pasada", "was war letzte woche", "上周发生了什么"]
)
def test_days_in_a_question_narrow_it(say, chatter, by_keyword, asked):
    say("Painted the fence.", 4)
    assert by_keyword(asked)[0] == "Painted the fence."


@pytest.mark.parametrize(
    "asked",
    ["de qué hablamos ayer", "was ist gestern passiert", "о чем говорили вчера", "昨天聊了什么"],
)
def test_a_question_with_only_a_day_finds_that_day(say, by_keyword, asked):
    say("Ayer, gestern, вчера, 昨天.", 30)
    say("Painted the fence.", 1)
    assert by_keyword(asked) == ["Painted the fence."]


def test_a_day_is_no_topic_for_the_embedder(home, say):
    say("Yesterday we talked about it, and yesterday was long.", 8)
    say("Painted the fence.", 1)
    block = home.recall.recall("what did we talk about yesterday", home.now(), wait=True).block
    assert "fence" in block
    assert "long" not in block


@pytest.mark.parametrize("asked", ["what did we talk about last friday", "what happened on monday"])
def test_a_named_day_is_no_topic(asked):
    assert Cue.VAGUE in cues_in(asked)


@pytest.mark.parametrize(
    "asked", ["was war das", "was war gestern mit dem auto", "昨天聊了什么电影"]
)
def test_a_topic_or_no_day_makes_a_question_specific(asked):
    assert Cue.VAGUE not in cues_in(asked)


def test_the_switch_is_told_once_and_a_failed_download_leaves_keywords(
    home, open_home, monkeypatch
):
    def refuse(name):
        raise hub.ModelUnavailable("No network.")

    monkeypatch.setattr("dormouse.recall.loader.load_embedder", refuse)
    english, told = home.recall, []
    tell(home, *SPANISH)
    assert home.recall is not english
    for opened in (home, open_home()):
        assert "cilantro" in opened.recall.search("cilantro", home.now(), wait=True)[0].text
        for notice in opened.state.notices.untold():
            opened.state.notices.told(notice)
            told.append(notice.text)
    assert len(told) == 2
    assert "multilingual" in told[0]
    assert "No network" in told[1]


def test_the_label_that_code_reads_stays_english(say, home, monkeypatch):
    monkeypatch.setattr("dormouse.recall.block.render._", str.upper)
    say("Add some dill", origin="assistant")
    with speaking(lambda: "es"):
        hit = home.recall.search("dill", home.now())[0]
    assert (hit.label, hit.spoken_label) == ("Assistant", "ASSISTANT")


@pytest.mark.parametrize("code", CASES)
def test_recall_works_with_no_set_up_and_is_mostly_silent_otherwise(say, ask, home, code):
    lines = [line.partition(" | ")[::2] for line in CASES[code]["history"].splitlines()]
    for number, (said, _) in enumerate(lines):
        say(said, 5 * number + 3)
    found = [said in ask(asked, budget=300).block for said, asked in lines if asked]
    assert (home.language, home.recall.embedder) == (code, MULTILINGUAL_EMBEDDER)
    assert mean(found) >= 0.75
    assert mean(not ask(text).block for text in CASES[code]["unrelated"].splitlines()) >= 0.8


def test_a_question_in_any_of_them_finds_an_english_message(dormouse, monkeypatch):
    monkeypatch.setenv("DORMOUSE_LANGUAGES", ",".join(CASES))
    chat = FOLDER / "maren.chat.jsonl"
    assert "multilingual" in dormouse("import", chat).err
    said = [json.loads(line)["text"] for line in chat.read_text("utf-8").splitlines()]
    cases = [pair for language in CASES.values() for pair in language["maren"].items()]
    batch = "".join(json.dumps({"text": text, "now": "2025-09-04"}) + "\n" for text, _ in cases)
    run = dormouse("recall", "--json", "--budget", 700, "--batch", "-", stdin=batch)
    blocks = [json.loads(line)["block"] for line in run.out.splitlines()]
    assert mean(said[n - 1] in block for (_, n), block in zip(cases, blocks, strict=True)) >= 0.8
