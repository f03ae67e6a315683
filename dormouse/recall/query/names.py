"""Parsing a message into a `Question`, by the names in the notes and those that it has itself."""

import difflib
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from dormouse.lang.encoding import one_line
from dormouse.lang.language import asked_terms
from dormouse.lang.words import fold, terms, words
from dormouse.memory import Fact, Message, Note, NoteLookup, layout, mask
from dormouse.recall.index.passages import Passage, of_note
from dormouse.recall.query import question
from dormouse.recall.query.question import Cue, Question
from dormouse.recall.query.relations import Relations
from dormouse.recall.query.watchlist import Mention, WatchList, short_forms

if TYPE_CHECKING:
    from spacy.language import Language

Successors = Mapping[str, str]
"""Maps a superseded fact's id, or its source's, to the id of the current fact that replaced it."""

_CARRIED_OVER = 0.5
_MOST_PEOPLE = 6
_MOST_CALLED = 12
_CAPITALISED = re.compile(r"(?<=\w )(?!May|March|April|June|July|August)[A-Z][a-z]{2,}")
_NOT_NAMES = {"", "user", "assistant", "owner", "me", "you", "unknown", "dormouse", "photo"}
_NAMES = {"PERSON", "ORG", "GPE", "LOC", "FAC", "PRODUCT", "EVENT", "WORK_OF_ART"}
_HOST = re.compile(r"\b(?:https?://(?:[^\s/@]+@)?(?:www\.)?|www\.)([\w.-]*\w)", re.IGNORECASE)
_URL = re.compile(r"\b(?:https?://|www\.)\S+", re.IGNORECASE)
_PATH = re.compile(
    r"(?<![\w/\\.-])(?:(?:~|\.{1,2}|[A-Za-z]:)?(?:[/\\][\w.-]*\w){2,}|~/[\w.-]*\w"
    r"|[\w.-]+(?:[/\\][\w.-]+)+\.[A-Za-z]\w{0,4}\b)"
)
_CAPITAL = re.compile(r"\b[A-Z]\w+")
_LONGEST_READ = 600  # characters that spaCy reads: its time grows with them


@dataclass(frozen=True)
class Watched:
    """A person's or project's note, whose names are looked for in every message."""

    path: str
    name: str
    is_person: bool
    names: tuple[str, ...] = field(compare=False)


class Names:
    """Lookups derived from the notes. Rebuilt whenever a note changes."""

    def __init__(self, lookup: NoteLookup) -> None:
        notes = [note for note in lookup.all() if not note.generated]
        watched = [pair for note in notes for pair in _watched(note)]
        self.watched = WatchList(watched)
        self._by_path = {watched.path: watched for _, watched in watched}
        self.notes = notes
        self.relations = Relations(notes)
        self.standing = lookup.standing()
        self.sources = {
            fact.id: {source.id for source in fact.sources} for n in notes for fact in n.facts
        }
        """By fact id, the ids of the messages that it was taken from."""
        profiles = (note for note in notes if layout.type_of(note.path) == "profile")
        self._introduction = [p for n in profiles for p in of_note(n, {}) if p.kind == "text"]
        self.successors = _successors([fact for note in notes for fact in note.facts])
        self._outdated = _outdated(notes)
        current = (fact for note in notes for fact in note.facts if fact.status == "current")
        self.threads = [fact.id for fact in current if fact.has("open")]

    def people_in(self, text: str) -> set[str]:
        """The paths of the notes of those whom it means, by name or by relation."""
        holders = (self.relations.holders(role) for role in self.relations.roles_in(text))
        return {note.path for note in self.watched.named_in(text) if note.is_person}.union(*holders)

    def people_called(self, name: str) -> set[str]:
        """The same for a text that is one name or relation, and nothing more."""
        if mentions := self.watched.mentions(name):
            return self.people_in(name) if len(terms(name)) <= len(mentions) else set()
        return self.people_in(f"my {name}")

    def in_system_prompt(self, introduction: str) -> set[str]:
        """The ids of the standing rules, and of the profile's prose that is in `introduction`."""
        shown = (p for p in self._introduction if one_line(p.text) in one_line(introduction))
        return {rule.id for rule in self.standing.rules} | {passage.id for passage in shown}

    def with_outdated_mark(self, passage: Passage) -> Passage:
        """Mark a message as outdated if a fact taken from it has been superseded."""
        mark = self._outdated.get(passage.source)
        return replace(passage, marks=(*passage.marks, mark)) if mark else passage

    def parse(
        self,
        text: str,
        subject: str,
        context: str,
        now: datetime,
        speakers: Collection[str],
        nlp: "Language | None",
    ) -> Question:
        """`subject` and `context` are from the last turns, if the message continues them."""
        both = f"{subject} {text}".strip()
        cues = question.cues_in(both)
        mentions = self.watched.mentions(text) or self.watched.mentions(subject)
        mentions = mentions or self.watched.mentions(context)[:1]
        notes = list(dict.fromkeys(note for mention in mentions for note in mention.named))
        roles = (
            self.relations.roles_in(both)
            if Cue.GENERAL_KNOWLEDGE not in cues or Cue.PERSONAL in cues
            else []
        )
        holders = (path for role in roles for path in self.relations.holders(role))
        notes = list(dict.fromkeys([*notes, *(self._by_path[path] for path in holders)]))
        talkers = _speakers(tuple(speakers))
        # A speaker named in this message replaces one named in the earlier turns.
        for named_in in (text, subject):
            spoken = talkers.mentions(named_in)
            spoken += [] if notes else _fuzzy_mentions(named_in, speakers, spoken)
            if spoken:
                break
        names = tuple(dict.fromkeys(named_in[m.start : m.end] for m in spoken))
        known = [note.name for note in notes] + list(names)
        written = [both[m.start : m.end] for m in self.watched.mentions(both)]
        others = literals(both)
        others += proper_names(nlp, both, [*known, *written, *others]) if nlp else []
        found = {fold(name): name for name in reversed([*known, *others])}

        # "Hubby" is searched for as "husband" too, unless a note says who that is.
        unfiled = (role.name for role in roles if not self.relations.holders(role))
        also_called = [*(name for note in notes[:2] for name in note.names[:1]), *unfiled]
        called = [short_forms(note.name)[:2][-1] for note in notes if note.is_person]
        called += [name for role in roles for name in (role.name, *role.includes)]
        role_words = [word for role in roles for word in (*role.words, *role.after_my)]
        shares = dict.fromkeys(
            [*asked_terms(subject), *terms(" ".join(also_called))], _CARRIED_OVER
        )
        shares |= dict.fromkeys(asked_terms(text), 1.0)
        for term in terms(" ".join([*names, *(n for m in spoken for n in m.named)])):
            shares.pop(term, None)
        if Cue.VAGUE in cues:
            shares = {}
        return Question(
            text=both,
            today=now.date(),
            terms=shares,
            cues=cues,
            periods=question.periods_of(text, now),
            entities=tuple(found.values())[::-1],
            names=names,
            speakers=tuple(dict.fromkeys(name for m in spoken for name in m.named)),
            people=tuple(note.path for note in notes if note.is_person)[:_MOST_PEOPLE],
            projects=tuple(note.path for note in notes if not note.is_person)[:_MOST_PEOPLE],
            called=tuple(called[:_MOST_CALLED]),
            people_terms=frozenset(
                terms(" ".join([*called, *role_words, *(n.name for n in notes if n.is_person)]))
            ),
        )


def carried_over(
    text: str, recent: Sequence[Message], is_follow_up: Callable[[], bool]
) -> tuple[str, str]:
    """The owner's subject and the last reply, if `text` is a follow-up to them.

    `is_follow_up` asks the classifier, for a short message whose wording does not tell.
    """
    earlier = list(recent)
    while earlier and not earlier[-1].by_assistant and earlier[-1].text.strip() in text:
        earlier.pop()
    if not earlier or Cue.VAGUE in question.cues_in(text):
        return "", ""
    if not (question.continues(text) or (question.is_short(text) and is_follow_up())):
        return "", ""
    said = [mask(message.text) for message in earlier[-8:] if not message.by_assistant]
    return question.subject(said), earlier[-1].text[:600]


def _outdated(notes: list[Note]) -> dict[str, str]:
    facts = {fact.id: fact for note in notes for fact in note.facts}
    holding = {s.id for fact in facts.values() if fact.status == "current" for s in fact.sources}
    marks = {}
    for fact in facts.values():
        if fact.status == "superseded":
            successor = facts.get(fact.successor.id) if fact.successor else None
            # A fact that was merged into another passes on its sources, which are not outdated.
            for source in set(fact.sources) - set(successor.sources if successor else ()):
                marks[source.id] = "partly-outdated" if source.id in holding else "outdated"
    return marks


def _watched(note: Note) -> list[tuple[str, Watched]]:
    if not note.by_owner or not (note.is_person or note.is_project):
        return []
    watched = Watched(note.path, note.name, note.is_person, note.names)
    if note.is_person:
        names = [*note.names, *short_forms(note.name)]
    else:
        # "project_kestrel.md" and "Project Kestrel" are both called kestrel.
        bare = (" ".join(w for w in n.split() if w.lower() != "project") for n in note.names)
        names = [*note.names, *bare]
    return [(name, watched) for name in names]


@lru_cache(maxsize=2)
def _speakers(speakers: tuple[str, ...]) -> WatchList[str]:
    people = _people(speakers)
    return WatchList((form, name) for name in people for form in short_forms(name)[:2])


def _fuzzy_mentions(
    text: str, speakers: Collection[str], exact: list[Mention[str]]
) -> list[Mention[str]]:
    """Speakers named by a prefix or with a typo: Mel for Melanie, Jonatan for Jonathan."""
    firsts = {short_forms(name)[:2][-1].casefold(): name for name in _people(speakers)}
    found = []
    for word in _CAPITALISED.finditer(text):
        written = word[0].casefold()
        if not any(mention.start <= word.start() < mention.end for mention in exact):
            close = [first for first in firsts if first.startswith(written)]
            close += difflib.get_close_matches(written, firsts, 1, 0.8) if len(written) > 4 else []
            if len(set(close)) == 1:
                found.append(Mention((firsts[close[0]],), *word.span()))
    return found


def _people(speakers: Collection[str]) -> list[str]:
    return [name for name in speakers if name.casefold() not in _NOT_NAMES]


def _successors(facts: Sequence[Fact]) -> Successors:
    by_id = {fact.id: fact for fact in facts}
    found: dict[str, str] = {}
    for old in (fact for fact in facts if fact.status == "superseded"):
        new, passed = old, set()
        # A hand edit can make the links go round in a circle.
        while new.successor and new.successor.id in by_id and new.id not in passed:
            passed.add(new.id)
            new = by_id[new.successor.id]
        if new.status == "current":
            outdated = set(old.sources) - set(new.sources)
            found |= dict.fromkeys([old.id, *(source.id for source in outdated)], new.id)
    return found


def literals(text: str) -> list[str]:
    """Hosts, paths and identifiers, which must match exactly."""
    prose = _URL.sub(" ", text)
    paths = _PATH.findall(prose)
    prose = _PATH.sub(" ", prose)
    codes = [prose[word.start : word.end] for word in words(prose) if word.exact]
    return [*(host.lower() for host in _HOST.findall(text)), *paths, *codes]


def proper_names(nlp: "Language", text: str, known: list[str]) -> list[str]:
    """Names that are on no watch-list, as spaCy finds them."""
    text = text[:_LONGEST_READ]
    # spaCy relies on capitals, so skip it when every capitalised word is already known.
    unknown = [c for c in _CAPITAL.findall(text) if words(c) and not any(c in k for k in known)]
    if not unknown or not nlp.has_pipe("ner"):
        return []
    document = nlp.make_doc(text)
    for name, pipe in nlp.pipeline:
        if name == "ner" or "ner" in getattr(pipe, "listening_components", ()):
            document = pipe(document)
    found = (entity.text for entity in document.ents if entity.label_ in _NAMES)
    return [re.sub(r"^the |['’]s$", "", name) for name in found]
