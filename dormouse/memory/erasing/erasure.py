"""What a forget is looking for, and what it has found. It reads and writes no file."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from dormouse.lang.encoding import split_lines
from dormouse.memory.erasing.phrase import Phrases
from dormouse.memory.files.tree import Write
from dormouse.memory.formats.markup import unescape

MatchKind = Literal[
    "note", "part", "fact", "message", "line", "reminder", "change", "name", "backup"
]
"""A `part` is a line of a note that is erased whole, and a `name` is a file's or its folder's."""

_ID = re.compile(r"\b(?:[mf][0-9a-f]{12}|c[0-9a-f]{8})\b")
_SHORTEST_WORDING = 13


@dataclass(frozen=True)
class Target:
    phrases: Phrases = field(default_factory=lambda: Phrases(()))
    ids: frozenset[str] = frozenset()
    """Ids of messages and facts, keys of matches, and fingerprints of lines."""
    maybe: Callable[[str], bool] = lambda text: False
    """Text that may be about the same thing, for the owner to decide on."""
    offered: frozenset[str] = frozenset()
    """Keys to be decided on, such as those that an earlier forget of the same thing left."""
    sources: frozenset[str] = frozenset()
    """The messages behind the facts that are erased."""
    shared: Callable[[str], bool] = lambda text: False
    """Text with a name that somebody else has too. Being a source does not make it certain."""
    only: frozenset[str] | None = None
    """The keys that a preview showed. Whatever else matches is left."""


@dataclass(frozen=True)
class Match:
    kind: MatchKind
    key: str
    """The same in a preview and in the forget that follows it."""
    text: str
    path: str = ""
    """The note that has it, if it is in one."""


@dataclass
class Erasure:
    """A plan, filled as files and rows are examined."""

    target: Target
    matches: dict[str, Match] = field(default_factory=dict)
    uncertain: dict[str, Match] = field(default_factory=dict)
    unshown: set[str] = field(default_factory=set)
    """The keys of matches that are left because the preview did not have them."""
    ids: set[str] = field(default_factory=set)
    """The ids and fingerprints by which the erased things will be known if they come back."""
    writes: list[Write] = field(default_factory=list)
    examining: str = ""
    """The path of the note whose lines are being taken."""

    def take(self, match: Match, certain: bool, words: str = "") -> bool:
        """Whether to erase this. If not, its `words` may still make it an uncertain match."""
        if not (certain or match.key in self.target.ids):
            doubtful = match.key in self.target.offered or self.target.maybe(words)
            if doubtful and match.key not in self.matches:
                self.uncertain[match.key] = replace(match, path=self.examining)
            return False
        if self.target.only is not None and match.key not in self.target.only:
            self.unshown.add(match.key)
            return False
        self.uncertain.pop(match.key, None)
        self.matches[match.key] = replace(match, path=self.examining)
        return True

    def texts(self, kind: MatchKind) -> tuple[str, ...]:
        return tuple(match.text for match in self.matches.values() if match.kind == kind)

    def is_gone(self, id: str) -> bool:
        return id in self.ids or id in self.target.ids

    def cites(self, text: str) -> bool:
        return any(map(self.is_gone, _ID.findall(text)))

    def wording(self, text: str) -> bool:
        """Whether text has one of the phrases, or the text of an erased fact."""
        return self.target.phrases(text) or self._facts(text)

    def shows_in(self, text: str) -> bool:
        """Whether derived text (a report, a change, a summary) quotes anything erased."""
        return self.cites(text) or self.wording(text)

    def without(self, text: str) -> str:
        """Derived text without the lines that quote anything erased."""
        lines = split_lines(text)
        plain = list(map(unescape, lines))
        gone = self.target.phrases.lines(plain) | self._facts.lines(plain)
        if not self.uncertain:  # the owner chose them all, or there were none
            gone |= {index for index, line in enumerate(plain) if self.target.maybe(line)}
        kept = (line for index, line in enumerate(lines) if index not in gone)
        return "".join(line for line in kept if not self.cites(line))

    @cached_property
    def _facts(self) -> Phrases:
        """First used once all notes are examined. A very short fact would match far too much."""
        return Phrases(text for text in self.texts("fact") if len(text) >= _SHORTEST_WORDING)
