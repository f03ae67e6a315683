"""The generated lines that open a person's or a project's note. Each cites its facts."""

from dormouse.lang.encoding import split_lines
from dormouse.memory import layout
from dormouse.memory.formats.fact import Fact
from dormouse.memory.formats.markup import escape_all
from dormouse.memory.formats.note import OVERVIEW_LINE, Note

_LEAST_FACTS = 2
_FACTS_A_LINE = 3
_LONGEST_FACT = 160


def has_overview(note: Note) -> bool:
    return bool(OVERVIEW_LINE.search(note.text))


def with_overview(note: Note) -> str:
    """The note's text, with an overview that fits its facts. No other line changes."""
    if not (note.is_person or note.is_project) or note.pinned or not note.by_owner:
        return note.text
    lines = [
        "" if number in note.hidden and OVERVIEW_LINE.match(line) else line
        for number, line in enumerate(split_lines(note.text), 1)
    ]
    title = [h.line for h in note.headings[:1] if h.level == 1]
    if overview := _overview(note):
        at = min(title[0] if title else note.header_lines, note.facts[0].line - 1)
        ending = "\r\n" if "\r\n" in note.text else "\n"
        lines[at:at] = [line + ending for line in overview]
    return "".join(lines)


def _overview(note: Note) -> list[str]:
    facts = [
        fact
        for fact in note.facts
        if fact.status == "current" and fact.sources and fact.done is None
        if len(fact.text) <= _LONGEST_FACT and fact.section != layout.ADDRESS
    ]
    if len(facts) < _LEAST_FACTS:
        return []
    groups: dict[str, list[Fact]] = {"In short": [], "Take care": [], "Decided": [], "Open": []}
    for fact in facts:
        groups[_label(fact)].append(fact)
    return [
        f"> **{label}:** {'; '.join(map(_cited, _chosen(group)))}"
        for label, group in groups.items()
        if group
    ]


def _label(fact: Fact) -> str:
    if fact.section == layout.SENSITIVITIES:
        return "Take care"
    return "Open" if fact.has("open") else "Decided" if fact.has("decision") else "In short"


def _chosen(facts: list[Fact]) -> list[Fact]:
    """The first, which usually says who or what it is, and the latest."""
    return facts[:1] + facts[1:][1 - _FACTS_A_LINE :]


def _cited(fact: Fact) -> str:
    return f"{escape_all(fact.text)} [↓](#^{fact.id})"
