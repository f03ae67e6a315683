"""Secrets, wishes and totals in each language that has a folder, and in those that have none."""

import warnings
from collections import Counter
from dataclasses import replace

import pytest

from dormouse.lang import wishes
from dormouse.lang.glossary import ENGLISH, glossary_for
from dormouse.lang.secrets import spans
from dormouse.lang.translation import speaking
from dormouse.memory.secrets import PLACEHOLDER, Secrets
from dormouse.models import classifier
from dormouse.tallies.amounts import amounts_in, shown
from dormouse.tallies.records import Thing
from tests.languages import totals
from tests.secrets import scoring

CODES = ["de", "es", "ru", "zh"]


@pytest.fixture
def settings(settings):
    return replace(settings, languages=("es",))


@pytest.mark.parametrize("code", CODES)
def test_secrets_stay_within_the_published_counts(code):
    counts = Counter(
        o for part in ("tune", "aside") for o, _ in scoring.of_language(code, "secrets", part)
    )
    assert counts.total() == 60
    assert counts["missed"] <= 3
    assert counts["touched"] <= 3


@pytest.mark.parametrize("code", CODES)
def test_the_studied_wishes_are_read(code):
    assert [
        case for outcome, case in scoring.of_language(code, "wishes", "tune") if outcome != "right"
    ] == []


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("мой пароль незабудка", "незабудка"),
        ("我的密码是abc12345别告诉别人", "abc12345"),
        ("mein Passwort lautet Sonne123", "Sonne123"),
        ("I changed the wifi 密码 to abc12345 yesterday", "abc12345"),
        ("mon mot de passe est soleil", "soleil"),
        ("le code de la porte est 4471", "4471"),
        ("パスワードはsakura2024です", "sakura2024"),
    ],
)
def test_a_secret_is_masked_and_put_back(text, secret):
    secrets = Secrets()
    masked = secrets.mask(text, "m1")
    assert masked == text.replace(secret, "[secret:m1:1]")
    assert secrets.reveal(masked) == text
    assert not spans(masked)


def test_a_known_secret_is_masked_between_characters_but_not_inside_a_word():
    secrets = Secrets({"[secret:m1:1]": "кошка"})
    assert PLACEHOLDER.search(secrets.mask_known("就是кошка啊"))
    assert secrets.mask_known("у окошка") == "у окошка"


@pytest.mark.parametrize("text", ["n'ouvre pas ce lien", "annule le dentiste", "nie otwieraj"])
def test_a_language_with_no_folder_gets_a_button_or_a_card(text):
    assert wishes.link_unwanted(text)
    assert not wishes.change_wanted(text)
    assert wishes.answer(text) is None


@pytest.mark.parametrize(
    "text", ["7 mi on the treadmill", "need a haircut", "war was bad", "🔑 4471"]
)
def test_english_that_shares_words_with_a_glossary_stays_english(text):
    assert glossary_for(text) is ENGLISH


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("almuerzo 12,50 €", [(12.5, "EUR")]),
        ("alquiler 1.200 €", [(1200, "EUR")]),
        ("gasté treinta y cinco euros", [(35, "EUR")]),
        ("heute 5,250 km gelaufen", [(5.25, "km")]),
        ("döner 7 euro 50", [(7.5, "EUR")]),
        ("потратил 3 500 руб", [(3500, "RUB")]),
        ("две с половиной тысячи рублей", [(2500, "RUB")]),
        ("прошёл 10.000 шагов", [(10000, "steps")]),
        ("花了一百零五块", [(105, "CNY")]),
        ("房租两千五", [(2500, "")]),
        ("花了1万2", [(12000, "")]),
        ("三明治八块五", [(8.5, "CNY")]),
        ("跑了五点五公里", [(5.5, "km")]),
        # Each of these could be two numbers, or is none.
        *((text, []) for text in ("rent 1.200 €", "Benzin 1,759 €", "кофе три пятьдесят")),
        ("am 12.03.2026 bezahlt", []),
    ],
)
def test_numbers_are_read_as_their_language_writes_them(text, amounts):
    assert [(found.number, found.unit) for found in amounts_in(text)] == amounts


def test_amounts_are_shown_in_the_language_spoken():
    with speaking(lambda: "de"):
        assert shown(1200.5, "EUR") == "1.200,50\xa0€"
    with speaking(lambda: "ru"):
        assert shown(8.25, "km") == "8,25 км"


@pytest.mark.slow
def test_the_studied_totals_are_read_with_the_shipped_weights(home, monkeypatch, tmp_path):
    monkeypatch.setattr(classifier, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(classifier.Classifier, "fit", lambda *_: pytest.fail("refit them"))
    results = [result for code in CODES for result in totals.outcomes(home, code, "tune")]
    assert [case for outcome, case in results if outcome not in totals.RIGHT] == []


@pytest.mark.slow
def test_a_question_in_one_language_counts_records_in_all(talk, provider, clock):
    from dormouse.tallies.chart import chart

    for text in ("almuerzo 12,50 €", "вчера ужин 20 евро", "taxi 9€", "跑了五公里", "pizza €7"):
        provider.say("Ok.")
        talk(text)
    home = talk.home
    assert home.recall.tallies.read("déjeuner 12,50 € hier") == ()
    assert [row.amount for row in home.recall.tallies.select("Essen").rows()] == [20, 12.5, 7]
    assert (
        "39.50" in home.recall.recall("cuánto gasté en comida este año", clock(), wait=True).block
    )
    assert "5 km" in home.recall.recall("上次跑步是什么时候", clock(), wait=True).block
    with speaking(lambda: "zh"), warnings.catch_warnings(action="error"):  # of a missing glyph
        assert chart(home.recall.tallies.select("跑步")).startswith(b"\x89PNG")


def test_a_name_that_is_english_too_is_found_in_the_questions_language(home):
    things = [Thing("cafe", "EUR"), Thing("taxi", "EUR")]
    assert home.recall.tallies.meant("cuanto gaste en cafe", things) == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    ["индекс 420111", "每天早上吃二甲双胍", "no pagué los 40 € de la multa", "房租3000还没交"],
)
def test_a_label_a_habit_or_an_unpaid_sum_is_not_counted(home, text):
    assert home.recall.tallies.read(text) == ()


@pytest.mark.slow
def test_the_english_embedder_records_nothing_in_another_language(open_home):
    assert open_home(languages=()).recall.tallies.read("mañana pago 80 € del taller") == ()
