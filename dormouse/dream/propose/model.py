"""The model proposer: what a model found in a batch, turned into proposals for the checker."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from dormouse.dream.gather import Batch
from dormouse.dream.propose.briefing import Briefing
from dormouse.dream.propose.rules import sincere_messages
from dormouse.facts import placement as shelves
from dormouse.facts.check import Proposal, Refusal
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.patterns import is_a, stems
from dormouse.facts.grammar.subjects import Subject, capitalised
from dormouse.facts.staging import StagedChanges
from dormouse.memory import Change, Fact, Message, Place, changes, folded, layout, mask, one_line

_LONGEST_NAME = 60
_LEANS_ON = 4


class FoundFact(BaseModel):
    text: str
    message: str
    quote: str
    about: Literal["profile", "owner", "person", "project", "rule", "reference"]
    name: str = ""
    aliases: list[str] = []
    replaces: list[str] = []
    certain: bool = True
    decision: bool = False


class Merge(BaseModel):
    keep: str
    repeats: list[str]


class Findings(BaseModel):
    facts: list[FoundFact] = []
    merges: list[Merge] = []
    corrections: list[str] = []

    def retiring(self, briefing: Briefing) -> set[str]:
        """The ids of all the facts that it would move to History."""
        named = [id for fact in self.facts for id in fact.replaces]
        return {briefing.facts[id].id for id in named if id in briefing.facts}


def file(findings: Findings, briefing: Briefing, batch: Batch, filing: StagedChanges) -> None:
    earnest = {message for stretch in batch.stretches for message in sincere_messages(stretch)}
    for found in findings.facts:
        message = briefing.messages.get(found.message)
        if message is None or (message.origin == "owner" and message not in earnest):
            filing.add(
                Refusal("speaker", "A fact cited no message that the owner said in earnest.")
            )
            continue
        context = _context(message, batch, filing.known)
        place = _place(found, f"{message.text} {context}", filing.known)
        if isinstance(place, Refusal):
            filing.add(place)
            continue
        proposal = Proposal(
            found.text,
            found.quote,
            message,
            about=place,
            replaces=_still_current(found.replaces, briefing, filing.known),
            marks=("decision",) if found.decision else (),
            certain=found.certain,
            context=context,
        )
        filed = filing.propose(proposal)
        if isinstance(filed, Change) and message.origin == "owner":
            _add_aliases(found.aliases, filed.path, message, filing)
    for merge in findings.merges:
        if kept := _still_current([merge.keep], briefing, filing.known):
            repeats = _still_current(merge.repeats, briefing, filing.known)
            filing.add(filing.checker.merge(kept[0], repeats))


def _context(message: Message, batch: Batch, known: ExistingFacts) -> str:
    """What a quote may lean on: the owner's last words, a question put to them, and known names.

    Not the rest of the assistant's replies: what it made up must not pass for the owner's.
    """
    stretch = next(stretch for stretch in batch.stretches if message in stretch.messages)
    said = stretch.earlier + stretch.messages
    before = said[: said.index(message)][-_LEANS_ON:]
    own = [earlier.text for earlier in before if earlier.origin == "owner"]
    asked = [last.text[-200:] for last in before[-1:] if last.text.rstrip().endswith("?")]
    return mask(" ".join([*own, *asked, *known.cast.names]))


def _place(found: FoundFact, words: str, known: ExistingFacts) -> Place | Refusal | None:
    name = one_line(found.name)
    if found.about == "profile":
        return known.profile
    if found.about == "rule":
        return layout.RULES
    if name.startswith(".") or "/" in name or "\\" in name or len(name) > _LONGEST_NAME:
        return Refusal("path", "A fact named a path, not a note.")
    if not stems(name):
        return None
    if found.about in ("owner", "reference"):
        topic = layout.topic("user" if found.about == "owner" else "reference", capitalised(name))
        same = [
            n
            for n in known.notes.values()
            if n.type == topic.type and folded(n.name) == folded(name)
        ]
        return same[0].place if same else topic
    subjects = known.cast.called(name)
    if len(subjects) > 1:
        return Refusal("path", "A fact was about one of two people with the same name.")
    if subjects:
        return None if subjects[0].kind == "owner" else known.place_of(subjects[0])
    if not stems(name) <= stems(words):
        return Refusal("quote", "A fact was about somebody whom the message does not name.")
    return shelves.new_place(Subject.titled(found.about, capitalised(name)))


def _still_current(
    ids: Sequence[str], briefing: Briefing, known: ExistingFacts
) -> tuple[Fact, ...]:
    """The facts behind the model's ids, less any that were edited while it was thinking."""
    shown = (briefing.facts[id] for id in dict.fromkeys(ids) if id in briefing.facts)
    now = ((old, known.notes[old.path].fact(old.id)) for old in shown if old.path in known.notes)
    return tuple(
        fact for old, fact in now if fact and replace(fact, line=0) == replace(old, line=0)
    )


def _add_aliases(
    aliases: Sequence[str], path: str, message: Message, filing: StagedChanges
) -> None:
    note = filing.known.notes[path]
    new = [
        alias
        for alias in dict.fromkeys(map(one_line, aliases))
        if stems(alias) and "," not in alias and len(alias) <= _LONGEST_NAME
        if folded(alias) in folded(mask(message.text))
        if not filing.known.cast.called(alias) and not is_a("common", alias)
    ]
    if new and (note.is_person or note.is_project):
        reason = f"Said on {message.day}"
        filing.add(changes.set_field(note, "aliases", (*note.aliases, *new), reason=reason))
