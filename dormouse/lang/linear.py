"""Linear models over named features, and the word lists they use. Fitted by benchmarks/."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import ascii_lowercase

DATA = Path(__file__).with_name("data")


def score(model: str, features: Iterable[str]) -> int:
    """Hundredths of the log-odds, measured from the model's threshold: above zero is yes."""
    known = weights(model)
    return known[""] + sum(filter(None, map(known.get, set(features))))


@cache
def weights(model: str) -> dict[str, int]:
    return dict(json.loads((DATA / f"{model}.json").read_bytes()))


@cache
def word_kinds(name: str) -> dict[str, str]:
    """Each word's kind, from a file of `kind: word word ...` lines."""
    lines = (DATA / f"{name}.txt").read_text("utf-8").splitlines()
    rows = (line.split(": ", 1) for line in lines if line and not line.startswith("#"))
    return {word: kind for kind, words in rows for word in words.split()}


def typos(word: str) -> list[str]:
    """A letter dropped, doubled or swapped. Only a long word is still clear with a wrong one."""
    cuts = [(word[:at], word[at], word[at + 1 :]) for at in range(1, len(word))]
    slips = [head + tail[:1] + letter + tail[1:] for head, letter, tail in cuts]
    if len(word) > 4:
        slips += [head + letter * n + tail for head, letter, tail in cuts for n in (0, 2)]
    if len(word) > 7:
        slips += [head + other + tail for head, _, tail in cuts for other in ascii_lowercase]
    return slips
