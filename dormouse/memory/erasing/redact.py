"""One journal day or one note, without what an erasure takes from it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath

from dormouse.lang.encoding import digest, split_lines
from dormouse.lang.translation import _
from dormouse.lang.words import fold
from dormouse.memory import layout
from dormouse.memory.erasing.erasure import Erasure, Match, MatchKind
from dormouse.memory.erasing.phrase import Phrases
from dormouse.memory.formats.fact import BULLET, Fact, rewritten
from dormouse.memory.formats.header import field_span, write_field
from dormouse.memory.formats.markup import unescape
from dormouse.memory.formats.message import Day, Message, read_day, write_entry
from dormouse.memory.formats.note import (
    FENCE,
    KNOWN_SECTIONS,
    OVERVIEW_LINE,
    Heading,
    Note,
    indent,
    read_note,
)
from dormouse.memory.overview import with_overview

_OUR_KEYS = ("type", "ttl_days", "last_verified", "pinned", "archived", "generated", "origin")
_OUR_FOLDERS = {"profile", "episodic", "semantic", "procedural", layout.AGENTS, *layout.TOPICS}
_OUR_NOTES = (layout.INDEX, layout.RULES.path, layout.LESSONS.path, layout.TASKS.path)


def redact_day(erasure: Erasure, path: str, text: str) -> str | None:
    """None if nothing is left of it."""
    day, lines, phrases = read_day(Day(path), text), split_lines(text), erasure.target.phrases
    for message in (entry.message for entry in day.entries):
        answers_one = message.by_assistant and message.reply_to in erasure.ids
        # The owner may share a name with whoever is forgotten, so only others' names count.
        theirs = message.is_outside
        words = f"{message.speaker}! {message.text}" if theirs else message.text
        speaker = _("Owner") if message.speaker == "Owner" else message.speaker
        match = Match("message", message.id, f"{message.day} {speaker}: {message.text}")
        is_source = message.id in erasure.target.sources and not erasure.target.shared(words)
        if erasure.take(match, answers_one or is_source or phrases(words), words):
            erasure.ids.add(message.id)
    labels = {label for e in day.entries for label in (e.message.speaker, e.message.conversation)}
    labels = set(filter(phrases, labels)) - {"chat"}
    for entry in day.entries:
        gone, relabelled = entry.message.id in erasure.ids, _relabelled(entry.message, labels)
        if gone or relabelled is not entry.message:
            end = min(entry.end + (not "".join(lines[entry.end :][:1]).strip()), len(lines))
            lines[entry.line - 1 : end] = [""] * (end - entry.line + 1)
            lines[entry.line - 1] = "" if gone else write_entry(relabelled)
    hits = phrases.lines([f"{line}\n" for _, line in day.loose])
    for index, (number, line) in enumerate(day.loose):
        match = Match("line", fingerprint(PurePosixPath(path).name[:10], line), line)
        if erasure.take(match, index in hits, line):
            erasure.ids.add(match.key)
            lines[number - 1] = ""
    kept = "".join(lines)
    return None if kept != text and re.fullmatch(r"\s*(# [\d-]+\s*)?", kept) else kept


def redact_note(erasure: Erasure, note: Note, *, whole: bool = False) -> tuple[str, str | None]:
    """Its path and its text afterwards. With `whole`, the note itself is what is forgotten."""
    path, phrases = note.path, erasure.target.phrases
    by_text, by_name = fingerprint("file", note.stem, note.text), fingerprint("note", note.stem)
    new_path = renamed(path, phrases)
    if note.generated and not whole:
        return new_path, erasure.without(note.text)
    by_old_name = fingerprint("renamed", path, note.text)
    if by_old_name in erasure.target.ids and new_path == path and not path.startswith("."):
        folder = "profile" if note.is_person else "semantic/note"
        new_path = f"{folder}/note-{digest(path, length=6)}.md"
    whole = whole or by_text in erasure.target.ids
    unshown = len(erasure.unshown)
    text = _NoteRedactor(erasure, note, whole).redacted()
    if text != note.text and by_name in erasure.target.ids:
        rest = read_note(path, text)
        whole = whole or not (rest.facts or rest.prose)
    if whole and len(erasure.unshown) == unshown:
        whole = erasure.take(Match("note", fingerprint(path), path), certain=True)
        if whole:
            erasure.ids.update((by_text, by_name))
            return path, None
    if new_path != path:
        erasure.ids.add(by_old_name)
    return new_path, text


def fingerprint(*texts: str) -> str:
    """Knows a line again whatever its spacing, case or list marker, without keeping it."""
    return "l" + digest(*(fold(BULLET.sub("", t, 1) if BULLET.match(t) else t) for t in texts))


def key_of(fact: Fact) -> str:
    """Identical typed bullets in one note share a key, so they are shown and erased together."""
    return fact.id if fact.has_stored_id else fingerprint(fact.path, fact.written)


def renamed(path: str, phrases: Phrases) -> str:
    """The path without the phrases."""
    file = PurePosixPath(path)
    if layout.is_tally(path):
        return path
    if layout.type_of(path) == "profile":
        return layout.owner().path if phrases(file.stem.removeprefix("profile_")) else path

    def cleaned(name: str) -> str:
        return layout.slug(f"{phrases.removed(name)} {digest(name, length=6)}")

    def is_fixed(folder: str) -> bool:
        return folder in _OUR_FOLDERS or folder.startswith(".")

    folders = [
        cleaned(folder) if phrases(folder) and not is_fixed(folder) else folder
        for folder in file.parts[:-1]
    ]
    changes = path not in _OUR_NOTES and phrases(file.stem)
    return "/".join([*folders, f"{cleaned(file.stem)}.md" if changes else file.name])


class _NoteRedactor:
    """Works on items: a fact with all its lines, or any other line that is not blank."""

    def __init__(self, erasure: Erasure, note: Note, whole: bool) -> None:
        self._erasure, self._note, self._whole = erasure, note, whole
        self._phrases = erasure.target.phrases
        self._lines = split_lines(note.text)
        self._facts = {fact.line - 1: fact for fact in note.facts}
        self._headings = {heading.line - 1: heading for heading in note.headings}
        for index, fact in self._facts.items():
            self._lines[index : fact.end] = [fact.written] + [""] * (fact.end - fact.line)
        self._overview = {n - 1 for n in note.hidden if OVERVIEW_LINE.match(self._lines[n - 1])}
        written = (index for index, line in enumerate(self._lines) if line.strip())
        self._items = [index for index in written if index not in self._overview]
        self._kept = list(self._lines)

    def redacted(self) -> str:
        erasure, lines = self._erasure, self._lines
        prose = ["!" if n in self._facts else unescape(line) for n, line in enumerate(lines)]
        hits, details = self._phrases.lines(prose), set[int]()
        gone = []
        for position, index in enumerate(self._items):
            if self._is_structure(index):
                continue
            fact, line = self._facts.get(index), lines[index]
            words = f"{fact.text}! {fact.markup}" if fact else prose[index]
            found = self._is_hit(fact, words) if fact else index in hits or erasure.cites(line)
            found = found or (self._whole and self._is_content(index))
            match = self._match(index)
            if erasure.target.ids and not found:
                found = match.key in erasure.target.ids or self._came_back(position)
            if not erasure.take(match, found or index in details, words):
                continue
            gone.append(index)
            erasure.ids.update([fact.id] if fact and fact.has_stored_id else ())
            if found:
                details.update(self._details(index))
                erasure.ids.update(self._fingerprints(position))
        for index, fact in self._facts.items():
            self._kept[index] = self._unlinked(fact)
        for index in reversed(gone):
            self._remove(index)
        stale = [index for index in self._overview if index in hits or erasure.cites(lines[index])]
        for index in stale:
            self._kept[index] = ""
        text = "".join(self._kept)
        return with_overview(read_note(self._note.path, text)) if stale else text

    def _is_structure(self, index: int) -> bool:
        heading = self._headings.get(index)
        known = heading and heading.text.casefold() in KNOWN_SECTIONS
        return bool(known) or self._header_key(index) in _OUR_KEYS

    def _is_content(self, index: int) -> bool:
        return index >= self._note.header_lines and index not in self._headings

    def _header_key(self, index: int) -> str:
        in_header = index < self._note.header_lines
        return self._lines[index].partition(":")[0].strip().casefold() if in_header else ""

    def _is_hit(self, fact: Fact, words: str) -> bool:
        is_gone = self._erasure.is_gone
        unfounded = fact.sources and all(is_gone(source.id) for source in fact.sources)
        return bool(unfounded) or is_gone(fact.id) or self._phrases(words)

    def _match(self, index: int) -> Match:
        if fact := self._facts.get(index):
            return Match("fact", key_of(fact), fact.text)
        kind: MatchKind = "part" if self._whole else "line"
        line = self._lines[index]
        return Match(kind, fingerprint(self._note.path, line), line.strip())

    def _fingerprints(self, position: int) -> Iterator[str]:
        """With the note's name, and with its neighbours: the same line elsewhere is not a copy."""
        index = self._items[position]
        fact = self._facts.get(index)
        # A new note on the same person would have the same title, and must be left alone.
        if (fact and fact.has_stored_id) or (self._whole and not self._is_content(index)):
            return
        yield fingerprint("in", self._note.stem, self._lines[index])
        around = self._items[max(position - 1, 0) : position + 2]
        yield fingerprint(self._lines[index], *(self._lines[n] for n in around))

    def _came_back(self, position: int) -> bool:
        return not self._erasure.target.ids.isdisjoint(self._fingerprints(position))

    def _details(self, index: int) -> range:
        """The lines that belong to this one: a bullet's sub-bullets, or a heading's section."""
        lines, note = self._lines, self._note
        if heading := self._headings.get(index):
            is_title = self._is_title(heading)
            if is_title and (note.is_profile or note.value("name") or note.path in _OUR_NOTES):
                return range(0)
            later = (h for h in note.headings if h.line > heading.line)
            ends = (h.line - 1 for h in later if is_title or h.level <= heading.level)
            return range(index + 1, next(ends, len(lines)))
        if index < note.header_lines or not BULLET.match(lines[index]):
            return range(0)
        depth, below = indent(lines[index]), range(index + 1, len(lines))
        nested = takewhile(lambda n: not lines[n].strip() or indent(lines[n]) > depth, below)
        return range(index + 1, max((n for n in nested if lines[n].strip()), default=index) + 1)

    def _is_title(self, heading: Heading) -> bool:
        return heading.level == 1 and heading is self._note.headings[0]

    def _remove(self, index: int) -> None:
        line, kept = self._lines[index], self._kept
        ending, key = line[len(line.rstrip("\r\n")) :], self._header_key(index)
        kept[index] = ""
        if heading := self._headings.get(index):
            section = self._details(index)
            rest = "".join(kept[n] for n in section)
            if self._is_title(heading) or FENCE.sub("", rest).strip():
                # Without a heading here, what is left would fall into the section above.
                kept[index] = f"{'#' * heading.level} …{ending}"
            else:
                kept[section.start : section.stop] = [""] * len(section)
        elif fence := FENCE.match(line):
            kept[index] = fence[0] + ending
        elif not key:
            details = self._details(index)
            if not "".join(kept[details.start : details.stop]).strip():
                kept[details.start : details.stop] = [""] * len(details)
        else:
            # A frontmatter key takes the lines of its value with it.
            span = field_span(self._lines, key.replace("-", "_"))
            if span.start == index:
                kept[span] = [""] * (span.stop - span.start)
            aliases = tuple(alias for alias in self._note.aliases if not self._phrases(alias))
            if key == "aliases" and aliases != self._note.aliases:
                kept[index] = write_field(key, aliases) + ending

    def _unlinked(self, fact: Fact) -> str:
        """A bullet without its links to anything erased."""
        is_gone, successor = self._erasure.is_gone, fact.successor
        if successor and (is_gone(successor.id) or self._phrases(successor.path)):
            successor = None
        left = replace(
            fact,
            sources=tuple(source for source in fact.sources if not is_gone(source.id)),
            successor=successor,
            marks=tuple(mark for mark in fact.marks if not self._phrases(mark.partition(" ")[2])),
        )
        ending = fact.written[len(fact.written.rstrip("\r\n")) :]
        return fact.written if left == fact else rewritten(fact, left) + ending


def _relabelled(message: Message, labels: set[str]) -> Message:
    if message.speaker in labels:
        message = replace(message, speaker=message.origin.capitalize())
    if message.conversation in labels:
        message = replace(message, conversation=digest(message.conversation))
    return message
