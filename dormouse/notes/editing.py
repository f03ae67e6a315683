"""Editing a saved note line by line. Each function returns a change and writes nothing."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from dormouse.errors import NotFoundError, RefusedError
from dormouse.home import Home
from dormouse.lang.encoding import one_line, split_lines
from dormouse.lang.format import quoted
from dormouse.lang.translation import _
from dormouse.lang.words import terms
from dormouse.memory import Change, Evidence, Fact, Note, changes, escape, layout
from dormouse.memory.formats.markup import escape_all

# What stands before a line's words: quote marks, then a bullet or a number.
_LEAD = re.compile(r"(?:> ?)*\s*(?:[-*+•] |(\d+)[.)] )?")


def find(home: Home, name: str) -> Note:
    """The owner's one note with this name or path, or with all of its words in its name."""
    notes, wanted = home.memory.notes, set(terms(name))
    own = [note for note in notes.all() if note.by_owner and not note.generated]
    found = (
        notes.named(name)
        or [note for note in own if note.path == name]
        or [note for note in own if wanted and wanted <= set(terms(note.name))]
    )
    if not found:
        raise NotFoundError(f"No note is called “{name}”. Search for it, and give its name.")
    if len(found) > 1:
        raise RefusedError(f"Several notes fit: {', '.join(n.path for n in found[:5])}. Say which.")
    if found[0].pinned or found[0].path.startswith("procedural/"):
        raise RefusedError(f"{found[0].path} is pinned or holds rules. Edit it by hand.")
    if found[0].type == "routine":
        raise RefusedError(f"{found[0].path} is a routine. Change it as one, or by hand.")
    return found[0]


def adding(note: Note, text: str, after: str, evidence: Evidence) -> Change:
    """A line of the same form as the one that it follows: a fact, a task, a bullet or prose."""
    text, lines = one_line(text), split_lines(note.text)
    text = text[_lead(text).end() :]
    if not text:
        raise RefusedError("The line is empty. Say what to add.")
    current = [fact for fact in note.facts if fact.status == "current"]
    listed = [n for n in _text_lines(note) if _lead(lines[n])[0].strip("> \t\r\n")]
    listed += [fact.line - 1 for fact in current if not fact.sources and not note.is_profile]
    quoted = [n for n in _text_lines(note) if lines[n].startswith(">")]
    at = _line_with(note, after) if after.strip() else max(listed or quoted, default=None)
    fact = next(reversed(current), None) if at is None else _fact_at(note, at)
    # Among filed facts it is one too. In a list typed by hand it is a plain line.
    if at is None or (fact and fact.sources):
        place = replace(note.place, section=fact.section) if fact else note.place
        return changes.add(place, text, [evidence], task=bool(fact and fact.done is not None))
    lead, at = _lead(lines[at]), fact.end - 1 if fact else at
    opening = lead[0].replace(lead[1], str(int(lead[1]) + 1)) if lead[1] else lead[0]
    opening += "[ ] " if fact and fact.done is not None else ""
    ending = "\r\n" if "\r\n" in note.text else "\n"
    lines[at] = lines[at].rstrip("\r\n") + ending + opening + escape(text) + ending
    return _edited(
        note, lines, _("Added “{text}” to {note}").format(text=text, note=note.name), evidence
    )


def rewording(note: Note, old: str, new: str, evidence: Evidence) -> tuple[Change, str, str]:
    """The change, and the line's words before and after. With no `new`, the line goes."""
    at, lines, new = _line_with(note, old), split_lines(note.text), one_line(new)
    fact, lead = _fact_at(note, at), _lead(lines[at])[0]
    before = fact.text if fact else lines[at][len(lead) :].rstrip()
    new = new[_lead(new).end() :]
    after = new and _pattern(old).sub(lambda match: new if fact else escape(new), before, 1)
    if fact and after:
        return changes.annotate(fact, replace(fact, text=after), [evidence]), before, after
    if fact:
        return changes.reject(fact, reason=_("The owner removed it.")), before, after
    lines[at] = after and lines[at].replace(before, after, 1)
    summary = (
        _("Changed “{before}” to “{after}”").format(before=before, after=after)
        if after
        else _("Removed “{before}”").format(before=before)
    )
    return _edited(note, lines, summary, evidence), before, after


def renaming(home: Home, note: Note, name: str) -> Change:
    if not name or layout.type_of(note.path) == "profile" or note.path == layout.TASKS.path:
        raise RefusedError("That note cannot be given that name.")
    path = str(PurePosixPath(note.path).with_name(f"{layout.slug(name)}.md"))
    if path != note.path and home.memory.notes.get(path):
        raise RefusedError(f"There is a note called “{name}” already. Choose another name.")
    lines = split_lines(note.text)
    for heading in note.headings[:1]:
        if heading.level == 1:
            title = f"# {escape_all(name)}"
            lines[heading.line - 1] = title + "".join(re.findall(r"\r?\n", lines[heading.line - 1]))
    renamed = replace(note, path=path)
    moving = [changes.FileEdit(note.path, note.text, "".join(lines))]
    if path != note.path:
        moving = [
            changes.FileEdit(path, None, "".join(lines)),
            changes.FileEdit(note.path, note.text, None),
        ]
    edits = (*moving, *changes.set_field(renamed, "name", name).edits)
    told = _("Renamed {old} to {new}")
    return Change("rename", path, told.format(old=quoted(note.name), new=quoted(name)), edits)


def _line_with(note: Note, words: str) -> int:
    lines, pattern = split_lines(note.text), _pattern(words)
    found = [n for n in _text_lines(note) if pattern.search(lines[n])]
    found += [f.line - 1 for f in note.facts if f.status == "current" and pattern.search(f.text)]
    if len(found) != 1:
        problem = "Several lines have" if found else "No line has"
        raise NotFoundError(f"{problem} “{words}” in {note.name}. Read it, and give one's words.")
    return found[0]


def _text_lines(note: Note) -> list[int]:
    """The indexes of the lines that have words and are neither a heading nor a fact."""
    lines, headings = split_lines(note.visible), {heading.line - 1 for heading in note.headings}
    body = range(note.header_lines, len(lines))
    return [
        n
        for n in body
        if lines[n].strip("> \t\r\n") and n not in headings and not _fact_at(note, n)
    ]


def _fact_at(note: Note, index: int) -> Fact | None:
    return next((fact for fact in note.facts if fact.line <= index + 1 <= fact.end), None)


def _lead(line: str) -> re.Match[str]:
    found = _LEAD.match(line)
    assert found
    return found


def _pattern(words: str) -> re.Pattern[str]:
    words = one_line(words)
    return re.compile(rf"(?<!\w){re.escape(words[_lead(words).end() :])}(?!\w)", re.IGNORECASE)


def _edited(note: Note, lines: list[str], summary: str, evidence: Evidence) -> Change:
    edit = changes.FileEdit(note.path, note.text, "".join(lines))
    return Change("edit", note.path, summary, (edit,), evidence=(evidence,))
