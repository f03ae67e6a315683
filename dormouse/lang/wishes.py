"""What the owner wants done with a message, decided before it is stored or answered."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from dormouse.lang import folders
from dormouse.lang.glossary import ENGLISH, glossary_for, in_english, is_understood
from dormouse.lang.linear import score, typos, weights, word_kinds
from dormouse.lang.words import fold

_WORD = re.compile(r"[^\W_]+|[^\w\s\ufe0f\U0001f3fb-\U0001f3ff]|\n")
_SENTENCE = re.compile(r"(?<=[.?!])\s+|\n")
_ABOUT_KEEPING = {"save", "remember", "forget", "record", "memory", "incognito", "private", "us"}
_ABOUT_KEEPING |= {"kept", "happened"}
_REACH = 7


def off_the_record(text: str) -> bool:
    """Whether it asks that this message, or what follows, not be kept."""
    return _is_said("off_the_record", around_keeping, text)


def back_on_the_record(text: str) -> bool:
    """Whether the whole message asks for that. Strict, since taking it wrongly would be a leak."""
    said = re.sub(r"[^\w?]+", " ", fold(text)).strip()
    return bool(re.fullmatch(folders.either("language", "back_on_the_record"), said))


def link_unwanted(text: str) -> bool:
    """Whether a message, given without its links, is or could be a reason not to open them."""
    return not is_understood(text) or _is_said("link_unwanted", by_sentence, text)


def change_wanted(text: str) -> bool:
    """Whether it asks to change something kept, or says that it is done, off or wrong."""
    return is_understood(text) and _is_said("change_wanted", by_sentence, text)


def answer(text: str) -> bool | None:
    """True if the whole message is a plain yes, False if a plain no, otherwise None."""
    for wish, meaning in (("no", False), ("yes", True)):
        # A word that no example of the answer has is new content, whatever the rest scores.
        known = weights(_model(wish, text))
        plain = all(f"plain {word}" in known for word in words(in_english(text)))
        if plain and _is_said(wish, whole, text):
            return meaning
    return None


def _is_said(wish: str, parts: Callable[[str], Iterator[list[str]]], text: str) -> bool:
    return any(score(_model(wish, text), features) > 0 for features in parts(in_english(text)))


def _model(wish: str, text: str) -> str:
    """A gloss keeps its own word order, so it has weights of its own."""
    return wish if glossary_for(text) is ENGLISH else f"glossed/{wish}"


def words(text: str) -> list[str]:
    text = re.sub(r"['’]", "", text.casefold())
    found = _WORD.findall(re.sub(r"(\D)\1{2,}", r"\1", text))  # yesss, ???
    return ["0" if word[0].isdigit() else _spelling().get(word, word) for word in found]


def whole(text: str) -> Iterator[list[str]]:
    if said := [word for word in words(text) if word not in ".!"]:
        kinds = _kinds(said)
        features = [*_runs(said), *_runs(kinds), f"length {len(said).bit_length()}"]
        features += [f"{a} .. {b}" for at, a in enumerate(kinds) for b in kinds[at + 1 : at + 5]]
        # The first word tells an order from a question or a remark, however far off the rest is.
        features += [f"{kinds[0]} > {kind}" for kind in kinds[1:]]
        yield features + [f"{word[:4]}-" for word in said] + [f"-{word[-2:]}" for word in said]


def by_sentence(text: str) -> Iterator[list[str]]:
    for sentence in _SENTENCE.split(text):
        yield from whole(sentence)


def around_keeping(text: str) -> Iterator[list[str]]:
    """The surroundings of each word about keeping, since the rest can be about anything."""
    said = [*["^"] * _REACH, *words(text), *["$"] * _REACH]
    kinds = _kinds(said)
    for at, kind in enumerate(kinds):
        if kind.lower() in _ABOUT_KEEPING:
            features = [f"@{said[at]}", "@"]
            for side, step in (("<", -1), (">", 1)):
                near = [kinds[at + step * n] for n in range(1, _REACH + 1)]
                features += [f"{side} {' '.join(near[:n])}" for n in range(1, 5)]
                features += [f"{side}{n // 3} {other}" for n, other in enumerate(near)]
                features += [f"{side}{n} {said[at + step * n]}" for n in (1, 2, 3)]
                features += [f"{side} .. {a} {b}" for a, b in pairwise(near)]
            features += [f"{a} @ {b}" for a in kinds[at - 3 : at] for b in kinds[at + 1 : at + 4]]
            yield [*features, *(f"{kind} {feature}" for feature in features)]


def _kinds(said: list[str]) -> list[str]:
    known, parts = word_kinds("wish_words"), word_kinds("parts_of_speech")
    return [(known.get(w) or parts.get(w, "rare" if w.isalpha() else w)).upper() for w in said]


def _runs(said: list[str]) -> list[str]:
    said = ["^", *said, "$"]
    return [" ".join(said[at : at + n]) for n in (1, 2, 3) for at in range(len(said) - n + 1)]


@cache
def _spelling() -> dict[str, str]:
    known = word_kinds("wish_words")
    real = known.keys() | word_kinds("parts_of_speech").keys()
    return {typo: word for word in known if word[2:] for typo in typos(word) if typo not in real}
