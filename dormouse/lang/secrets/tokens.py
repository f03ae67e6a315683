"""Which text the tagger reads, and how it sees it: as tokens with a kind and a shape."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import filterfalse, pairwise

from dormouse.lang.glossary import ENGLISH, UNSPACED, Gloss, Glossary, in_english
from dormouse.lang.linear import typos, word_kinds
from dormouse.lang.secrets.formats import BLANK, BLANK_CARD
from dormouse.lang.words import is_latin

WORD_LABELS = frozenset({"password", "pass", "phrase", "login", "wifi"})  # of plain words
LABELS = WORD_LABELS | {"pin", "cvv", "code", "combination", "key", "token", "secret", "wallet"}
CUES = LABELS | {"lock", "account", "card", "once", "unlock"}
_HINTS = {"sign", "locked", "word"}  # too common to count as cues in long text
# In characters. The longer a text, the more sign of a secret it needs in order to be read.
_BRIEF, _SHORT = 130, 300
REPLY = 120  # a longer message speaks for itself, and no more of the one before it is read

_KINDS = word_kinds("secret_words")
_CUES = {word: kind for word, kind in _KINDS.items() if kind in CUES}
_CUES = {typo: kind for word, kind in _CUES.items() if word[3:] for typo in typos(word)} | _CUES
_CUES_AND_HINTS = _CUES.keys() | {word for word, kind in _KINDS.items() if kind in _HINTS}
_HAN = f"{UNSPACED}\u3000-\u303f\uff00-\uffef"  # with their punctuation
# Listed words that no space or sign marks off: emoji, p/w.
_SYMBOLS = "|".join(filter(re.compile("[/\U0001f300-\U0001faff]").search, _KINDS))
_BREAK = rf"\s\0\x01|,\"“”«»`…—→„¿¡{_HAN}"
_TOKEN = re.compile(
    rf"\0+|\x01+|\n\s*|\t+|\*\*|[-=]>|https?://[^\s|,]+|(?i:{_SYMBOLS})|\d{{1,3}}(?:,\d{{3}})+\b"
    rf"|[^\W\d{_HAN}](?:[^\W\d{_HAN}]|[.-]){{0,40}}(?='?[:=])"  # the name in name=value
    # Anything up to a space, less the punctuation around it: a password may hold any sign.
    rf"|/?[^{_BREAK}.:;=/?'‘’()\[\]{{}}<>](?:(?:(?!\*\*|\.\.)[^{_BREAK}])*"
    rf"[^{_BREAK}.:;?*'’)\]}}>])?(?:\*(?!\*))?|\S"
)
_LETTERS = re.compile(rf"{_SYMBOLS}|[^\W\d_{_HAN}]+")
_SLASHED = [word for word in _KINDS if "/" in word]
_ONLY_LETTERS = bytes(b if b > 127 or chr(b).isalpha() else 32 for b in range(256))
_CODE_LIKE = re.compile(
    r"\d(?:[ -]{0,3}\d[ ,-]{0,3}\d+|[A-Za-z]{3}|(?<=[A-Za-z]\d)|(?<=\w\w[-_!]\d))|="
)
# Three digits, or a digit within a longer word.
_VALUE_LIKE = re.compile(r"\d(?:[ -]?\d[ -]?\d|[A-Za-z]{3}|(?<=[A-Za-z_!#$%&*@£.-]\d)(?<=\S{5}))")
# A wallet's words are 3 to 8 letters long, and prose seldom has ten such in a row.
_SEED_LIKE = re.compile(r" (?:(?!the |and |you|for |that )[a-z]{3,8} ){10}")
_PARAGRAPH_END = re.compile(r"\n(?<=[^\n|]{80}[.!?。]\n)")
_SHORT_LINE = re.compile(rf"^[^\n|]{{1,{_BRIEF}}}$", re.MULTILINE)
_SHAPES = re.compile(
    rf"(?P<han>(?=\w)[{_HAN}]+)"
    r"|(?P<uuid>\w{8}(?:-\w{4}){3}-\w{12})"
    r"|(?P<digits>[#*]?\d+[#*!]*)"
    r"|(?P<date>\d\d?[/.:]\d\d?(?:[/.]\d{2,4})?|\d{4}-\d\d-\d\d|\d\d/20\d\d)"
    r"|(?P<groups>\d+(?:-\d+)+)"
    r"|(?P<amount>[£$€¥+~]\d[\d.,]*(?:k|[-/]\S+)?|[\d.]{1,3}(?:-[a-z]+)+"
    r"|\d[\d.,]*(?:%|°.?|st|nd|rd|th|[ap]m|[mck][mg]|[GMTgm][Bb])?)"
    r"|(?P<address>https?:.*|[\w.+-]+@[\w-]+\.[a-z.]+|[\w.-]+\.(?:com|org|net|uk|io|md|txt|py))"
    r"|(?P<source>[$%]\{?[A-Z_]+|[A-Za-z_.]+[(\[].*|[a-z]+(?:\.[a-z]+)?\.\w*[A-Z_]\w*"
    r"|[a-z_]+\.[a-z]+|[A-Z]+(?:_[A-Z]+)+)"
    r"|(?P<word>[^\W\d_]+(?:['’][a-z]+)?!*)"
    r"|(?P<joined>[^\W\d_]+(?:[-_][^\W\d_]+)+(?:'s)?)"
    r"|(?P<sign>\W+)"
)
_DOTTED_WORDS = re.compile(r"(?:[^\W\d_]{2,}\.)+(?!ya?ml|toml|json|env|ini|cfg|conf)[^\W\d_]{3,}")
_USUAL_NUMBERS = re.compile(
    r"(?P<year>19[5-9]\d|20[0-3]\d)|(?P<hundreds>\d+00)|(?P<time>[012]\d[0-5][05])|(?P<tens>\d+0)"
)
_HOUR = r"\d\d?(?:[:.]\d\d(?:[ap]m)?|[ap]m)"
# These mislead the tagger: a line of a source file, and a fact's day, source link and id.
_STAMP = re.compile(
    r"(?<![\w@./-])[\w./-]{1,200}\.(?:py|[jt]sx?|go|rs|rb|java|kt|php|swift|[ch](?:pp)?|cs|sh|sql"
    r"|md|ya?ml|toml|json|html|css)(?::\d{1,4}(?:[-:]\d{1,4})?|#L\d+(?:-L\d+)?)(?![\w-])|"
    r"\[[^][\n]{0,40}\]\([^()\s]{0,200}#\^[mf][\da-f]{12}(?:-\d+)?\)|\^[mf][\da-f]{12}\b"
    r"|(?<![\w-])\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:+Z-]*)?:?(?![\w-])"
)
_NEVER_SECRET = re.compile(
    r"[\0\1]+|\n\s*|https?:.*"  # masked already, a line break, a link (see formats.py)
    r"|[mfpcu](?!\d{8}$)(?:[\da-f]{8}|[\da-f]{12})"  # the id of a message or a fact
    r"|\d\d:\d\d:\d\d"
    rf"|(?:(?:{_HOUR}|\d\d?)[-–])?{_HOUR}|{_HOUR}[-–]\d\d?"
    r"|(?:~/|/?(?:home|users|usr|etc|var|tmp|opt|srv|mnt)/)[\w./-]+"  # a file's path
)
_SIGNS = {BLANK: "masked", BLANK_CARD: "card", "\n": "line", "\t": "|", "—": "-", "–": "-"}
_SIGNS |= dict.fromkeys("\"'`“”‘’«»", "quote") | dict.fromkeys(".!。", ".") | {"：": ":"}
_SIGNS |= dict.fromkeys("„「」", "quote") | dict.fromkeys("，、", ",") | {"？": "?", "！": "."}


@dataclass(slots=True)
class Token:
    start: int  # negative in the previous message
    end: int
    word: str
    kind: str  # from secret_words.txt; failing that a part of speech, or the shape
    looks: tuple[str, str, str]  # its shape, outline and size
    glued: bool = False  # to the token before it
    heading: str = ""  # the cue in the heading above it
    column: str = ""  # the cue at the top of its column
    cue_before: str = ""  # the nearest on each side
    cue_after: str = ""

    @property
    def traits(self) -> tuple[str, ...]:
        place = f"heading {self.heading}", f"column {self.column}", f"glued {self.glued}"
        cues = f"after {self.cue_before}", f"before {self.cue_after}"
        return f"is {self.word}", f"kind {self.kind}", *self.looks, *place, *cues

    @property
    def maskable(self) -> bool:
        return self.start >= 0 and not _NEVER_SECRET.fullmatch(self.word)


def passages_to_read(text: str, previous: str) -> Iterator[tuple[int, str, str]]:
    """Where each starts, its text, and what was said before it. Most ordinary text has none."""
    text = _STAMP.sub(lambda found: " " * len(found[0]), text)
    if "\n" in text.strip():  # other lines can make a labelled value look harmless
        lines = _SHORT_LINE.finditer(text)
        yield from ((line.start(), line[0], "") for line in lines if _is_labelled(line[0]))
    previous = previous[-REPLY:] if len(text) < REPLY else ""
    hinted = len(text) < _BRIEF and _has_hint(f"{previous} {text}")
    if hinted or (len(text) < _SHORT and _has_value(text)):
        yield 0, text, previous
        return
    offset = 0
    for paragraph in _PARAGRAPH_END.split(text):
        if BLANK_CARD in paragraph or _has_cue(f"{previous} {paragraph}"):
            yield offset, paragraph, previous
        offset, previous = offset + len(paragraph) + 1, ""


def _has_hint(text: str) -> bool:
    words = _words(in_english(text))
    spelt = list(map(_KINDS.get, words)).count("digit") > 2
    return spelt or not _CUES_AND_HINTS.isdisjoint(words)


def _has_value(text: str) -> bool:
    return bool(_VALUE_LIKE.search(text) or _SEED_LIKE.search(text))


def _is_labelled(line: str) -> bool:
    cues = map(_CUES.get, _words(in_english(line)))
    return "password" in cues or (_has_value(line) and _has_cue(line))


def _has_cue(text: str) -> bool:
    """A label that plain words can follow, or another cue near something like a code."""
    text = in_english(text)
    cues = {_CUES[word] for word in _CUES.keys() & _words(text)}
    if cues & WORD_LABELS or "wallet" in cues:
        return True
    places = (found.start() for found in _CODE_LIKE.finditer(text)) if cues else ()
    return any(_CUES.keys() & _words(text[max(0, at - 100) : at + 70]) for at in places)


def _words(text: str) -> list[str]:
    text = text.lower()
    words = text.encode(errors="replace").translate(_ONLY_LETTERS).decode().split()
    if not text.isascii():
        words += _LETTERS.findall(" ".join(filterfalse(str.isascii, words)))
    return words + [word for word in _SLASHED if word in text]


def tokenise(text: str, previous: str, known: Glossary = ENGLISH) -> list[Token]:
    earlier = [replace(token, start=-1, end=-1) for token in _tokens(previous, known)]
    tokens = _tokens(text, known)
    for before, token in pairwise(tokens):
        token.glued = before.end == token.start
    _mark_layout(tokens)
    if any(token.kind == "password" for token in (*earlier, *tokens)):
        for token in tokens:  # "blue.whale" is then read as "blue-whale", and not as source code
            if _DOTTED_WORDS.fullmatch(token.word) and token.looks[0] != "address":
                token.word, token.kind, token.looks = _describe(token.word.replace(".", "-"))
    tokens = [*earlier, Token(-1, -1, "", "turn", ("", "", "")), *tokens]
    for before, token in pairwise(tokens):
        token.cue_before = before.kind if before.kind in CUES else before.cue_before
    for after, token in pairwise(reversed(tokens)):
        token.cue_after = after.kind if after.kind in CUES else after.cue_after
    return tokens


def _tokens(text: str, known: Glossary) -> list[Token]:
    if known is ENGLISH:
        return [Token(m.start(), m.end(), *_describe(m[0])) for m in _TOKEN.finditer(text)]
    glosses = known.read(text, _TOKEN)
    latin = is_latin(" ".join(text[g.start : g.end] for g in glosses if g.is_listed))
    return [Token(gloss.start, gloss.end, *_describe_gloss(gloss, latin)) for gloss in glosses]


def _describe_gloss(gloss: Gloss, is_latin_text: bool) -> tuple[str, str, tuple[str, str, str]]:
    if gloss.is_listed:
        return _describe("seven" if gloss.word.isdigit() else gloss.word)
    word, kind, looks = _describe(gloss.word)
    if looks[0] not in ("word", "joined") or word in _KINDS or kind in CUES:
        return word, kind, looks
    # Its ending may tell a verb from a noun. An English word of that spelling would mislead.
    return f"-{word[-2:]}", "latin" if word.isascii() and not is_latin_text else looks[0], looks


def _mark_layout(tokens: list[Token]) -> None:
    """In a list or a table the label stands once, at the top."""
    heading, line = "", list[Token]()
    columns: dict[int, str] = {}
    for last in tokens:
        line.append(last)
        if last.kind != "line" and last is not tokens[-1]:
            continue
        cell, cues = 0, dict[int, str]()
        for token in line:
            token.heading = heading if len(line) < 16 else ""
            token.column = columns.get(cell, "none") if columns else ""
            if token.kind in ("|", ","):
                cell += 1
            elif token.kind in CUES and cues.get(cell, "") not in LABELS:
                cues[cell] = token.kind
        words_only = not any(token.kind in ("digits", "groups", "mixed") for token in line)
        columns = (columns or (cues if words_only and len(line) < 5 * cell else {})) if cell else {}
        if line[0].kind == "#" or (cues and words_only and len(line) < 6):
            heading = cues.get(0, "")
        line = []


@lru_cache(maxsize=20_000)
def _describe(written: str) -> tuple[str, str, tuple[str, str, str]]:
    """Its word, kind and looks."""
    written = written[:80]
    word = written.lower().replace("’", "").replace("'", "").rstrip("!") or written
    shape = (found.lastgroup if (found := _SHAPES.fullmatch(written)) else None) or "mixed"
    if shape == "sign":
        return word[:2], _KINDS.get(word) or _SIGNS.get(word[0], word[0]), ("sign", "", "")
    known = _KINDS.get(word) or word_kinds("parts_of_speech").get(word)
    last = (_LETTERS.findall(word) or [""])[-1]
    # A mistyped cue, or one that ends a name such as DB_PASSWORD.
    cue = _CUES.get(re.sub(r"[\W_]", "", word)) or (word.endswith(last) and _CUES.get(last))
    signs = re.sub(r"[^\W\dA-Z_]", "a", re.sub(r"[^\w#/.-]", "!", written))
    outline = re.sub(r"(.)\1+", r"\1", re.sub(r"\d", "0", re.sub("[A-Z]", "A", signs)))
    size = len(word) if len(word) < 10 else 10 + len(word).bit_length()
    if number := _USUAL_NUMBERS.fullmatch(word):
        outline = str(number.lastgroup)
    elif len(outline) > 4:
        outline = "with " + "".join(sorted(set(outline)))
    return word, known or cue or shape, (shape, f"outline {outline}", f"size {shape} {size}")
