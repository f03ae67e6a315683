"""What the owner tells the assistant about how to behave: standing rules, and corrections."""

from collections.abc import Sequence

from dormouse.dream.lexicon import mentions, pattern, stems
from dormouse.dream.sentences import own_sentences, trim

_PLEASE = r"(?:(?:please|pls|just|you (?:should|must|can)|i (?:want|need) you to),? )*"
_HENCEFORTH = (
    r"from now on|going forward|in (?:the )?future|from here on|by default|as a rule|every time"
)
_STANDING = (
    rf"{_PLEASE}(?:always|never|(?:do not|don'?t) ever) {_PLEASE}{{instructs}}\b(?! (?:mind|never|die|up|yourself|your (?!answers|replies|sources)))\W+\w",
    rf"(?:{_HENCEFORTH}),? {_PLEASE}(?:always |never |only |do not |don'?t |no |stop )?(?:{{instructs}}|\w+ing)\b",
    rf"{_PLEASE}(?:do not |don'?t |stop )?(?:{{instructs}}|\w+ing)\b.* (?:{_HENCEFORTH}|always|ever again|any ?more)$",
    rf"when(?:ever)? (?:i ask|i say|i mention|you) [^,]+,? {_PLEASE}(?:always |never |do not |don'?t )?{{instructs}}\b",
    rf"{_PLEASE}(?:call me|address me as) (?!back|when|at|if|later|tomorrow|on|in|an? |crazy|old)\w+(?: \w+)?(?:,.*)?$",
    rf"{_PLEASE}keep (?:your |all |the )?(?:answers|replies|responses|messages) \w+",
    r"i (?:prefer|like|want) (?:\S+ ){0,3}(?:answers|replies|responses)\b",
)
# Rules on one of these topics replace each other.
_TOPICS = {
    "temperature": "celsius|centigrade|fahrenheit",
    "units": "metric|imperial|miles|kilomet(?:re|er)s|km",
    "clock": r"(?:12|24)[- ]?h(?:our)?",
    "address": "call me|address me",
    "language": r"(?:answer|reply|respond|speak|talk)(?: to me| me)?(?: only)? in {language}",
    "spelling": "(?:british|american|uk|us) (?:english|spelling)",
    "length": "(?:answers?|repl(?:y|ies)|responses?) (?:short|brief|long|detailed)|(?:short|brief|concise|long|detailed)(?:er)? (?:answers|replies|responses)",
    "emoji": "emojis?",
}
_CORRECTS = (
    rf"{_PLEASE}(?:do not|don'?t|stop|quit|no more|enough with|without|less|fewer) \w+"
    r"|(?:i (?:said|told you|asked for)|again,|wrong,|not like that)"
    r"|(?:(?:that'?s|that is|that was|way|still|much) )*too (?:long|short|wordy|formal|casual|verbose)"
    r"|(?:shorter|briefer|simpler)\b"
)


def standing_topic(text: str) -> str | None:
    """The topic of a standing instruction ("" if it has no rival), or None if the text is not one."""
    if not any(pattern(shape).match(text) for shape in _STANDING):
        return None
    if text.count("(") != text.count(")"):
        return None
    if mentions("it|that one|this|them|there", text) and not mentions(
        "keep it|when(?:ever)?", text
    ):
        return None
    return _topic(text)


def correction(message: str) -> str | None:
    """The words with which a short message sets the assistant's manner right, if it does."""
    sentences = own_sentences(message)
    if len(message) > 160 or not sentences:
        return None
    refuses = pattern(r"\W*(?:no|nope|wrong|ugh|again)\b").match(message)
    for sentence in sentences:
        text = trim(sentence)
        if standing_topic(text) is not None or pattern(
            r"(?:do not|don'?t) (?:worry|know|think|care|have)"
        ).match(text):
            return None
        tells = pattern(rf"{_PLEASE}(?:{{instructs}}|in|no) ").match(text)
        if (pattern(_CORRECTS).match(text) or (tells and (refuses or _topic(text)))) and gist(text):
            return sentence
    return None


def as_rule(corrections: Sequence[str]) -> str:
    """The wording, among several of one correction, that reads best as an instruction."""
    texts = [
        pattern(r"^(?:i said|i told you(?: to)?|again|wrong)\W+").sub("", trim(one))
        for one in corrections
    ]
    orders = [
        one
        for one in texts
        if pattern(rf"{_PLEASE}(?:do not|don'?t|stop|no|{{instructs}}) ").match(one)
    ]
    if orders:
        return orders[0][0].upper() + orders[0][1:]
    return f"Answer so that I need not say “{texts[0]}”"


def gist(text: str) -> frozenset[str]:
    """What a correction is about, so that two wordings of it can be told to be one."""
    if mentions("too (?:long|wordy|verbose)|shorter|briefer", text):
        return frozenset(["length"])
    if topic := _topic(text):
        return frozenset([topic])
    return stems(
        pattern(r"\b(?:{instructs}|using|stop|don'?t|said|told|asked|wrong|like)\b").sub(
            "", trim(text)
        )
    )


def _topic(text: str) -> str:
    return next((topic for topic, signs in _TOPICS.items() if mentions(signs, text)), "")
