"""Noticing the owner's languages, and recall in them."""

import pytest

from dormouse import settings as configuration
from dormouse.errors import SettingsError
from dormouse.lang.language import language_of
from dormouse.notes.messages import hear
from dormouse.settings import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER

ENGLISH = ["where did i put the key", "the boiler is leaking again", "im off to the dentist"]
SPANISH = ["no me gusta el cilantro", "mañana tengo cita con el médico", "donde deje las llaves"]


def say(home, *texts, **details):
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
        ("明日歯医者に行く", "ja"),
        ("je n'aime pas la coriandre", "fr"),
        ("12:30 👍 https://example.org/der/die/das", ""),
    ],
)
def test_a_text_is_given_its_language_or_none(text, language):
    assert language_of(text) == language


def test_a_new_owner_is_noticed_at_the_first_sentence(home, open_home):
    home.suggest_language("de-AT")
    say(home, "hola")
    assert (home.language, home.embedder) == ("de", ENGLISH_EMBEDDER)
    say(home, SPANISH[0])
    assert (home.language, home.embedder) == ("es", MULTILINGUAL_EMBEDDER)
    assert open_home().language == "es"
    assert open_home(language="ru", embedder="mine").embedder == "mine"
    assert open_home(language="ru").language == "ru"


def test_stray_words_a_quote_and_forwarded_messages_change_nothing(home):
    say(home, "gracias", ENGLISH[0], "en un lugar de la mancha de cuyo nombre no quiero acordarme")
    say(home, *SPANISH, origin="forwarded")
    say(home, "muchas gracias", "Марина")
    assert (home.language, home.languages) == ("en", {"en"})


def test_a_bilingual_owner_gets_the_models_and_keeps_one_spoken_language(home):
    spoken = set()
    for text in [*ENGLISH, *SPANISH] * 4:
        say(home, text)
        spoken.add(home.language)
    assert (spoken, home.languages) == ({"en"}, {"en", "es"})
    say(home, *SPANISH * 6)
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
