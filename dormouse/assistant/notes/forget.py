"""Erasing something from the notes, the journal and everything derived from them."""

import re
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

from dormouse.assistant import dreams
from dormouse.assistant.chat import why
from dormouse.assistant.format import counted, shortened
from dormouse.assistant.home import UNSCRUBBED, Home
from dormouse.errors import RefusedError
from dormouse.memory import Erasure, Fact, Phrases, mask, subjects
from dormouse.recall import WatchList
from dormouse.text.words import fold

_SHOWN = 8
_ALWAYS_OUT_OF_REACH = (
    "Telegram's copy of the chat",
    "what a model's provider has kept",
    "exports and backups",
    "memory/.private, other hidden folders and files that are not markdown",
)


@dataclass(frozen=True)
class Preview:
    notes: tuple[str, ...]
    facts: tuple[str, ...]
    messages: tuple[str, ...]
    other_lines: tuple[str, ...]
    reminders: tuple[str, ...]
    changes: tuple[str, ...]

    @property
    def found(self) -> bool:
        return any(self._kinds().values())

    def lines(self) -> list[str]:
        lines = []
        for noun, items in self._kinds().items():
            if items:
                lines.append(f"{counted(len(items), noun)}:")
                lines += [f"• {shortened(mask(item), 120)}" for item in items[:_SHOWN]]
                lines += [f"… and {len(items) - _SHOWN} more"] * (len(items) > _SHOWN)
        return lines or ["Nothing matches."]

    def _kinds(self) -> dict[str, tuple[str, ...]]:
        return {
            "whole note": self.notes,
            "fact": self.facts,
            "message": self.messages,
            "other line": self.other_lines,
            "reminder": self.reminders,
            "past change": self.changes,
        }


@dataclass(frozen=True)
class Receipt:
    """Counts only: a receipt that repeated the words would be one more copy of them."""

    notes: int
    facts: int
    messages: int
    other_lines: int
    reminders: int
    changes: int
    out_of_reach: tuple[str, ...]

    def lines(self) -> list[str]:
        counts = {
            "note": self.notes,
            "fact": self.facts,
            "message": self.messages,
            "other line": self.other_lines,
            "reminder": self.reminders,
            "past change": self.changes,
        }
        erased = ", ".join(counted(number, noun) for noun, number in counts.items() if number)
        return [
            f"Erased {erased}." if erased else "Nothing matched.",
            f"Out of my reach: {'; '.join(self.out_of_reach)}.",
        ]


def preview(home: Home, phrase: str = "", id: str | None = None) -> Preview:
    """What `forget` would erase."""
    erasure = _plan(home, phrase, id)
    reminders = home.state.rows("SELECT text FROM reminders")
    history = home.memory.history
    return Preview(
        erasure.notes,
        tuple(fact.text for fact in erasure.facts),
        tuple(f"{m.day} {m.speaker}: {m.text}" for m in erasure.messages),
        erasure.lines,
        tuple(row["text"] for row in reminders if erasure.wording(row["text"])),
        tuple(
            record.change.summary for record in history.among(history.matching(erasure.shows_in))
        ),
    )


def forget(home: Home, phrase: str = "", id: str | None = None) -> Receipt:
    """Erase whatever has `phrase` as whole words, or the one fact or message with this `id`."""
    with home.memory.tree.lock():
        erasure = _plan(home, phrase, id)
        with home.memory.erasing(erasure) as changes, home.state.transaction() as db:
            dreams.erase(home, erasure)
            reminders = _erase_rows(db, erasure)
            home.state.set_value(UNSCRUBBED, "1")
    home.scrub()
    return Receipt(
        len(erasure.notes),
        len(erasure.facts),
        len(erasure.messages),
        len(erasure.lines),
        reminders,
        changes,
        (*_ALWAYS_OUT_OF_REACH, *_out_of_reach(home, erasure.wording)),
    )


def _plan(home: Home, phrase: str, id: str | None) -> Erasure:
    if id is None:
        if not re.search(r"\w", phrase):
            raise RefusedError("There is no word in that. Name a phrase or a person to forget.")
        return home.memory.plan_erasure([phrase, *_other_names(home, phrase)])
    if fact := home.memory.notes.fact(id):
        return home.memory.plan_erasure([], {id, *_repeating(home, fact)})
    passage = home.recall.passage(id)
    if passage is None or passage.kind == "message":
        return home.memory.plan_erasure([], {id.partition(".")[0]})
    # A note's prose has no id of its own. A line of one word would match far too much.
    return home.memory.plan_erasure([line for line in passage.text.splitlines() if " " in line])


def _other_names(home: Home, name: str) -> list[str]:
    """A person's aliases, except those shared with someone else and common words ("will")."""
    people = home.memory.notes.people()
    meant = subjects(people, Phrases([name]))
    others = ". ".join(
        [home.owner, *(n for note in people if note not in meant for n in note.names)]
    )
    return [
        alias
        for note in meant
        for alias in note.names
        if not Phrases([alias])(others)
        if WatchList([(alias, alias)]).named_in(f"it {alias.lower()} it")
    ]


def _repeating(home: Home, fact: Fact) -> list[str]:
    """Replies that repeat a fact: 80% of its words, or 50% if it was recalled for the reply."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w{4,}", fold(text)))

    wanted = words(fact.text)
    using = why.replies_using(home, [fact.id, *(source.id for source in fact.sources)])
    return [
        reply.id
        for reply in home.memory.journal.messages()
        if reply.origin == "assistant" and wanted
        if len(wanted & words(reply.text)) >= len(wanted) * (0.5 if reply.id in using else 0.8)
    ]


def _erase_rows(db: sqlite3.Connection, erasure: Erasure) -> int:
    """Every column of state.sqlite that can hold people's words. Returns the reminders erased."""
    db.create_function("shows", 1, erasure.shows_in)
    db.execute("DELETE FROM buttons WHERE shows(arguments || ' ' || label)")
    db.execute("DELETE FROM notices WHERE shows(key || ' ' || text)")
    db.execute("DELETE FROM answers WHERE shows(reply || ' ' || question)")
    # The row stays, since it is what stops a second delivery of its update.
    db.execute(
        "UPDATE inbox SET text = '', quote = '', speaker = '', file_name = ''"
        " WHERE shows(text || ' ' || quote || ' ' || speaker || ' ' || file_name)"
    )
    return db.execute("DELETE FROM reminders WHERE shows(text)").rowcount


def _out_of_reach(home: Home, matches: Callable[[str], bool]) -> list[str]:
    notes, settings = home.memory.notes, home.settings
    linked = [n for n in notes.all() if home.memory.tree.is_linked(n.path) and matches(n.text)]
    unread = len(notes.problems())
    places = {
        f"{counted(len(linked), 'note')} in linked folders, which I never write": linked,
        f"{counted(unread, 'file')} that I cannot read (see status)": unread,
        "your name in config.toml": matches(settings.owner_name or ""),
    }
    return [place for place, applies in places.items() if applies]
