"""Changes: the only way that code edits notes. A function here builds one and writes nothing."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from dormouse.lang.encoding import digest, one_line
from dormouse.lang.format import spoken_list
from dormouse.lang.translation import N_, _
from dormouse.memory import layout
from dormouse.memory.formats.fact import KEPT_OUT, PINNED, Fact, Source, Successor, fact_id
from dormouse.memory.formats.header import Value, write_field
from dormouse.memory.formats.message import Message
from dormouse.memory.formats.note import Note

_ANNOTATED = {
    "Updated": N_("Updated “{fact}”"),
    "Dated": N_("Dated “{fact}”"),
    "Split": N_("Split “{fact}”"),
    "Starred": N_("Starred “{fact}”"),
    "Ticked": N_("Ticked “{fact}”"),
    "Quarantined": N_("Quarantined “{fact}”"),
    "Restored": N_("Restored “{fact}”"),
    "Counted a success of": N_("Counted a success of “{fact}”"),
    "Counted a failure of": N_("Counted a failure of “{fact}”"),
    "pin": N_("Pinned to every prompt: “{fact}”"),
    "keep out": N_("Kept out of every prompt, and from agents: “{fact}”"),
    "auto": N_("Reset “{fact}”"),
}


@dataclass(frozen=True)
class Evidence:
    source: Source
    quote: str

    @classmethod
    def of(cls, message: Message, quote: str | None = None) -> "Evidence":
        return cls(Source.of(message), message.text if quote is None else quote)


@dataclass(frozen=True)
class FactEdit:
    """Replaces `before` with `after`, unless the bullet was edited since it was read."""

    before: Fact | None
    after: Fact | None
    skeleton: str = ""
    """The initial text of the note of `after`, if that note does not exist yet."""


@dataclass(frozen=True)
class HeaderEdit:
    path: str
    key: str
    line: str


@dataclass(frozen=True)
class FileEdit:
    """Replaces a whole file, if it still holds `expected`. None means no file."""

    path: str
    expected: str | None
    text: str | None


Edit = FactEdit | HeaderEdit | FileEdit


@dataclass(frozen=True)
class Change:
    kind: str
    path: str
    summary: str
    edits: tuple[Edit, ...]
    reason: str = ""
    evidence: tuple[Evidence, ...] = ()
    id: str = field(default_factory=lambda: f"c{secrets.token_hex(4)}")

    @property
    def facts(self) -> list[Fact]:
        """The facts after the change, the main one first."""
        return [edit.after for edit in self.edits if isinstance(edit, FactEdit) and edit.after]

    @property
    def new_facts(self) -> list[Fact]:
        return [e.after for e in self.edits if isinstance(e, FactEdit) and e.after and not e.before]

    @property
    def old_facts(self) -> list[Fact]:
        """The edited facts as they were before the change."""
        return [edit.before for edit in self.edits if isinstance(edit, FactEdit) and edit.before]

    @property
    def paths(self) -> set[str]:
        whole = {edit.path for edit in self.edits if not isinstance(edit, FactEdit)}
        return whole | {fact.path for fact in self.facts + self.old_facts}

    @property
    def key(self) -> str:
        """Equal for equal edits, so that a dream does not redo a change that was undone."""
        parts = [
            (edit.before and edit.before.id, edit.after and (edit.after.id, edit.after.marks))
            if isinstance(edit, FactEdit)
            else (edit.path, edit.line if isinstance(edit, HeaderEdit) else None)
            for edit in self.edits
        ]
        return digest(self.kind, *parts)


def add(
    place: layout.Place,
    text: str,
    evidence: Sequence[Evidence] = (),
    *,
    reason: str = "",
    said: date | None = None,
    marks: Sequence[str] = (),
    task: bool = False,
) -> Change:
    """A new fact, said on the day of its first evidence unless `said` is given."""
    sources = tuple(dict.fromkeys(item.source for item in evidence))
    fact = Fact(
        id=fact_id(text, sources),
        text=one_line(text),
        path=place.path,
        section=place.section,
        said=said or (sources[0].day if sources else None),
        sources=sources,
        marks=tuple(marks),
        done=False if task else None,
    )
    lifetime = layout.LIFETIMES.get(place.type, 0)
    edit = FactEdit(None, fact, place.skeleton(ttl_days=lifetime))
    told = _("Added “{fact}”")
    return Change("add", place.path, told.format(fact=fact.text), (edit,), reason, tuple(evidence))


def supersede(old: Sequence[Fact], new: Change, until: date | None = None) -> Change:
    """`new`, made by `add`, takes the place of the `old` facts, which move to History."""
    fact = _with_choice_of(old, new.facts[0])
    new = _with_fact(new, fact, new.summary)
    edits = tuple(FactEdit(each, _retired(each, until or fact.said, fact)) for each in old)
    summary = _replaces(fact, old)
    return replace(new, kind="supersede", summary=summary, edits=new.edits + edits)


def outdated(new: Change, successor: Fact) -> Change:
    """`new`, made by `add`, was said before `successor`, so it goes straight to History."""
    fact = _retired(new.facts[0], successor.said, successor)
    return _with_fact(new, fact, _("Added “{fact}” to History").format(fact=fact.text))


def propose(new: Change, why: str, replaces: Fact | None = None) -> Change:
    """`new`, made by `add`, waits under Pending review. `why` is one word, such as `forwarded`."""
    fact = _pending(new.facts[0], why).marked(replaces=replaces and replaces.id)
    return replace(
        _with_fact(new, fact, _("“{fact}” waits for review").format(fact=fact.text)), kind="propose"
    )


def hold(fact: Fact, why: str, *, reason: str = "") -> Change:
    """Move a fact that is in doubt to Pending review."""
    told = _("“{fact}” waits for review")
    return _edit("hold", told.format(fact=fact.text), fact, _pending(fact, why), reason)


def approve(
    fact: Fact, note: Note, replaces: Fact | None = None, *, reason: str = "", section: str = ""
) -> Change:
    """Make a pending fact of `note` current, retiring the one that it `replaces`."""
    approved = replace(fact, section=section or note.place.section, status="current")
    approved = approved.marked(review=None, replaces=None)
    change = _edit("approve", _("Approved “{fact}”").format(fact=fact.text), fact, approved, reason)
    if replaces is None:
        return change
    retired = FactEdit(replaces, _retired(replaces, fact.said, approved))
    summary = _replaces(fact, [replaces])
    return replace(change, summary=summary, edits=(*change.edits, retired))


def reject(fact: Fact, *, reason: str = "") -> Change:
    """Remove a fact that was never true. The change history keeps it, for undo."""
    return _edit("reject", _("Rejected “{fact}”").format(fact=fact.text), fact, None, reason)


def retire(
    fact: Fact,
    until: date,
    evidence: Sequence[Evidence] = (),
    *,
    reason: str = "",
    successor: Fact | None = None,
) -> Change:
    """Move a fact that stopped being true to History."""
    after = _retired(fact, until, successor)
    return _edit(
        "retire", _("Retired “{fact}”").format(fact=fact.text), fact, after, reason, evidence
    )


def merge(kept: Fact, repeats: Sequence[Fact], *, reason: str = "") -> Change:
    """`kept` takes over the sources of its repeats, which move to History."""
    sources = dict.fromkeys(source for fact in (kept, *repeats) for source in fact.sources)
    edits = (
        FactEdit(kept, _with_choice_of(repeats, replace(kept, sources=tuple(sources)))),
        *(FactEdit(fact, _retired(fact, None, kept).marked(merged=True)) for fact in repeats),
    )
    summary = _("Merged {old} into “{fact}”").format(old=_quoted(repeats), fact=kept.text)
    return Change("merge", kept.path, summary, edits, reason)


def annotate(
    before: Fact,
    after: Fact,
    evidence: Sequence[Evidence] = (),
    *,
    reason: str = "",
    verb: str = "Updated",
) -> Change:
    """Rewrite one bullet. `after` is `before.marked(...)` or `replace(before, ...)`."""
    summary = _(_ANNOTATED[verb]).format(fact=after.text)
    return _edit("annotate", summary, before, after, reason, evidence)


def move(fact: Fact, place: layout.Place, *, reason: str = "") -> Change:
    section = place.section if fact.status == "current" else fact.section
    edit = FactEdit(fact, replace(fact, path=place.path, section=section), place.skeleton())
    told = _("Moved “{fact}” to {note}")
    return Change("move", place.path, told.format(fact=fact.text, note=place.name), (edit,), reason)


def set_field(note: Note, key: str, value: Value, *, reason: str = "") -> Change:
    """Set one key of the frontmatter, such as `last_verified` or `aliases`."""
    edit = HeaderEdit(note.path, key, write_field(key, value))
    told = _("{note} now has {line}")
    return Change("set", note.path, told.format(note=note.name, line=edit.line), (edit,), reason)


def create(path: str, text: str, summary: str, evidence: Sequence[Evidence] = ()) -> Change:
    """A whole new note. It never overwrites one."""
    return Change("create", path, summary, (FileEdit(path, None, text),), evidence=tuple(evidence))


def rename(note: Note, path: str) -> Change:
    edits = (FileEdit(path, None, note.text), FileEdit(note.path, note.text, None))
    return Change(
        "rename", path, _("Renamed {old} to {new}").format(old=note.path, new=path), edits
    )


def _edit(
    kind: str,
    summary: str,
    before: Fact,
    after: Fact | None,
    reason: str,
    evidence: Sequence[Evidence] = (),
) -> Change:
    return Change(kind, before.path, summary, (FactEdit(before, after),), reason, tuple(evidence))


def _with_fact(new: Change, fact: Fact, summary: str) -> Change:
    edit = new.edits[0]
    assert isinstance(edit, FactEdit)
    return replace(new, summary=summary, edits=(replace(edit, after=fact),))


def _with_choice_of(old: Sequence[Fact], fact: Fact) -> Fact:
    """A fact that replaces one that was pinned, or kept out of the prompt, is so too."""
    chosen = [mark for each in (fact, *old) for mark in (KEPT_OUT, PINNED) if each.has(mark)]
    return fact.marked(**{chosen[0]: True}) if chosen else fact


def _retired(fact: Fact, until: date | None, successor: Fact | None) -> Fact:
    link = Successor(successor.id, successor.path) if successor else None
    retired = replace(fact, section=layout.HISTORY, status="superseded", successor=link)
    return retired.marked(until=until, review=None, replaces=None, current=None)


def _pending(fact: Fact, why: str) -> Fact:
    return replace(fact, section=layout.PENDING, status="pending").marked(review=why, current=None)


def _replaces(fact: Fact, old: Sequence[Fact]) -> str:
    return _("“{fact}” replaces {old}").format(fact=fact.text, old=_quoted(old))


def _quoted(facts: Sequence[Fact]) -> str:
    return spoken_list(f"“{fact.text}”" for fact in facts)
