"""Passages, the unit of search and citation, and how journal days and notes become them."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from enum import IntFlag, auto
from functools import lru_cache
from itertools import compress, pairwise
from pathlib import PurePosixPath
from typing import Literal

from dormouse.lang.dates import Period, periods_in
from dormouse.lang.encoding import split_lines
from dormouse.lang.folders import either
from dormouse.lang.words import terms
from dormouse.memory import Day, Fact, Heading, Message, Note, layout, mask
from dormouse.memory.formats.fact import iso_date
from dormouse.memory.formats.origin import Attributed
from dormouse.memory.secrets import Secrets
from dormouse.recall.index.splitting import split, without_base64

Kind = Literal["message", "fact", "text", "card"]
"""`text` is a note's prose. A `card` stands for a note itself: its name and frontmatter."""

THREAD_BITS = 22
"""`place` and `turn` hold a thread's number above this many bits, and a count below."""

_TURN_GAP = 300  # seconds within which a speaker's messages make one turn
_LONGEST_TURN = 8
_LATE_REPLY = 12 * 3600
_APART = 16  # turns between one fact and the next, so that neither is the other's context
_LONGEST_CARD = 2000
_JOURNAL_LINK = re.compile(r"(?: ·)? ?\(?\[[^][]*\]\([^()\s]*#\^[mf][0-9a-f]{12}\)\)?")
_OUR_KEYS = (
    *("name", "description", "type", "ttl_days", "last_verified", "pinned", "generated"),
    *("aliases", "origin", "received", "fingerprint"),
)
_STATUS_OF_SECTION = {"history": "superseded", "pending": "pending"}
_ONLY_FILING = {name.casefold() for name in (layout.HISTORY, layout.PENDING, layout.WHO)}


@dataclass(frozen=True, slots=True)
class Passage(Attributed):
    id: str
    source: str
    """The id of its message or fact. Only the later parts of a long one differ from it."""
    path: str
    text: str
    heading: str = ""
    speaker: str = ""
    kind: Kind = "message"
    origin: str = "owner"
    marks: tuple[str, ...] = ()
    day: date | None = None
    until: date | None = None
    """When a superseded fact stopped being true."""
    expires: date | None = None
    """When its note's `ttl_days` run out."""
    moment: int = 0
    """Seconds since 1970, for a message."""
    place: int = 0
    """Its position in its thread: a session, or a note."""
    turn: int = 0
    """Shared by a run of messages from one speaker."""
    fresh: int = 0
    """How many of its terms are new to its thread."""
    situations: str = ""
    """For a fact, when it will matter, one situation to a line. Searched, but never shown."""

    @property
    def thread(self) -> int:
        return self.place >> THREAD_BITS

    @property
    def trigger(self) -> str:
        """The situation that a lesson is for: it is worded "When <trigger>: <advice>"."""
        if "lesson" not in self.marks:
            return ""
        return re.sub(r"(?i)^when(ever)? ", "", self.text.partition(": ")[0])

    @property
    def wording(self) -> str:
        """The text that is embedded."""
        if self.trigger:
            return self.trigger
        subject = self.speaker if self.kind == "message" else self.heading
        return f"{subject}: {self.text}" if subject and self.kind != "card" else self.text

    @property
    def is_own(self) -> bool:
        """Whether it is in the owner's words."""
        return self.by_owner and self.kind != "card"

    @property
    def digest(self) -> bytes:
        """Passages with the same digest share their vectors."""
        own = f"\0{self.kind == 'fact'}{self.situations}" if self.is_own else ""
        return digest(self.wording + own)


class Trait(IntFlag):
    """Yes-or-no properties of a passage, computed when it is indexed."""

    NOTE = auto()
    PERSON = auto()
    ASSISTANT = auto()
    SUPERSEDED = auto()
    PENDING = auto()
    IMPORTANT = auto()
    CARD = auto()
    LESSON = auto()
    ASKS = auto()
    ENDS_ASKING = auto()
    FIRST_PERSON = auto()
    TIME_WORDS = auto()
    NUMBERS = auto()
    SUMMARY = auto()
    OPEN_TASK = auto()
    DONE = auto()
    FACT = auto()
    PERSON_NOTE = auto()
    OWN = auto()


_I = frozenset({"i", "im", "my", "me", "we", "our"})
FIRST_PERSON = re.compile(rf"\b(?:{'|'.join(sorted(_I))})\b|{either('recall', 'first_person')}")
_TIME_WORDS = frozenset(
    "tomorrow tonight ago last next recently just weekend week month year years since".split()  # noqa: SIM905
)
_NUMBERS = frozenset("two three four five six seven eight nine ten twelve".split())  # noqa: SIM905
_WORD, _DIGIT, _A_DAY = map(re.compile, (r"\w+", r"\d", r"day\b(?<=\wday)"))
_OPENS_ASKING = re.compile(r"(what|how|where|when|who|why|do you|did you|are you)\b")
_ENDS_ASKING = re.compile(r"[?？]\W*$")


def traits(passage: Passage) -> Trait:
    text = passage.text.lower()
    said, has_mark = set(_WORD.findall(text)), "?" in text or "？" in text
    held = {
        Trait.ASKS: has_mark or _OPENS_ASKING.match(text),
        Trait.ENDS_ASKING: has_mark and _ENDS_ASKING.search(text),
        Trait.FIRST_PERSON: said & _I or FIRST_PERSON.search(text),
        Trait.TIME_WORDS: said & _TIME_WORDS or _A_DAY.search(text),
        Trait.NUMBERS: said & _NUMBERS or _DIGIT.search(text),
        Trait.NOTE: passage.kind != "message",
        Trait.PERSON: bool(passage.speaker) and _is_by_a_person(passage),
        Trait.SUMMARY: passage.is_summary,
        Trait.OPEN_TASK: "open" in passage.marks
        and not {"superseded", "archived"} & {*passage.marks},
        Trait.DONE: "done" in passage.marks,
        Trait.FACT: passage.kind == "fact",
        Trait.OWN: passage.is_own,
        Trait.PERSON_NOTE: "person" in passage.marks,
        Trait.CARD: passage.kind == "card",
        Trait.ASSISTANT: passage.by_assistant,
        Trait.SUPERSEDED: "superseded" in passage.marks,
        Trait.PENDING: "pending" in passage.marks,
        Trait.IMPORTANT: "important" in passage.marks,
        Trait.LESSON: "lesson" in passage.marks,
    }
    return Trait(sum(trait for trait, holds in held.items() if holds))


def _is_by_a_person(passage: Passage) -> bool:
    forwarded = passage.is_passed_on and not passage.is_document
    return passage.by_owner or passage.by_other or forwarded


def refers_to(passage: Passage) -> Period | None:
    """The shortest period that the text mentions."""
    if passage.day is None or passage.by_assistant:
        return None
    periods = periods_in(passage.text, passage.day)
    return min(periods, key=lambda period: period.end - period.start, default=None)


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).digest()


def thread_start(*names: object) -> int:
    """The first place of the thread with these names, the same in every index."""
    return int.from_bytes(digest(repr(names))[:5]) << THREAD_BITS


def of_day(day: Day) -> list[Passage]:
    passages = [p for thread in _threads(day.messages) for p in _of_thread(thread, day.path)]
    by_hand = "\n".join(line for _, line in day.loose)
    blank = Passage("", "", day.path, "", kind="text", day=_day_of(day.path))
    return passages + _numbered(list(_prose(mask(without_base64(by_hand)), blank)), day.path)


def of_note(note: Note, situations: Mapping[str, str]) -> list[Passage]:
    """`situations` is by fact id. MEMORY.md gives no passage, since it only repeats the notes."""
    if note.path == layout.INDEX or note.type == "routine":  # an instruction, not a memory
        return []
    origin = "summary" if note.generated else note.origin
    agent = note.path.split("/")[1] if note.by_agent and note.path.count("/") > 1 else ""
    dated = note.value("date") or note.value("created") or note.value("received")
    day = _day_of(note.path) or _day_in(dated)
    blank = Passage(
        *("", "", note.path, "", mask(note.name)[:120], agent, "text", origin),
        marks=tuple(compress(("archived", "person"), (note.archived, note.is_person))),
        day=day or note.last_verified,
        expires=note.expires,
    )
    secrets = Secrets()
    texts = [secrets.mask(fact.text, fact.id) for fact in note.facts]
    secrets.mask_note(note)
    passages = [_card(note, blank, secrets)]
    for fact, text in zip(note.facts, map(secrets.mask_known, texts), strict=True):
        passages += _of_fact(fact, text, replace(blank, situations=situations.get(fact.id, "")))
    for headings, text in _sections(note):
        kinds = [note.section_kind(heading.text) for heading in headings]
        if "evidence" not in kinds:
            ours = [_STATUS_OF_SECTION[kind] for kind in kinds if kind]
            titles = (re.sub(r"\\(?=[\W_])", "", heading.text) for heading in headings)
            below = (title for title in titles if title != note.name)
            section = replace(
                blank, heading=_path(blank.heading, *below), marks=(*blank.marks, *ours)
            )
            passages += _prose(secrets.mask(without_base64(text)), section)
    return _numbered(passages, note.path)


def clear_text_cache() -> None:
    _parts.cache_clear()
    cached_terms.cache_clear()


@lru_cache(maxsize=4096)
def cached_terms(text: str) -> list[str]:
    """A passage's terms are needed when it is made, and again when it is stored."""
    return terms(text)


@lru_cache(maxsize=1024)
def _parts(text: str) -> list[tuple[str, frozenset[str]]]:
    """Cached, because today's file is read again after every message."""
    return [(part, frozenset(cached_terms(part))) for part in split(without_base64(text))]


def _threads(messages: list[Message]) -> list[list[Message]]:
    """Group messages by session. A person's late reply stays with the message that it answers."""
    threads: dict[str, list[list[Message]]] = defaultdict(list)
    for message in messages:
        earlier = threads[message.conversation]
        if earlier and _same_thread(earlier[-1][-1], message):
            earlier[-1].append(message)
        else:
            earlier.append([message])
    return [thread for conversation in threads.values() for thread in conversation]


def _same_thread(last: Message, message: Message) -> bool:
    people = all(one.by_owner or one.by_other for one in (last, message))
    replies = people and last.speaker != message.speaker and not message.opens_session
    return message.follows(last) or (replies and _gap(last, message) < _LATE_REPLY)


def _gap(earlier: Message, later: Message) -> float:
    return later.time.timestamp() - earlier.time.timestamp()


def _of_thread(thread: list[Message], path: str) -> Iterator[Passage]:
    place = turn = thread_start(path, thread[0].id)
    run, seen = 0, set[str]()
    texts = Secrets().mask_messages(thread)
    for (last, message), masked in zip(pairwise([thread[0], *thread]), texts, strict=True):
        same = message.has_author_of(last)
        if not same or run == _LONGEST_TURN or _gap(last, message) > _TURN_GAP:
            turn, run = turn + 1, 0
        run += 1
        if message.is_document and message.medium == "document":
            continue  # only the opening of a document, whose note is indexed whole
        for number, (text, found) in enumerate(_parts(masked)):
            yield Passage(
                *(_part_id(message.id, number), message.id, path, text),
                speaker=message.speaker,
                origin=message.origin,
                marks=("photo",) if message.medium == "photo" and message.is_document else (),
                day=message.day,
                moment=int(message.time.timestamp()) or 1,
                place=place,
                turn=turn,
                fresh=len(found - seen),
            )
            place += 1
            # A term counts as new even if the assistant has used it.
            seen |= found if not message.by_assistant else set()


def _part_id(source: str, number: int) -> str:
    return f"{source}.{number + 1}" if number else source


def _of_fact(fact: Fact, masked: str, blank: Passage) -> Iterator[Passage]:
    marks = [m for m in ("important", "decision", "lesson", "quarantined") if fact.has(m)]
    marks += [] if fact.status == "current" else [fact.status]
    marks += [] if fact.done is None else ["done" if fact.done else "open"]
    marks += [f"due:{fact.due}"] if fact.due else []
    section = "" if fact.section.casefold() in _ONLY_FILING else fact.section
    for number, (text, found) in enumerate(_parts(masked)):
        yield replace(
            blank,
            id=_part_id(fact.id, number),
            source=fact.id,
            text=text,
            heading=_path(blank.heading, section),
            kind="fact",
            marks=(*blank.marks, *marks),
            day=fact.said or _day_of(fact.path),
            until=fact.until,
            fresh=len(found),
        )


def _card(note: Note, blank: Passage, secrets: Secrets) -> Passage:
    """The note's names and frontmatter, without Dormouse's own keys."""
    others = (note.value(key) for key in note.header if key not in _OUR_KEYS)
    said = [", ".join(note.names), note.description, *others]
    text = secrets.mask("; ".join(filter(None, said)))[:_LONGEST_CARD]
    id = _text_id(note.path, "")
    return replace(blank, id=id, source=id, text=text, kind="card", fresh=3)


def _sections(note: Note) -> Iterator[tuple[list[Heading], str]]:
    """The text that is not a fact, with the headings above it."""
    lines = split_lines(note.visible)
    for fact in note.facts:
        lines[fact.line - 1 : fact.end] = [""] * (fact.end - fact.line + 1)
    above: list[Heading] = []
    start = note.header_lines
    for heading in note.headings:
        yield above, "".join(lines[start : heading.line - 1])
        above, start = [*(h for h in above if h.level < heading.level), heading], heading.line
    yield above, "".join(lines[start:])


def _prose(text: str, blank: Passage) -> Iterator[Passage]:
    text = _JOURNAL_LINK.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    if blank.is_document:
        text = re.sub(r"(?m)^> ?", "", text)  # it is filed as a quotation
    for part in split(text):
        if found := terms(part):
            id = _text_id(blank.path, blank.heading + part)
            yield replace(blank, id=id, source=id, text=part, fresh=len(found))


def _numbered(passages: list[Passage], path: str) -> list[Passage]:
    start = thread_start(path)
    return [
        replace(passage, place=start + number, turn=start + _APART * (number % 2**18))
        for number, passage in enumerate(passages)
    ]


def _text_id(path: str, text: str) -> str:
    return f"p{digest(f'{path} {text}').hex()[:12]}"


def _path(*headings: str) -> str:
    return mask(" › ".join(filter(None, headings)))[:200]


def _day_of(path: str) -> date | None:
    stem = PurePosixPath(path).stem
    return _day_in(f"{stem}-01" if re.fullmatch(r"\d{4}-\d\d", stem) else stem)


def _day_in(text: str) -> date | None:
    return iso_date(text[:10].replace("/", "-").ljust(10))
