"""Which note refers to which: by wikilink, by markdown link, or by naming a person or project."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import unquote

from dormouse.lang.translation import _, pgettext
from dormouse.lang.words import fold
from dormouse.memory import Fact, Note, NoteLookup, Phrases, layout
from dormouse.recall import WatchList, short_forms

_WIKILINK = re.compile(r"\[\[([^\[\]|#^\\]{1,300})[^\[\]]{0,300}\]\]")
_LINK = re.compile(r"\]\(<?([^()#>]{1,500}\.(?:md|markdown))[#>)]", re.IGNORECASE)
_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_EXTENSION = re.compile(r"\.(?:md|markdown)$", re.IGNORECASE)


class Graph:
    """The links between notes. Superseded facts and generated notes are left out."""

    def __init__(self, lookup: NoteLookup) -> None:
        self.notes = {note.path: note for note in lookup.all() if not note.generated}
        self._watched = WatchList(
            (name, note.path) for note in self.notes.values() for name in _mention_names(note)
        )
        self._paths_by_name: dict[str, list[str]] = defaultdict(list)
        # The owner's notes come first, so that an agent's cannot take over one of their names.
        for note in sorted(self.notes.values(), key=lambda note: note.by_agent):
            parts = note.path.split("/")
            tails = ("/".join(parts[start:]) for start in range(len(parts)))
            for key in dict.fromkeys(map(_key, (*tails, *note.names))):
                known = self._paths_by_name[key]
                if not note.by_agent or not known:
                    known.append(note.path)

    def called(self, name: str) -> list[str]:
        """The paths of the notes with this name, alias or path; failing that, this first name."""
        if name in self.notes:
            return [name]
        whole = (m for m in self._watched.mentions(name) if m.end - m.start == len(name))
        return self._paths_by_name.get(_key(name)) or [path for m in whole for path in m.named]

    def targets(self, text: str, path: str) -> set[str]:
        """The other notes that some text in the note at `path` refers to."""
        found = {target for name in _WIKILINK.findall(text) for target in self.called(name.strip())}
        for link in map(unquote, _LINK.findall(text)):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
            found.update([p for p in (beside, link.lstrip("/")) if p in self.notes][:1])
        found.update(self._watched.named_in(_LINK.sub("]", text)))
        return found - {path}

    @cached_property
    def outgoing(self) -> dict[str, set[str]]:
        return {
            path: self.targets("\n;\n".join(lines_of(note)), path)
            for path, note in self.notes.items()
        }

    @cached_property
    def incoming(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {path: set() for path in self.notes}
        for path, targets in self.outgoing.items():
            for target in targets:
                found[target].add(path)
        return found

    def naming(self, names: Iterable[str]) -> set[str]:
        """The notes that mention any of `names`, for subjects that have no note of their own."""
        named = Phrases(names)
        return {path for path, note in self.notes.items() if named("\n".join(lines_of(note)))}


def lines_of(note: Note) -> list[str]:
    """A note's description, prose and unsuperseded facts, without code."""
    prose = _CODE.sub("", "\n".join(note.prose)).splitlines()
    facts = (fact.text for fact in note.facts if fact.status != "superseded")
    in_header = (link[0] for link in _WIKILINK.finditer(note.keywords))
    return [line for line in (note.description, *in_header, *prose, *facts) if line.strip()]


def is_about_owner(note: Note) -> bool:
    """Whether a sentence with no subject, in this note, is about the owner."""
    return note.by_owner and bool({"profile", "user"} & {note.type, layout.type_of(note.path)})


def _mention_names(note: Note) -> Iterator[str]:
    if note.by_owner and (note.is_person or note.is_project):
        yield from note.names
        if note.is_person:
            yield from short_forms(note.name)
        else:
            yield from (re.sub(r"(?i)^project | project$", "", name) for name in note.names)


def _key(name: str) -> str:
    return fold(re.sub(r"[-_]", " ", _EXTENSION.sub("", name.strip())))


def caution(note: Note, fact: Fact | None = None) -> str:
    """Why a line of this note may not be reliable, if so."""
    cautions = [_("from an agent")] if note.by_agent else []
    if note.is_document:
        cautions.append(_("from a document"))
    if fact and fact.status == "pending":
        cautions.append(_("waits for review"))
    elif fact and fact.status == "superseded":
        dated = _("superseded on {day}").format(day=fact.until)
        cautions.append(dated if fact.until else _("superseded"))
    elif fact and fact.done:
        cautions.append(pgettext("a task", "done"))
    return ", ".join(cautions)
