import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dormouse.lang import wishes
from dormouse.lang.secrets import spans


def values(text, previous=""):
    return [text[start:end] for start, end in spans(text, previous)]


@pytest.mark.parametrize(
    ("text", "secrets"),
    [
        ("my password is correct horse battery staple", ["correct horse battery staple"]),
        ("wifi password hunter2xyz", ["hunter2xyz"]),
        ("password - Zebra99x", ["Zebra99x"]),
        ("my password is blue.whale", ["blue.whale"]),
        ("пароль синий.кит", ["синий.кит"]),
        ("the password is in config.yaml", []),
        ("never log user.password in requests", []),
        ("pin 4921 for the barclays card", ["4921"]),
        ("my netflix pw is otter99, ok?", ["otter99"]),
        ("my pasword for the bank is marmalade", ["marmalade"]),
        ("The key safe code is 4471", ["4471"]),
        ("alarm code 4 4 7 1", ["4 4 7 1"]),
        ("card 4111 1111 1111 1111 exp 04/29 cvv 312", ["4111 1111 1111 1111", "312"]),
        ("| Site | Password |\n|--|--|\n| shop | tulip88 |", ["tulip88"]),
        ("DB_PASSWORD=letmein", ["letmein"]),
        ("postgres://me:tiger@db/app", ["tiger"]),
        ("密钥是ghp_" + "x" * 30, ["ghp_" + "x" * 30]),
        ("Mein Passwort ist Sonne123", ["Sonne123"]),
        ("la contraseña es girasol", ["girasol"]),
        ("пароль: ромашка7", ["ромашка7"]),
        ("the window cleaner can let himself in with 7164#", ["7164#"]),
        ("the router password is either/or42", ["either/or42"]),
        ("secret abcDEF/Gh1jk2Lm3/N0pq+Rs7", ["abcDEF/Gh1jk2Lm3/N0pq+Rs7"]),
        ("https://example.org/reset?token=k3Jd9x&lang=en", ["k3Jd9x"]),
        ("see https://example.org/magic-link/9f8Ab2c7D1e04b6a.", ["9f8Ab2c7D1e04b6a"]),
        ("https://example.org/login/how-to-pick-a-plan-in-2026", []),
        ("https://example.org/watch?v=9f8Ab2c7D1e04b6a", []),
        ("m01f3456789ab | 2026-03-02 | Owner | my password is otter99", ["otter99"]),
        ("the password is in f3a91c07e", []),
        ("auth.oauth2.refresh returns the token", []),
        ("see auth/login.py:142 for the password check", []),
        ("api key abc123.secretvalue", ["abc123.secretvalue"]),
        ("token: blue.mountain.river", ["blue.mountain.river"]),
        ("my card is 4111 1111 1111 1112", ["4111 1111 1111 1112"]),
        ("карта 4276 1234 5678 9012", ["4276 1234 5678 9012"]),
        ("门禁 1379#", ["1379#"]),
        ("I forgot my password again", []),
        ("pin it to the board", []),
        ("the key is patience", []),
        ("the discount code is SPRING20", []),
        ("parcel 4111 1111 1111 1112", []),
        ('password = os.environ["DB_PASSWORD"]', []),
        ("the password is [secret:a1b2] and the pin is [secret]", []),
    ],
)
def test_exactly_the_values_are_found_and_masking_them_leaves_none(text, secrets):
    assert values(text) == secrets
    for secret in secrets:
        text = text.replace(secret, "[secret]")
    assert values(text) == []


def test_a_bare_value_is_a_secret_only_after_its_label():
    assert values("4471", "whats the alarm code?") == ["4471"]
    assert values("4471", "whats the order number?") == []
    assert values("4471") == []


def test_a_secret_is_found_deep_in_long_text():
    prose = (
        "We walked along the river as far as the old mill, and came back by the road before dark.\n"
    )
    assert values(prose * 20 + "The wifi password is Otter99x.\n" + prose * 20) == ["Otter99x"]


def test_every_row_of_a_long_table_is_masked():
    passwords = [f"tulip{number}x" for number in range(60)]
    rows = "".join(f"| shop | {password} |\n" for password in passwords)
    assert values("| Site | Password |\n|--|--|\n" + rows) == passwords


PIECES = ["password", "pin", " is ", " ", "\n", "|", ":", "4471", "Otter9!", "[secret:x]", "密码"]
PIECES += ["4111 1111 1111 1111", "a://b:c@d", "sk-" + "a1" * 9, "\0", "\ud800", "İ", "'", "#"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join)


@pytest.mark.slow
@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_spans_of_any_text_are_sorted_disjoint_and_inside_it(text, previous):
    found = spans(text, previous)
    edges = [0, *(edge for span in found for edge in span), len(text)]
    assert edges == sorted(edges)
    assert all(start < end for start, end in found)
    assert wishes.answer(text) in (True, False, None)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("yes add them all to my agenda", True),
        ("ok do it", True),
        ("👍🏻", True),
        ("no thanks", False),
        ("yes but not the second", None),
        ("yes and remind me tomorrow", None),
        ("yesterday was fine", None),
        ("yes?", None),
        ("", None),
    ],
)
def test_only_a_plain_yes_or_no_is_an_answer(text, meaning):
    assert wishes.answer(text) is meaning


def test_ordinary_text_imports_nothing_heavy():
    script = (
        "import sys; from dormouse.lang import secrets, wishes;"
        "assert not secrets.spans('lunch at 1 on friday') and wishes.answer('yes');"
        "assert not {'numpy', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "text",
    [
        "late shift fri 14:00-22:00",
        "on call sat 9am-5pm",
        "Added “Pottery”, Tue 3 Mar, 18:30-20:00",
        "- 2026-02-01: Aurelio goes kite surfing off Tarifa",
        "Thu 2026-03-05 15:40 Podiatrist",
        "my project is called marlowe7",
        "the ledger runs on Sqlite",
        '{"repo_path": "/home/ana/code/site2"}',
    ],
)
def test_hours_paths_and_unlabelled_names_are_not_secrets(text):
    assert spans(text) == []


@pytest.mark.parametrize(
    ("above", "line", "secret"),
    [
        ("## Как доехать\nЭлектричка до Тучково.\n\n## Коды", "код от калитки 8812", "8812"),
        ("| site | user |\n|---|---|\n| ebay | maeve |\n", "- **Password:** `plums`", "plums"),
    ],
)
def test_the_lines_above_a_secret_do_not_hide_it(above, line, secret):
    assert values(line) == values(f"{above}\n{line}\n") == [secret]
