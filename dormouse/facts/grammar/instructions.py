"""What the owner tells the assistant about how to behave: standing rules, and corrections."""

from collections.abc import Sequence

from dormouse.facts.grammar.clauses import own_sentences, trim
from dormouse.facts.grammar.patterns import mentions, pattern, stems, table

_LONGEST_CORRECTION = 160


def standing_topic(text: str) -> str | None:
    """The topic of a standing instruction ("" if none is known), or None if it is not one."""
    if not _is("standing", text) or text.count("(") != text.count(")"):
        return None
    points_elsewhere = mentions("it|that one|this|them|there", text)
    return (
        None if points_elsewhere and not mentions("keep it|when(?:ever)?", text) else _topic(text)
    )


def correction(message: str) -> str | None:
    """The words with which a short message sets the assistant's manner right, if it does."""
    if len(message) > _LONGEST_CORRECTION:
        return None
    objects = pattern(r"\W*(?:no|nope|wrong|ugh|again)\b").match(message)
    for sentence in own_sentences(message):
        text = trim(sentence)
        if standing_topic(text) is not None:
            return None
        orders = _is_order(text) and (objects or _topic(text))
        if (orders or _is("correcting", text)) and gist(text):
            return sentence
    return None


def as_rule(corrections: Sequence[str]) -> str:
    """The wording, among several of one correction, that reads best as an instruction."""
    again = pattern(r"^(?:i said|i told you(?: to)?|again|wrong)\W+")
    texts = [again.sub("", trim(one)) for one in corrections]
    if order := next(filter(_is_order, texts), None):
        return order[0].upper() + order[1:]
    return f"Answer so that I need not say “{texts[0]}”"


def gist(text: str) -> frozenset[str]:
    """What a correction is about, so that two wordings of it can be told to be one."""
    if topic := _topic(text):
        return frozenset([topic])
    return stems(pattern(table("instructions")["phrasing"]).sub("", trim(text)))


def _is(kind: str, text: str) -> bool:
    return any(pattern(shape).match(text) for shape in table("instructions")[kind])


def _is_order(text: str) -> bool:
    return bool(pattern(table("instructions")["order"]).match(text))


def _topic(text: str) -> str:
    topics: dict[str, str] = table("instructions")["topics"]
    return next((topic for topic, signs in topics.items() if mentions(signs, text)), "")
