"""Going off the record and back on it, in words."""

from pathlib import Path

import pytest

from dormouse.chat.incognito import is_asked_by_meaning, switch_in
from dormouse.models.classifier import examples


@pytest.mark.parametrize(
    "text",
    [
        "OK, back on the record.",
        "you can start remembering again",
        "ya puedes volver a guardar",
        "sal del modo incógnito",
        "всё, можно снова записывать",
        "выйди из режима инкогнито",
        "du kannst wieder mitschreiben",
        "Inkognito-Modus beenden",
        "Schluss mit Inkognito",
        "好了，可以继续记录了",
        "退出无痕模式",
    ],
)
def test_it_is_ended_in_words(text):
    assert switch_in(text, is_on=True) == (False, "")


@pytest.mark.parametrize(
    "text",
    [
        "are we back on the record?",
        "no vuelvas a guardar",
        "¿puedes volver a guardar?",
        "не выключай инкогнито",
        "nicht wieder speichern",
        "可以继续记录吗",
        "不要退出无痕模式",
    ],
)
def test_a_question_or_a_refusal_does_not_end_it(text):
    assert switch_in(text, is_on=True) is None


def test_the_word_alone_starts_it_in_a_language_with_no_folder(open_home):
    assert is_asked_by_meaning(open_home(languages=("pl",)), "tryb incognito")


@pytest.mark.slow
def test_in_a_language_with_no_folder_the_embedder_tells(open_home):
    home = open_home(languages=("fr",))
    assert home.recall.embedder_within(300)
    cases = examples("off_the_record", Path(__file__).parent / "cases")
    taken = [label for text, label in cases if is_asked_by_meaning(home, text)]
    assert taken.count("off-the-record") >= 21
    assert taken.count("other") <= 2
