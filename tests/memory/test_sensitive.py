import pytest

from dormouse.memory import Phrases, contact_detail, mask


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("use sk-live-" + "a1" * 12 + " there", "use [secret] there"),
        ("密钥是ghp_" + "x" * 30, "密钥是[secret]"),
        ("bot 1234567:" + "Ab" * 17, "bot [secret]"),
        ("the wifi password is otter99, ok?", "the wifi password is [secret], ok?"),
        ("my password for the bank is marmalade", "my password for the bank is [secret]"),
        ("DB_PASSWORD=letmein", "DB_PASSWORD=[secret]"),
        ("PIN: 4821", "PIN: [secret]"),
        ("postgres://me:tiger@db/app", "postgres://me:[secret]@db/app"),
        ("card 4111 1111 1111 1111", "card [secret]"),
    ],
)
def test_secrets_are_masked(text, masked):
    assert mask(text) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "the secret is patience",
        "my password is too short",
        "it says the password is wrong",
        "a risk-assessment-for-the-2026-launch",
        "parcel 4111 1111 1111 1112",
        "invoice INV-2093 came at 12:30",
    ],
)
def test_ordinary_words_are_not_masked(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Anouk's number is 06 1234 5678", "a phone number"),
        ("she is on +44 20 7946 0123.", "a phone number"),
        ("call her on 5550142398", "a phone number"),
        ("Anouk: (415) 555-0142", "a phone number"),
        ("write to anouk@example.org", "an email address"),
        ("she lives at LS6 2AB", "a postcode"),
        ("she lives at ls6 2ab", "a postcode"),
        ("Austin, TX 78701", "a postcode"),
        ("Lindenweg 4, 10115 Berlin", "a postcode"),
        ("born 04.03.1990, married 2015-06-20", None),
        ("call her on 2026-03-04 10:30", None),
        ("she paid 1 250 000 for it, or £1,250,000", None),
        ("her order number is 0044719283", None),
        ("order 114-2938475-1029384 is late", None),
        ("she worked there 2015-2019", None),
        ("she got the M2 8GB model", None),
    ],
)
def test_contact_details_are_told_from_dates_prices_and_order_numbers(text, found):
    assert contact_detail(text) == found


@pytest.mark.parametrize(
    ("phrase", "text", "matches"),
    [
        ("Al", "AL's car", True),
        ("Al", "also, a pal", False),
        ("Al", "和Al吃饭", True),
        ("芒果", "我不吃芒果的", True),
        ("Zoë", "Zoe\u0308 came", True),
        ("Straße", "STRASSE", True),
        ("C++", "I like c++.", True),
        ("oak lane", "notes/oak-lane.md", True),
        ("a.b", "axb", False),
        ("Don", "I don’t eat pork", False),
        ("O'Brien", "o-brien-wedding.md", True),
        ("Anouk Maes", "[[Anouk]] Maes", True),
        ("Dr Maes", "Dr. Maes", True),
        ("Dr. Maes", "dr maes", True),
        ("12 Elm Road York", "12 Elm Road, York", True),
        ("oak lane", "An old oak. Lane two is shut", False),
    ],
)
def test_a_phrase_matches_as_whole_words(phrase, text, matches):
    assert Phrases([phrase])(text) is matches
