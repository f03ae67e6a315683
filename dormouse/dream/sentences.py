"""Which words of a message the owner asserts in their own voice.

Questions, hypotheses, jokes, drafts, quotations and pasted output are left out here, so that
neither proposer can take them for facts.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dormouse.dream.lexicon import mentions, pattern, stems

_LONGEST_READ = 20_000  # characters of one message
_LONGEST_SENTENCE = 1000
_LONGEST_CLAUSE = 220

_FENCED = re.compile(r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)", re.DOTALL)
# A quoted title is part of a statement; a quoted sentence is somebody else's.
_QUOTED = re.compile(
    r"\"[^\"]*\"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|(?<!\w)['‘](?:[^'’]|['’]\w)*['’](?!\w)"
)
_MACHINE_LINE = re.compile(
    r"^\s*(?:[>$#|{}<\[]|//|at \S+\(|File \"|Traceback|\d{4}-\d\d-\d\d[T ]\d\d:|\d\d:\d\d:\d\d)"
    r"|\b(?:ERR!?|ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAILED)\b|\w(?:Error|Exception)\b|[;{}]\s*$"
    r"|^\s*(?:error|warning|fatal):| ==? |=>"
)
_LETTER = (
    r"(?m)\A\s*(?:dear \w|to whom|(?:hi|hello|hey) (?:all|team|everyone|folks)\b)"
    r"|^\s*(?:from|subject|sent|fwd?):|^-+ ?(?:forwarded|original) message|^on .* wrote:"
    r"|\b(?:regards|sincerely|best wishes|yours truly),"
    r"|^\s*(?:best|cheers|thanks|love),\s*\n\s*\w+(?: \w+)?\s*\Z"
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?…])(?<!\b[DM]r\.)(?<!\bMrs\.)(?<!\bMs\.)(?<!\bSt\.)(?<!\bProf\.)(?<!\be\.g\.)"
    r"(?<!\bam \d\.)(?<!\bam \d\d\.)\s+|(?<=[。！？])",
    re.IGNORECASE,
)
_SUBJECT = r"(?:i|i'?m|i'?ve|we|s?he|it|they|that|there|you|his|her|the \w+ (?:is|was)|ich|я)\b"
_VERB = (
    r"(?:(?:{adverb} )?(?:am|is|are|was|has|have|had|do|does|don'?t|doesn'?t|can'?t|lives?|living"
    r"|works?|working|loves?|hates?|likes?|prefers?|drives?|owns?|plays?|speaks?|takes?|moved"
    r"|joined|started|got|bought|sold|quit|left|switched|went|adopted|grew|never|allergic))\b"
)
_CLAUSE_END = (
    r"\s*[;，；]\s*|\s+[-–—]+\s+|—|,? (?=(?:because|cos|cuz|which|although|though|whereas)\b)"
    rf"|,? (?=who {_VERB})"
    r"|,? but |, (?=so |not sure|maybe |{asks}\b)|,? so (?=" + _SUBJECT + r"|no |don|please)"
    r"|(?:,? (?:and|und|и)|,|:| since| as) (?=(?:{opener},? )*(?:{when},? )?"
    rf"(?:{_SUBJECT}|(?:my|our) (?:\S+ ){{1,3}}{_VERB}))"
    rf"|(?:,? and|,(?! like)) (?={_VERB}|(?!and )[\w']+ {_VERB})"
)
_MOOD = r"(?:(?:i'?m|i am|i feel|i was|feeling|{adverb}|a bit|rather) )+(?:{mood}|low|drained|wiped)\b(?! (?:of|at|with|to)\b)"
_EDGE = r"[\s\W_]*"


@dataclass(frozen=True)
class Clause:
    """A piece of a message, in the message's own characters."""

    quote: str
    sentence: str

    @property
    def text(self) -> str:
        """The quote without the chatter around it."""
        return trim(self.quote)


def trim(text: str) -> str:
    text = " ".join(text.replace("’", "'").split())
    text = pattern(rf"^{_EDGE}(?:{{opener}}(?:[\s,:;!.，–—-]+|$))*").sub("", text)
    return pattern(r"""(?:[\s,]+(?:{closer}|and|but)\b| [:;]-?[()dp]|[^\w)"'”%+#€£$])+$""").sub(
        "", text
    )


def asserted(message: str) -> list[Clause]:
    """The clauses of a message that the owner states as true."""
    return [clause for sentence in own_sentences(message) for clause in _plain_clauses(sentence)]


def own_sentences(message: str) -> list[str]:
    """The sentences in the owner's own voice, up to where a draft or a paste begins."""
    message = message[:_LONGEST_READ]
    if pattern(_LETTER).search(message) or mentions("{retracts}", message):
        return []
    lines = [line for line in _FENCED.sub("\n", message).splitlines() if line.strip()]
    typed = [line for line in lines if not _MACHINE_LINE.search(line)]
    if len(typed) * 2 < len(lines) and len(lines) > 2:
        # Prose in the midst of output is output; only a line of its own at either end is not.
        typed = [line for line in (lines[0], lines[-1]) if line in typed]
    own = []
    for sentence in (part.strip() for line in typed for part in _SENTENCE_END.split(line)):
        if len(sentence) > _LONGEST_SENTENCE:
            continue
        if hands_over(sentence):
            break
        if sentence and not _quotes_somebody(sentence):
            own.append(sentence)
    return own


def hands_over(sentence: str) -> bool:
    """Whether what follows this sentence is a draft, a game or somebody else's text."""
    text = " ".join(sentence.replace("’", "'").split())
    request = (
        r"^(?:{opener}\W+)*(?:please |pls |(?:can|could|would) (?:you|u) (?:please )?|help me )?"
    )
    return bool(
        pattern(request + r"{composes}\b").match(text)
        or pattern(r"\b{introduces}\b(?: (?:from|by|to|for|i|of) [^:]{1,40})?:(?!\d)").search(text)
        or pattern(r"\b(?:here'?s|here is|this is|look at) (?:\S+ ){0,4}{introduces}\b").search(
            text
        )
        or pattern(r"^(?:from|via) [^:]{1,40}:|^(?:imagine|suppose|let'?s say)\b").match(text)
        or starts_a_game(text)
    )


def announces_a_paste(message: str) -> bool:
    """Whether a message ends by promising text that the next one will bring."""
    text = message.strip()
    if len(text) > 200 or "\n" in text:
        return False
    promise = (
        r"\b(?:here'?s|here is|i'?ll (?:paste|send)|pasting) (?:\S+ ){0,5}{introduces}\b[^:]*$"
    )
    return text.endswith(":") or bool(
        pattern(promise).search(text)
        or pattern(r"\b{composes} (?:this|the following)(?: \w+){0,3}\W*$").search(text)
    )


def starts_a_game(text: str) -> bool:
    return bool(
        pattern(r"^\W*(?:{opener}\W+)*(?:let'?s |can we |please )?{role_play}\b").match(text)
    )


def takes_back(message: str) -> bool:
    """Whether a message says that the one before it was not meant."""
    return bool(pattern(r"\W*(?:{opener}\W+)*{retracts}(?:\W+{closer})*\W*").fullmatch(message))


def is_meant(quote: str, message: str) -> bool:
    """Whether the owner says these words in earnest. It allows more than `asserted` does.

    A model can tell what "Priya told me that she is pregnant" amounts to, where rules cannot.
    """
    wanted = stems(quote)
    meant: set[str] = set()
    for sentence in own_sentences(message):
        if mentions("{supposes}", sentence) or _is_question(sentence) or _asks(trim(sentence)):
            meant.update(*(stems(clause.quote) for clause in _plain_clauses(sentence)))
        elif not pattern(_MOOD).match(trim(sentence)):
            meant |= stems(sentence)
        else:
            meant.update(*(stems(clause.quote) for clause in list(_plain_clauses(sentence))[1:]))
    return len(wanted & meant) * 2 > len(wanted)


def _is_question(sentence: str) -> bool:
    return bool(re.search(r"[?？]\W*$|[吗呢]\W*$|ですか|^¿", sentence))


def _quotes_somebody(sentence: str) -> bool:
    unclosed = sentence.count('"') % 2 or sentence.count("“") != sentence.count("”")
    return bool(unclosed) or any(
        len(quoted.split()) > 5 or mentions("i|my|we|我|я", quoted) or quoted == sentence
        for quoted in _QUOTED.findall(sentence)
    )


def _plain_clauses(sentence: str) -> Iterator[Clause]:
    # Offsets are shared: the swap keeps the length.
    straight = sentence.replace("’", "'")
    cuts = [(cut.start(), cut.end()) for cut in pattern(_CLAUSE_END).finditer(straight)]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(sentence)]
    clauses = [Clause(sentence[a:b].strip(), sentence) for a, b in zip(starts, ends, strict=True)]
    if _is_question(sentence) and not any(_asks(clause.text) for clause in clauses[1:]):
        return
    for place, clause in enumerate(clauses):
        text = clause.text
        if _asks(text) or mentions("{supposes}|{hedges}", text):
            return  # what follows hangs on it
        following = clauses[place + 1].text if place + 1 < len(clauses) else ""
        if pattern(r"(?:if|unless|not sure|maybe|i think|i guess|or so)\b").match(following):
            return
        if text and len(text) <= _LONGEST_CLAUSE:
            yield clause


def _asks(text: str) -> bool:
    # "Is" also opens the second half of "Priya lives in York and is vegan".
    return bool(
        pattern(r"(?!is (?!it|there|that|this|my|s?he)|who (?!is|was|has)\w+s\b){asks}\b").match(
            text
        )
    )
