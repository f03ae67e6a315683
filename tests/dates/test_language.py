import pytest

from dormouse.lang.language import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("where did i put the key", "en"),
        ("no me gusta el hinojo", "es"),
        ("wo ist mein Hut", "de"),
        ("son plays piano", ""),
        ("где мой iPhone and ключи", ""),
    ],
)
def test_a_language_is_told_by_its_stop_words_or_not_at_all(text, language):
    assert language_of(text) == language
