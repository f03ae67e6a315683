"""The model proposer: the request for a batch, and the answer turned into proposals."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import chain, zip_longest
from typing import Literal

from pydantic import BaseModel

from dormouse.dream.context import DreamContext
from dormouse.dream.gather import SHOWN, SHOWN_OF_OTHERS, Batch
from dormouse.dream.orient import Overview
from dormouse.dream.propose.rules import sincere_messages
from dormouse.facts import placement
from dormouse.facts.check import Proposal, Refusal
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.patterns import is_a, stems
from dormouse.facts.grammar.subjects import Subject, capitalised
from dormouse.facts.staging import StagedChanges
from dormouse.memory import Change, Fact, Message, Place, changes, layout, mask, one_line
from dormouse.text.words import fold

CITABLE = ("owner", "forwarded", "document")

_RELATED = 4
_LATEST = 30
_LONGEST_NAME = 60
_CONTEXT_MESSAGES = 4


@dataclass(frozen=True)
class Briefing:
    """A request's text, and the messages and facts behind the short ids in it."""

    text: str
    messages: dict[str, Message]
    facts: dict[str, Fact]


def instructions(name: str) -> str:
    return (files("dormouse.dream") / "prompts" / f"{name}.md").read_text(encoding="utf-8")


def line(**fields: object) -> str:
    """One item as JSON, so that no text can pass for another line. Secrets are masked."""
    shown = {k: mask(v) if isinstance(v, str) else v for k, v in fields.items() if v}
    return json.dumps(shown, ensure_ascii=False)


def within(room: int, lines: Iterable[str]) -> list[str]:
    """The first lines that fit."""
    kept = []
    for text in lines:
        if (room := room - len(text) - 1) < 0:
            break
        kept.append(text)
    return kept


def brief(
    batch: Batch,
    context: DreamContext,
    known: ExistingFacts,
    made: Sequence[Change],
    overview: Overview,
    room: int,
) -> Briefing:
    """`room` is for the notes: the messages of a batch always go in."""
    messages = {f"m{n}": m for n, m in enumerate(batch.messages, 1) if m.origin in CITABLE}
    facts = {
        f"f{n}": fact for n, fact in enumerate(_related(batch, context, known, made, overview), 1)
    }
    notes = known.notes
    on_file = within(
        room * 3 // 4,
        (
            line(id=id, note=notes[f.path].name, said=f.said and str(f.said), text=f.text)
            for id, f in facts.items()
        ),
    )
    sections = {
        "Notes on file": within(room // 5, (line(note=text) for text in overview.index)),
        "Recent dreams (not evidence)": within(room // 20, (line(did=t) for t in overview.reports)),
        "Facts on file": on_file,
        "Messages": list(_conversation(batch, {m.id: id for id, m in messages.items()})),
    }
    text = "\n\n".join(
        "\n".join([f"# {title}", *lines]) for title, lines in sections.items() if lines
    )
    return Briefing(text, messages, dict(list(facts.items())[: len(on_file)]))


def _conversation(batch: Batch, ids: dict[str, str]) -> Iterator[str]:
    for part in batch.slices:
        yield line(session=f"{part.messages[0].time:%A %Y-%m-%d %H:%M}")
        for message in part.earlier + part.messages:
            longest = SHOWN.get(message.origin, SHOWN_OF_OTHERS)
            shown = mask(message.text)[: longest if message.id in ids else SHOWN_OF_OTHERS]
            speaker = None if message.origin == "assistant" else message.speaker
            yield line(id=ids.get(message.id), **{"from": message.origin}, name=speaker, text=shown)


def _related(
    batch: Batch,
    context: DreamContext,
    known: ExistingFacts,
    made: Sequence[Change],
    overview: Overview,
) -> list[Fact]:
    """The current facts that the messages could bear on, the likeliest first."""
    said = [message.text[:1000] for message in batch.messages if message.origin == "owner"]
    recalled = zip_longest(*(context.recall.related_facts(text, _RELATED) for text in said))
    named = known.names.named_in(" ".join(said), "person", "project")
    notes = filter(None, (known.notes.get(known.place_of(subject).path) for subject in named))
    candidates = chain(
        overview.standing,
        filter(None, chain.from_iterable(recalled)),
        # Recall cannot have seen what a preview has filed so far.
        (fact for change in reversed(made[-_LATEST:]) for fact in change.new_facts),
        (fact for note in notes for fact in reversed(note.facts)),
    )
    current = {fact.id: fact for fact in known.current()}
    return list({fact.id: current[fact.id] for fact in candidates if fact.id in current}.values())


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


def file_findings(
    findings: Findings, briefing: Briefing, batch: Batch, staged: StagedChanges
) -> None:
    sincere = {message for part in batch.slices for message in sincere_messages(part)}
    for found in findings.facts:
        message = briefing.messages.get(found.message)
        if message is None or (message.origin == "owner" and message not in sincere):
            staged.add(
                Refusal("speaker", "A fact cited a message that was not your own statement.")
            )
            continue
        context = _context(message, batch, staged.known)
        place = _place(found, f"{message.text} {context}", staged.known)
        if isinstance(place, Refusal):
            staged.add(place)
            continue
        proposal = Proposal(
            found.text,
            found.quote,
            message,
            about=place,
            replaces=_still_current(found.replaces, briefing, staged.known),
            marks=("decision",) if found.decision else (),
            certain=found.certain,
            context=context,
        )
        filed = staged.propose(proposal)
        if isinstance(filed, Change) and message.origin == "owner":
            _add_aliases(found.aliases, filed.path, message, staged)
    for merge in findings.merges:
        if kept := _still_current([merge.keep], briefing, staged.known):
            repeats = _still_current(merge.repeats, briefing, staged.known)
            staged.add(staged.checker.merge(kept[0], repeats))


def _context(message: Message, batch: Batch, known: ExistingFacts) -> str:
    """What a quote may depend on: the owner's last words, a question put to them, and known names.

    Not the rest of the assistant's replies: what it made up must not pass for the owner's.
    """
    part = next(part for part in batch.slices if message in part.messages)
    said = part.earlier + part.messages
    before = said[: said.index(message)][-_CONTEXT_MESSAGES:]
    own = [earlier.text for earlier in before if earlier.origin == "owner"]
    asked = [last.text[-200:] for last in before[-1:] if last.text.rstrip().endswith("?")]
    return mask(" ".join([*own, *asked, *known.names.names]))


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
            n for n in known.notes.values() if n.type == topic.type and fold(n.name) == fold(name)
        ]
        return same[0].place if same else topic
    subjects = known.names.called(name)
    if len(subjects) > 1:
        return Refusal("path", "A fact was about one of two people with the same name.")
    if subjects:
        return None if subjects[0].kind == "owner" else known.place_of(subjects[0])
    if not stems(name) <= stems(words):
        return Refusal("quote", "A fact was about somebody whom the message does not name.")
    return placement.new_place(Subject.titled(found.about, capitalised(name)))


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
    aliases: Sequence[str], path: str, message: Message, staged: StagedChanges
) -> None:
    note = staged.known.notes[path]
    new = [
        alias
        for alias in dict.fromkeys(map(one_line, aliases))
        if stems(alias) and "," not in alias and len(alias) <= _LONGEST_NAME
        if fold(alias) in fold(mask(message.text))
        if not staged.known.names.called(alias) and not is_a("common", alias)
    ]
    if new and (note.is_person or note.is_project):
        reason = f"Said on {message.day}"
        staged.add(changes.set_field(note, "aliases", (*note.aliases, *new), reason=reason))
