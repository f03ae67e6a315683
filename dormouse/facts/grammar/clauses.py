"""Which words of a message the owner asserts in their own voice.

Questions, hypotheses, jokes, drafts, quotations and pasted output are left out here, so that
neither proposer can take them for facts. The patterns are in data/shapes.toml.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dormouse.facts.grammar.patterns import mentions, pattern, stems, table
from dormouse.text.sentences import sentences

_LONGEST_READ = 20_000  # characters of one message
_LONGEST_SENTENCE = 1000
_LONGEST_CLAUSE = 220
_LONGEST_ANNOUNCEMENT = 200
_LONGEST_TITLE = 5  # words: a quoted title is part of a statement, a quoted sentence is not

_FENCED = re.compile(r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)", re.DOTALL)
_QUOTED = re.compile(
    r"\"[^\"]*\"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|(?<!\w)['‘](?:[^'’]|['’]\w)*['’](?!\w)"
)
_MACHINE_LINE = re.compile(
    r"^\s*(?:[>$#|{}<\[]|//|at \S+\(|File \"|Traceback|\d{4}-\d\d-\d\d[T ]\d\d:|\d\d:\d\d:\d\d)"
    r"|\b(?:ERR!?|ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAILED)\b|\w(?:Error|Exception)\b|[;{}]$"
    r"|^\s*(?:error|warning|fatal):| ==? |=>"
)
_QUESTION = re.compile(r"[?？吗呢][^\w?？]*$|ですか|^¿")


@dataclass(frozen=True)
class Clause:
    quote: str
    """In the message's own characters."""
    text: str
    """Without the chatter around it."""
    sentence: str


def asserted(message: str) -> list[Clause]:
    """The clauses of a message that the owner states as true."""
    return [clause for sentence in own_sentences(message) for clause in _plain_clauses(sentence)]


def is_meant(quote: str, message: str) -> bool:
    """Whether the owner asserts these words. It allows more than `asserted` does.

    A model can tell what "Priya told me that she is pregnant" amounts to, where rules cannot.
    """
    meant: set[str] = set()
    for sentence in own_sentences(message):
        if mentions("{supposes}", _straight(sentence)) or _QUESTION.search(sentence):
            clauses = list(_plain_clauses(sentence))
        else:
            clauses = _clauses(sentence)
        for clause in clauses:
            if not pattern("{question}|{feeling}").match(clause.text):
                meant |= stems(clause.quote)
    wanted = stems(quote)
    return 2 * len(wanted & meant) > len(wanted)


def own_sentences(message: str) -> list[str]:
    """The sentences in the owner's own voice, up to where a draft or a paste begins."""
    lines = [line.strip() for line in _FENCED.sub("\n", message[:_LONGEST_READ]).splitlines()]
    lines = [line for line in lines if line]
    whole = _straight("\n".join(lines))
    if pattern("(?m:{letter})").search(whole) or mentions("{retracts}", whole):
        return []
    typed = [line for line in lines if not _MACHINE_LINE.search(line)]
    if len(typed) * 2 < len(lines):
        # Prose in the midst of output is output; only a line of its own at either end is not.
        typed = [line for line in (lines[0], lines[-1]) if line in typed]
    own = []
    for sentence in (part for line in typed for part in sentences(line)):
        if not sentence or len(sentence) > _LONGEST_SENTENCE:
            continue
        if _hands_over(sentence):
            break
        if not _quotes_somebody(sentence):
            own.append(sentence)
    return own


def announces_a_paste(message: str) -> bool:
    """Whether a message ends by promising text that the next one will bring."""
    text = _straight(message.strip())
    brief = len(text) <= _LONGEST_ANNOUNCEMENT and "\n" not in text
    return brief and bool(pattern("{promise}").search(text))


def starts_a_game(message: str) -> bool:
    return bool(pattern("{game}").match(_straight(message[:_LONGEST_ANNOUNCEMENT])))


def takes_back(message: str) -> bool:
    """Whether a message says that the one before it was not meant."""
    brief = len(message) <= _LONGEST_ANNOUNCEMENT
    return brief and bool(pattern("{retraction}").fullmatch(_straight(message)))


def trim(text: str) -> str:
    """Without the "btw" before it and the "lol" after it."""
    text = pattern("{chatter_before}").sub("", " ".join(_straight(text).split()))
    # One piece at a time: a repeated group would take exponential time to fail.
    while trailing := pattern("{chatter_after}").search(text, max(0, len(text) - 30)):
        text = text[: trailing.start()]
    return text


def _hands_over(sentence: str) -> bool:
    """Whether what follows this sentence is a draft, a game or somebody else's text."""
    text = " ".join(_straight(sentence).split())
    return any(pattern(shape).search(text) for shape in table("shapes")["handing_over"]["shapes"])


def _quotes_somebody(sentence: str) -> bool:
    unclosed = sentence.count('"') % 2 or sentence.count("“") != sentence.count("”")
    return bool(unclosed) or any(
        len(quoted.split()) > _LONGEST_TITLE
        or mentions("i|my|we|我|я", quoted)
        or quoted == sentence
        for quoted in _QUOTED.findall(sentence)
    )


def _clauses(sentence: str) -> list[Clause]:
    straight = _straight(sentence)
    cuts = list(pattern("{clause_end}").finditer(straight))
    if pattern(r"{chatter_before}{companion} and i\b").match(straight):
        cuts = [cut for cut in cuts if cut.start() != straight.lower().find(" and i")]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), None]
    quotes = (sentence[start:end].strip() for start, end in zip(starts, ends, strict=True))
    return [Clause(quote, trim(quote), sentence) for quote in quotes]


def _plain_clauses(sentence: str) -> Iterator[Clause]:
    clauses, question = _clauses(sentence), pattern("{question}")
    if _QUESTION.search(sentence) and not any(question.match(one.text) for one in clauses[1:]):
        return
    for clause, following in zip(clauses, [*(one.text for one in clauses[1:]), ""], strict=True):
        unsure = mentions("{supposes}|{hedges}", _straight(clause.quote))
        if unsure or question.match(clause.text) or pattern("{afterthought}").match(following):
            return  # The remaining clauses depend on this one.
        if clause.text and len(clause.text) <= _LONGEST_CLAUSE:
            yield clause


def _straight(text: str) -> str:
    """With typewriter apostrophes. The length, and so every offset, stays the same."""
    return text.replace("’", "'")
