"""Masking values that are known already."""

import re

import pytest

from dormouse.memory.secrets import Secrets


@pytest.mark.parametrize(
    ("value", "typed"),
    [("Kumquat77", "KUMQUAT77"), ("İzmir35", "izmir35"), ("ılık42", "ILIK42"), ("ΟΔΟΣ9", "οδος9")],
)
def test_a_value_is_masked_in_any_case(value, typed):
    assert typed not in Secrets({"[secret:m1:1]": value}).mask_known(f"try {typed} first")


def test_values_that_are_not_in_the_text_are_in_no_pattern(monkeypatch):
    patterns, substitute = [], re.sub
    monkeypatch.setattr(
        re, "sub", lambda p, *rest, **k: patterns.append(p) or substitute(p, *rest, **k)
    )
    secrets = Secrets({f"[secret:m{n}:1]": f"code{n}x" for n in range(1000)})
    assert secrets.mask_known("nothing here") == "nothing here"
    assert secrets.mask_known("it is code7x") == "it is [secret:m7:1]"
    assert [pattern.count("code") for pattern in patterns] == [1]
