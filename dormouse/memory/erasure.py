"""Working out what forgetting takes from the journal and the notes. It writes nothing."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from dormouse.memory import layout
from dormouse.memory.entry import Day, write_entry
from dormouse.memory.fact import Fact, rewritten
from dormouse.memory.header import field_span, write_field
from dormouse.memory.journal import Journal
from dormouse.memory.markup import unescape
from dormouse.memory.message import Message
from dormouse.memory.note import Note
from dormouse.memory.phrase import Phrases
from dormouse.memory.tree import Tree, Write
from dormouse.text.encoding import decode, digest, encoding_of, split_lines

_OUR_KEYS = ("type", "ttl_days", "last_verified", "pinned", "archived", "generated", "origin")
_OUR_HEADINGS = {name.casefold() for name in layout.SECTIONS}
_OUR_FOLDERS = {"profile", "episodic", "semantic", "procedural", layout.AGENTS, *layout.TOPICS}
_ID = re.compile(r"\b[mf][0-9a-f]{12}\b")


@dataclass(frozen=True)
class Erasure:
    messages: tuple[Message, ...]
    facts: tuple[Fact, ...]
    notes: tuple[str, ...]
    """The paths of the notes that are deleted entirely."""
    lines: tuple[str, ...]
    """Lines of prose, headings and frontmatter."""
    writes: tuple[Write, ...]
    ids: frozenset[str]
    wording: Phrases
    """The phrases, and the text of each erased fact."""

    def shows_in(self, text: str) -> bool:
        """Whether derived text (a report, a change, a summary) quotes anything erased."""
        return self.wording(text) or not self.ids.isdisjoint(_ID.findall(text))

    def without(self, text: str) -> str:
        """Derived text without the lines that quote anything erased."""
        lines = split_lines(text)
        wrapped = self.wording.lines(lines)
        return "".join(
            line
            for index, line in enumerate(lines)
            if index not in wrapped and not self.shows_in(unescape(line))
        )


def plan_erasure(
    tree: Tree,
    journal: Journal,
    notes: Sequence[Note],
    phrases: Sequence[str],
    ids: Collection[str],
) -> Erasure:
    """Whatever has one of `phrases` or `ids`, the replies to it, and the facts drawn from it."""
    matches = Phrases(phrases)
    notes = [note for note in notes if not tree.is_linked(note.path)]
    whole = subjects(notes, matches)
    chosen = {*ids, *(fact.id for note in whole for fact in note.facts)}
    every_fact = [fact for note in notes for fact in note.facts]
    chosen |= {source.id for f in every_fact if f.id in chosen for source in f.sources}

    messages: dict[str, Message] = {}
    days = []
    for path in tree.journal_paths():
        day = journal.day(path)
        for message in (entry.message for entry in day.entries):
            answers_one = message.origin == "assistant" and message.reply_to in messages
            if message.id in chosen or answers_one or _holds(message, matches):
                messages[message.id] = message
        if _touched(day, messages, matches):
            days.append(day)

    facts = [
        fact
        for fact in every_fact
        if fact.id in chosen
        or matches(fact.text)
        or (fact.sources and all(source.id in messages for source in fact.sources))
    ]
    # A fact of a word or two would match far more than the lines that repeat it.
    wording = Phrases([*phrases, *(fact.text for fact in facts if len(fact.text) > 12)])
    gone = frozenset([*messages, *(fact.id for fact in facts)])
    plan = Erasure((*messages.values(),), (*facts,), (), (), (), gone, wording)

    lines: list[str] = []
    texts: dict[str, tuple[str, str | None]] = {}
    for day in days:
        texts[day.path] = day.path, _day_without(tree, day, gone, matches, lines)
    for note in notes:
        if note in whole:
            texts[note.path] = note.path, None
        elif note.generated:
            texts[note.path] = _renamed(note.path, matches), plan.without(note.text)
        else:
            text = "".join(_note_without(note, plan, matches, lines))
            texts[note.path] = _renamed(note.path, matches), text
    writes = tuple(write for path, new in texts.items() for write in _writes(tree, path, *new))
    return replace(plan, notes=tuple(n.path for n in whole), lines=tuple(lines), writes=writes)


def subjects(notes: Sequence[Note], matches: Phrases) -> list[Note]:
    """The notes to delete entirely. Part of a name counts if only one person has it."""
    people = [n for n in notes if n.is_person and (matches(n.name) or matches(n.stem))]
    return [
        note
        for note in notes
        if note.path != layout.INDEX and note.type not in ("profile", "rules", "lessons", "tasks")
        if matches.whole(note.name) or matches.whole(note.stem) or people == [note]
    ]


def _holds(message: Message, matches: Phrases) -> bool:
    # The owner may share a name with whoever is forgotten, so their messages only lose the label.
    by_them = message.origin not in ("owner", "assistant") and matches(message.speaker)
    return by_them or matches(message.text)


def _relabelled(message: Message, matches: Phrases) -> Message:
    if matches(message.speaker):
        message = replace(message, speaker=message.origin.capitalize())
    if matches(message.conversation) and message.conversation != "chat":
        message = replace(message, conversation=digest(message.conversation))
    return message


def _touched(day: Day, gone: Collection[str], matches: Phrases) -> bool:
    labels = {(e.message.speaker, e.message.conversation) for e in day.entries}
    return (
        any(entry.message.id in gone for entry in day.entries)
        or any(matches(label) for pair in labels for label in pair)
        or matches("\n".join(line for _, line in day.loose))
    )


def _day_without(
    tree: Tree, day: Day, gone: Collection[str], matches: Phrases, erased: list[str]
) -> str | None:
    lines = split_lines(tree.read(day.path) or "")
    for entry in day.entries:
        relabelled = _relabelled(entry.message, matches)
        if entry.message.id in gone or relabelled != entry.message:
            end = entry.end + (not "".join(lines[entry.end : entry.end + 1]).strip())
            for index in range(entry.line - 1, min(end, len(lines))):
                lines[index] = ""
            lines[entry.line - 1] = "" if entry.message.id in gone else write_entry(relabelled)
    for index in matches.lines([f"{line}\n" for _, line in day.loose]):
        number, line = day.loose[index]
        erased.append(line)
        lines[number - 1] = ""
    text = "".join(lines)
    return None if re.fullmatch(r"\s*(# [\d-]+\s*)?", text) else text


def _note_without(note: Note, plan: Erasure, matches: Phrases, erased: list[str]) -> list[str]:
    lines = split_lines(note.text)
    kept = list(lines)
    for fact in note.facts:
        kept[fact.line - 1 : fact.end] = lines[fact.line - 1 : fact.end] = [""] * (
            fact.end - fact.line + 1
        )
        if fact.id not in plan.ids:
            kept[fact.line - 1] = _unlinked(fact, plan.ids, matches)

    headings = {heading.line - 1: heading for heading in note.headings}
    cited = {n for n, line in enumerate(lines) if not plan.ids.isdisjoint(_ID.findall(line))}
    for index in sorted(matches.lines([unescape(line) for line in lines]) | cited):
        line, heading = lines[index], headings.get(index)
        ending = line[len(line.rstrip("\r\n")) :]
        key = line.partition(":")[0].strip().casefold() if index < note.header_lines else ""
        if not line or key in _OUR_KEYS or (heading and heading.text.casefold() in _OUR_HEADINGS):
            continue
        erased.append(line.strip())
        if heading:
            # Without a heading here, what follows would fall into the section above.
            kept[index] = f"{'#' * heading.level} …{ending}"
        elif fence := re.match(r"\s*(```+|~~~+)", line):
            kept[index] = fence[0] + ending
        else:
            # A frontmatter key takes the lines of its value with it.
            span = field_span(lines, key.replace("-", "_")) if key else slice(0, 0)
            if span.start == index:
                kept[span] = [""] * (span.stop - span.start)
            aliases = tuple(alias for alias in note.aliases if not matches(alias))
            kept[index] = write_field(key, aliases) + ending if key == "aliases" else ""
    return kept


def _unlinked(fact: Fact, gone: Collection[str], matches: Phrases) -> str:
    """A kept bullet, without its links to anything erased."""
    successor = fact.successor
    left = replace(
        fact,
        sources=tuple(source for source in fact.sources if source.id not in gone),
        successor=None
        if successor and (successor.id in gone or matches(successor.path))
        else successor,
        marks=tuple(mark for mark in fact.marks if not matches(mark.partition(" ")[2])),
    )
    if left == fact:
        return fact.written
    ending = fact.written[len(fact.written.rstrip("\r\n")) :]
    return rewritten(fact, left) + ending


def _renamed(path: str, matches: Phrases) -> str:
    file = PurePosixPath(path)
    if layout.type_of(path) == "profile":
        return layout.owner().path if matches(file.stem.removeprefix("profile_")) else path

    def cleaned(name: str) -> str:
        return layout.slug(f"{matches.removed(name)} {digest(name, length=6)}")

    folders = [
        cleaned(folder) if matches(folder) and folder not in _OUR_FOLDERS else folder
        for folder in file.parts[:-1]
    ]
    ours = path in (layout.INDEX, layout.RULES.path, layout.LESSONS.path, layout.TASKS.path)
    name = f"{cleaned(file.stem)}.md" if matches(file.stem) and not ours else file.name
    return "/".join([*folders, name])


def _writes(tree: Tree, path: str, new_path: str, text: str | None) -> Iterator[Write]:
    before = tree.read_bytes(path)
    if before is None or (new_path, text) == (path, decode(before)):
        return
    after = None if text is None else encoding_of(before).encode(text)
    if new_path != path and tree.stamp(new_path):
        new_path = f"{new_path.removesuffix('.md')}-{digest(path, length=6)}.md"
    if new_path != path:
        yield Write(new_path, None, after)
    yield Write(path, before, after if new_path == path else None)
