"""What joining notes to code needs of the home: reading them as an agent may, and marking them."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

from dormouse.code.mentions import Mention, stamp
from dormouse.errors import NotFoundError, StorageError
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.memory import Note, changes, layout
from dormouse.memory.formats.fact import PINNED
from dormouse.notes import agents, facts, review
from dormouse.notes.links.graph import caution
from dormouse.notes.sharing import SharedHome
from dormouse.settings import write_private

_LONGEST_SHOWN = 700
_TOKEN = re.compile(r"(`?)((?:[\w$-]+(?:[./]|::))*[\w$]+)(`|\((?!s\))|)")
_CODE_FORM = re.compile(r"[_/:]|\w\w\.[^\W\d]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_SENTENCE_START = re.compile(r"(?:^|[.!?])\s*$")


def names_in(text: str) -> tuple[list[str], list[str]]:
    """What is written as code, and the other words, without those that start a sentence."""
    names, words = [], []
    for found in _TOKEN.finditer(text):
        opening, token, after = found.groups()
        if after == "(" or (opening and after) or _CODE_FORM.search(token):
            names.append(re.sub(r"^(?:self|this)\.", "", token.replace("::", ".")))
        elif token.islower() or not _SENTENCE_START.search(text[: found.start()][-4:]):
            words.append(token)
    return list(dict.fromkeys(names)), list(dict.fromkeys(words))


def copy_mentions(folder: Path, file: Path) -> list[Mention]:
    with closing(Home.at(folder, None)) as home:
        linked = [str(path.expanduser()) for path in home.settings.linked_folders]
        before = stamp(folder, linked)
        found = list(_mentions(home))
    with suppress(StorageError):
        write_private(file, json.dumps({"stamp": before, "linked": linked, "mentions": found}))
        if stamp(folder, linked) != before:  # `forget` may have run meanwhile
            file.unlink(missing_ok=True)
    return found


def mark(folder: Path, gone: Mapping[str, list[str]]) -> Iterator[str]:
    """Put facts up for review, by their ids, for the names that are gone. With none, restore."""
    with closing(Home.at(folder, None)) as home, home.memory.tree.lock():
        for id, names in gone.items():
            reason = f"It is stale: {', '.join(names)} was renamed or removed."
            with suppress(NotFoundError):
                fact = facts.find(home, id)
                if not names:
                    review.approve(home, [id], "code")
                # Otherwise an agent could switch a standing rule off by renaming a function.
                elif fact.has(PINNED) or fact.path == layout.RULES.path:
                    agents.flag(home, "code", id, reason)
                elif fact.status == "current" and not home.memory.tree.is_linked(fact.path):
                    facts.apply(home, [changes.hold(fact, "stale", reason=reason)], "code")
                yield f"{id}: {reason if names else 'The code that it names is back.'}"


def _mentions(home: Home) -> Iterator[Mention]:
    secrets = None
    for note in SharedHome(home).memory.notes.all():
        is_for_work = note.by_agent or note.is_project or layout.type_of(note.path) == "procedure"
        for id, text, status, label in _statements(note):
            if is_for_work or names_in(text)[0]:
                secrets = secrets or home.recall.secrets()
                text = secrets.mask(text)
                names, words = names_in(text)
                shown = shortened(text, _LONGEST_SHOWN)
                words = words if is_for_work else []
                yield Mention(id, shown, note.path, status, label, names, words)


def _statements(note: Note) -> Iterator[tuple[str, str, str, str]]:
    if note.generated:
        return
    for fact in note.facts:
        if fact.status == "current" or fact.mark("review") == "stale":
            status = "current" if fact.status == "current" else "stale"
            yield fact.id, fact.text, status, caution(note)
    if note.by_owner:
        yield from (("", line, "current", note.path) for line in note.prose)
