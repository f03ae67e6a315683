"""Erasing something from the notes, the journal and everything derived from them."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from dormouse.assistant.chat import why
from dormouse.assistant.format import counted, shortened
from dormouse.assistant.home import Home
from dormouse.assistant.notes import forget_rows
from dormouse.assistant.notes.forget_again import erase_returned
from dormouse.assistant.notes.forget_names import record_left, target_for
from dormouse.errors import RefusedError, StorageError
from dormouse.memory import Erasure, Fact, Match, MatchKind, Phrases, Target, key_of, mask
from dormouse.text.words import fold

LISTED = 8
"""How many matches of each kind a preview lists, unless it is asked for all."""

_LONGEST_PHRASE = 500
_KINDS: dict[MatchKind, str] = {
    "note": "whole note",
    "fact": "fact",
    "message": "message",
    "line": "other line",
    "reminder": "reminder",
    "change": "past change",
    "name": "file name",
}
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
    file_names: tuple[str, ...]
    matches: tuple[Match, ...]
    """All of the above, each with the note that has it."""
    uncertain: tuple[Match, ...]
    """These may be about someone or something else. Each stays unless its key is in `also`."""
    shown: tuple[str, ...]
    """The keys of all that will be erased. Given to `forget`, it erases nothing else."""

    @property
    def found(self) -> bool:
        return bool(self.shown or self.uncertain)

    def lines(self, limit: int | None = LISTED) -> list[str]:
        lines = []
        for kind, noun in _KINDS.items():
            items = [("•", match) for match in self.matches if match.kind == kind]
            lines += _listed(f"{counted(len(items), noun)}:", items, limit)
        numbered = [(f"{n}. ({m.kind})", m) for n, m in enumerate(self.uncertain, 1)]
        title = (
            f"{len(numbered):,} that may be about someone or something else, kept unless chosen:"
        )
        return [*lines, *_listed(title, numbered, limit)] or ["Nothing matches."]


@dataclass(frozen=True)
class Receipt:
    """Counts only: a receipt that repeated the words would be one more copy of them."""

    notes: int
    facts: int
    messages: int
    other_lines: int
    reminders: int
    changes: int
    file_names: int
    uncertain: int
    """Possible mentions that were not chosen, and are still there."""
    newer: int
    """Matches that came after the preview, and are still there."""
    out_of_reach: tuple[str, ...]

    def lines(self) -> list[str]:
        counts = (self.notes, self.facts, self.messages, self.other_lines, self.reminders)
        nouns = zip(_KINDS.values(), (*counts, self.changes, self.file_names), strict=True)
        erased = ", ".join(counted(n, noun.removeprefix("whole ")) for noun, n in nouns if n)
        lines = [
            f"Erased {erased}."
            if erased
            else "Nothing was erased."
            if self.uncertain or self.newer
            else "Nothing matched."
        ]
        if self.uncertain:
            lines.append(
                f"Left {counted(self.uncertain, 'possible mention')} that may be about someone or "
                "something else. To erase them, forget the same words again and choose them, or "
                "add --also all to `dormouse forget`."
            )
        if self.newer:
            lines.append(
                f"Left {self.newer:,} that came after the preview. Forget it again for those."
            )
        return [*lines, f"Out of my reach: {'; '.join(self.out_of_reach)}."]


def preview(
    home: Home, phrase: str = "", id: str | None = None, *, also: Collection[str] = ()
) -> Preview:
    """What `forget` would erase."""
    with suppress(StorageError):
        erase_returned(home)
    erasure = _plan(home, phrase, id, also, None)
    notes, facts, messages, lines, reminders, changes, names = map(erasure.texts, _KINDS)
    matches = tuple(match for match in erasure.matches.values() if match.kind in _KINDS)
    uncertain, shown = tuple(erasure.uncertain.values()), tuple(erasure.matches)
    return Preview(
        notes, facts, messages, lines, reminders, changes, names, matches, uncertain, shown
    )


def forget(
    home: Home,
    phrase: str = "",
    id: str | None = None,
    *,
    also: Collection[str] = (),
    shown: Collection[str] | None = None,
) -> Receipt:
    """Erase whatever has `phrase` as whole words, or the one fact or message with this `id`.

    `also` has the keys of the uncertain matches that the owner chose, and `shown` is a preview's.
    """
    memory = home.memory
    with memory.tree.lock():
        erase_returned(home)
        files = memory.tree.all_files()
        erasure = _plan(home, phrase, id, also, shown)
        with memory.erasing(erasure):
            forget_rows.erase(home, erasure)
            record_left(home, erasure)
        written = {write.path for write in erasure.writes}
        files = {path: stamp for path, stamp in files.items() if path not in written}
        files |= {path: stamp for path in written if (stamp := memory.tree.stamp(path))}
        memory.forgotten.mark_checked(files)
    home.scrub()
    notes, facts, messages, lines, reminders, changes, names = map(len, map(erasure.texts, _KINDS))
    left = (len(erasure.uncertain), len(erasure.unshown))
    places = (*_ALWAYS_OUT_OF_REACH, *_out_of_reach(home, erasure))
    return Receipt(notes, facts, messages, lines, reminders, changes, names, *left, places)


def _plan(
    home: Home, phrase: str, id: str | None, also: Collection[str], shown: Collection[str] | None
) -> Erasure:
    target = _by_phrase(home, phrase) if id is None else _by_id(home, id)
    only = None if shown is None else frozenset(shown)
    erasure = home.memory.plan_erasure(replace(target, ids=target.ids.union(also), only=only))
    forget_rows.plan(home, erasure)
    return erasure


def _by_phrase(home: Home, phrase: str) -> Target:
    if not any(map(str.isalnum, phrase)):
        raise RefusedError("There is no word in that. Name a phrase or a person to forget.")
    if len(phrase) > _LONGEST_PHRASE:
        raise RefusedError(f"That is over {_LONGEST_PHRASE} characters. Give a few words of it.")
    return target_for(home, " ".join(phrase.split()))


def _by_id(home: Home, id: str) -> Target:
    if fact := home.memory.notes.fact(id):
        sources = (source.id for source in fact.sources)
        return Target(ids=frozenset([id, key_of(fact), *sources, *_repeating(home, fact)]))
    passage = home.recall.passage(id)
    if passage is None or passage.kind == "message":
        return Target(ids=frozenset([id.partition(".")[0]]))
    # A note's prose has no id of its own. A line of one word would match far too much.
    return Target(Phrases(line for line in passage.text.splitlines() if " " in line))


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


def _out_of_reach(home: Home, erasure: Erasure) -> list[str]:
    """A path that holds the forgotten words is counted, but not named."""
    memory, tree = home.memory, home.memory.tree
    linked = [n for n in memory.notes.all() if tree.is_linked(n.path) and erasure.wording(n.text)]
    memory.notes.problems()
    unread = [path.rstrip("/") for path in tree.problems]
    named = ", ".join(path for path in unread[:LISTED] if not erasure.wording(path))
    places = {
        f"{counted(len(linked), 'note')} in linked folders, which I never write": linked,
        f"symlinks and files that I cannot read ({len(unread):,}: {named or 'see status'})": unread,
        "your name in config.toml": erasure.wording(home.settings.owner_name or ""),
        "your calendars, and my copies of them": home.settings.calendars,
    }
    return [place for place, applies in places.items() if applies]


def _listed(title: str, items: list[tuple[str, Match]], limit: int | None) -> list[str]:
    """Each item is a label, such as its number, and a match."""
    listed = [
        shortened(mask(f"{label} {match.text}"), 122)
        + (f" ({shortened(mask(match.path), 122)})" if match.path not in ("", match.text) else "")
        for label, match in items[:limit]
    ]
    more = [f"… and {len(items) - len(listed):,} more"] * (len(items) > len(listed))
    return [title, *listed, *more] if items else []
