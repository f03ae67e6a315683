import random
import re
import string
import uuid
from pathlib import Path

import pytest

from dormouse.web import SingleUseError, looks_single_use, read_page

LOCAL = ["127.0.0.1"]
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "d": string.digits,
    "l": string.ascii_lowercase + string.digits,
}


def addresses(label, kept_aside):
    """Each address five times, with other random parts."""
    chance = random.Random(0)

    def filled(blank):
        if blank[1] == "u":
            return str(uuid.UUID(int=chance.getrandbits(128)))
        return "".join(chance.choices(ALPHABETS[blank[1]], k=int(blank[2])))

    lines = Path(__file__).with_name("addresses.txt").read_text().splitlines()
    forms = [line.split()[1] for line in lines if line.startswith(label)]
    chosen = [form for n, form in enumerate(forms) if (n % 3 == 2) == kept_aside]
    return [re.sub(r"\{(\w)(\d*)\}", filled, form) for form in chosen * 5]


@pytest.mark.parametrize("kept_aside", [False, True])
def test_single_use_addresses_are_told_from_ordinary_ones(kept_aside):
    risky, ordinary = addresses("ask", kept_aside), addresses("read", kept_aside)
    missed = [url for url in risky if not looks_single_use(url)]
    held = [url for url in ordinary if looks_single_use(url)]
    assert len(missed) <= 0.05 * len(risky), missed
    assert len(held) <= 0.05 * len(ordinary), held


@pytest.mark.parametrize("path", ["/short", "/login?token=k3Jd9sLq2"])
def test_a_single_use_address_is_not_asked_for_until_it_is_approved(site, path):
    site.serve("/login", "You are signed in.", content_type="text/plain")
    site.redirect("/short", "/login?token=k3Jd9sLq2")
    with pytest.raises(SingleUseError, match="work only once"):
        read_page(site.url + path, LOCAL)
    assert "/login" not in [visit.path for visit in site.visits]
    assert read_page(site.url + path, LOCAL, approved=True).text == "You are signed in."


@pytest.mark.parametrize(
    ("path", "single_use"),
    [
        ("/login?next=/articles/plums", False),
        ("/confirm-your-email/k3Jd9sLq2Xw8Zr5Tb1Nc", True),
        ("/x/" + "k" * 40, True),
        ("/?a=" + "http?a=" * 5000, True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_stands_beside_a_word_decides(path, single_use):
    assert looks_single_use(f"https://site.example{path}") == single_use
