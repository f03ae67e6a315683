"""What is known about a person or project, and which notes an edit or correction affects."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

from dormouse.errors import NotFoundError, RefusedError
from dormouse.home import Home
from dormouse.lang.format import shortened, titled
from dormouse.lang.translation import _, ngettext
from dormouse.lang.words import terms, words
from dormouse.memory import Fact, Note, Phrases, mask
from dormouse.notes.links.diffs import read_diff
from dormouse.notes.links.graph import Graph, caution, is_about_owner, lines_of

DEPTH = 3
DEEPEST = 8
_MESSAGES = 5
_SHOWN = 40
_MAX_STALE = 8
_FIRST_PERSON = Phrases(["I", "my", "me", "we", "our"])


@dataclass(frozen=True)
class Excerpt:
    """A fact, a message, or a line of a note's prose, which has no id."""

    id: str | None
    text: str
    path: str
    day: date | None = None
    caution: str = ""
    """Why it may not be reliable: `superseded`, `from an agent`..."""

    def describe(self) -> str:
        details = ", ".join(filter(None, [str(self.day or ""), self.caution, self.path]))
        return f"{shortened(self.text, 300)} ({details})"


@dataclass(frozen=True)
class Context:
    name: str
    notes: tuple[str, ...]
    """Several where a name is shared; none for something that is only mentioned."""
    facts: tuple[Excerpt, ...]
    history: tuple[Excerpt, ...]
    mentions: tuple[Excerpt, ...]
    """What other notes say of it."""
    refers_to: tuple[str, ...]
    referred_to_by: tuple[str, ...]
    messages: tuple[Excerpt, ...]

    def lines(self) -> list[str]:
        def part(title: str, found: Sequence[Excerpt]) -> list[str]:
            more = [_("and {n} more").format(n=len(found) - _SHOWN)] if len(found) > _SHOWN else []
            return titled(title, [line.describe() for line in found[-_SHOWN:]] + more)

        notes = ", ".join(self.notes) or _("no note of its own")
        return [
            f"{self.name} ({notes})",
            *part(_("Known"), self.facts),
            *part(_("No longer true"), self.history),
            *part(_("In other notes"), self.mentions),
            *titled(_("Refers to"), self.refers_to),
            *titled(_("Referred to by"), self.referred_to_by),
            *part(_("In conversation"), self.messages),
        ]


@dataclass(frozen=True)
class Reached:
    """A note found by following links."""

    path: str
    name: str
    depth: int
    via: str
    """The note, or the name, one step nearer the start."""

    def describe(self) -> str:
        note = f"{self.name} ({self.path})"
        return (
            _("{note}, through {via}").format(note=note, via=self.via) if self.depth > 1 else note
        )


@dataclass(frozen=True)
class Impact:
    name: str
    outgoing: bool
    notes: tuple[Reached, ...]

    def lines(self) -> list[str]:
        n = len(self.notes)
        title = ngettext("{n} note leading to {name}.", "{n} notes leading to {name}.", n)
        if self.outgoing:
            title = ngettext("{name} leads to {n} note.", "{name} leads to {n} notes.", n)
        return [title.format(n=n, name=self.name), *_by_depth(self.notes)]


@dataclass(frozen=True)
class Affected:
    changed: tuple[str, ...]
    affected: tuple[Reached, ...]

    def lines(self) -> list[str]:
        if not self.changed:
            return [_("The diff changes no note.")]
        n = len(self.affected)
        others = ngettext("It affects {n} other note.", "It affects {n} other notes.", n)
        changed = _("Changed: {notes}").format(notes=", ".join(self.changed))
        return [changed, others.format(n=n), *_by_depth(self.affected)]


def context(home: Home, name: str) -> Context:
    """Everything around a person or a project, or anything else that is mentioned by name."""
    graph, name = Graph(home.memory.notes), _tidied(name)
    paths = graph.called(name)
    own = [graph.notes[path] for path in paths]
    named = Phrases([name, *(alias for note in own for alias in note.names)])
    referring = set().union(*(graph.incoming[p] for p in paths)) if paths else graph.naming([name])
    referring -= set(paths)
    mentions = [
        line
        for path in sorted(referring)
        for line in _lines(graph.notes[path])
        if (graph.targets(line.text, path).intersection(paths) if paths else named(line.text))
    ]
    past = [
        _line(fact, note)
        for note in graph.notes.values()
        for fact in note.facts
        if fact.status == "superseded" and (note.path in paths or (not own and named(fact.text)))
    ]
    title = own[0].name if len(own) == 1 else name
    hits = home.recall.search(title, home.now(), 10 * _MESSAGES)
    filed = {source.id for note in own for fact in note.facts for source in fact.sources}
    said = [h for h in hits if h.kind == "message" and h.id not in filed and named(h.text)]
    said = sorted(said, key=lambda hit: hit.day or date.min)[-_MESSAGES:]
    if not (own or mentions or past or said):
        raise _unknown(name)
    return Context(
        title,
        tuple(paths),
        tuple(line for note in own for line in _lines(note)),
        tuple(past),
        tuple(mentions),
        tuple(sorted({target for path in paths for target in graph.outgoing[path]} - set(paths))),
        tuple(sorted(referring)),
        tuple(Excerpt(h.id, f"{h.label}: {h.preview(name, 240)}", h.path, h.day) for h in said),
    )


def impact(home: Home, name: str, *, depth: int = DEPTH, outgoing: bool = False) -> Impact:
    """Walk the notes that refer to `name`; with `outgoing`, those that it refers to."""
    graph, name = Graph(home.memory.notes), _tidied(name)
    edges = graph.outgoing if outgoing else graph.incoming
    if paths := graph.called(name):
        first = {near: path for path in paths for near in edges[path]}
    elif naming := graph.naming([name]):
        first = {} if outgoing else dict.fromkeys(naming, name)
    else:
        raise _unknown(name)
    return Impact(name, outgoing, _walk(graph, edges, paths, first, depth))


def changes(home: Home, diff: str, *, depth: int = DEPTH) -> Affected:
    """The notes that a diff edits, those that refer to them, and those that its lines name."""
    graph = Graph(home.memory.notes)
    changed: dict[str, None] = {}
    referring: dict[str, str] = {}
    named: dict[str, str] = {}
    for file, lines in read_diff(diff).items():
        if path := _note_at(graph, file):
            changed[path] = None
            stem = PurePosixPath(path).stem
            near = graph.incoming[path] if path in graph.notes else graph.naming(_spellings(stem))
            referring |= dict.fromkeys(near, path)
            named |= dict.fromkeys(graph.targets("\n;\n".join(lines), path), path)
    return Affected(tuple(changed), _walk(graph, graph.incoming, changed, named | referring, depth))


def stale_after(home: Home, facts: Sequence[Fact]) -> list[Fact]:
    """The other current facts that depend on what `facts` said, now that these are replaced.

    Such a fact is about the same person or project, and repeats the part that changed.
    """
    graph = Graph(home.memory.notes)
    known = {fact.id: fact for note in graph.notes.values() for fact in note.facts}
    stale: dict[str, Fact] = {}
    for old in facts:
        link = known.get(old.id, old).successor
        successor = known.get(link.id) if link else None
        gone = _dropped_terms(graph, old, successor)
        for fact in known.values():
            depends = f"^{old.id}" in fact.text or (
                gone.intersection(terms(fact.text)) and _same_subject(graph, old, fact)
            )
            if depends and fact.status == "current" and not fact.done and fact is not successor:
                stale[fact.id] = fact
    replaced = {fact.id for fact in facts}
    return [fact for fact in stale.values() if fact.id not in replaced][-_MAX_STALE:]


def _dropped_terms(graph: Graph, old: Fact, successor: Fact | None) -> set[str]:
    """The terms of what changed: "Leeds", where "lives in Leeds" became "lives in York"."""
    note = graph.notes.get(old.path)
    kept = set(
        terms(" ".join([successor.text if successor else "", *(note.names if note else ())]))
    )
    said = words(old.text)
    wholes = [word for word in said if word.exact]
    # Treat a date as one term, or any fact from the same year would seem to depend on it.
    said = [w for w in said if w.exact or not any(o.start <= w.start < o.end for o in wholes)]
    gone = [word for word in said if word.term not in kept]
    specific = [w for w in gone if w.exact or (w.start and not old.text[w.start].islower())]
    return {word.term for word in specific or gone[-1:]}


def _same_subject(graph: Graph, old: Fact, fact: Fact) -> bool:
    def subjects(one: Fact) -> set[str]:
        note = graph.notes.get(one.path)
        first_person = _FIRST_PERSON(one.text)
        owners = note and note.by_owner and not (note.is_person or note.is_project)
        own = owners and note and (first_person or is_about_owner(note) or one.done is not None)
        return {one.path, *graph.targets(one.text, one.path), *(["owner"] if own else [])}

    return bool(subjects(old) & subjects(fact))


def _walk(
    graph: Graph,
    edges: Mapping[str, set[str]],
    start: Collection[str],
    first: Mapping[str, str],
    depth: int,
) -> tuple[Reached, ...]:
    """Breadth first, so that each note is listed once, at its shortest distance."""
    if not 1 <= depth <= DEEPEST:
        raise RefusedError(f"A depth of {depth} is out of range. Choose one from 1 to {DEEPEST}.")
    reached: dict[str, Reached] = {}
    level = first
    for distance in range(1, depth + 1):
        new = sorted(path for path in level if path not in reached and path not in start)
        for path in new:
            reached[path] = Reached(path, mask(graph.notes[path].name), distance, level[path])
        level = {near: path for path in reversed(new) for near in edges[path]}
    return tuple(reached.values())


def _note_at(graph: Graph, file: str) -> str | None:
    """A diff's paths start wherever it was made: in memory/, above it, or in a copy of it."""
    parts = file.split("/")
    if not file.lower().endswith((".md", ".markdown")):
        return None
    inside = parts[len(parts) - parts[::-1].index("memory") :] if "memory" in parts else parts
    if any(part.startswith(".") and part.strip(".") for part in inside):
        return None
    tails = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((tail for tail in tails if tail in graph.notes), "/".join(inside))


def _spellings(stem: str) -> list[str]:
    return [stem, stem.replace("-", " ").replace("_", " ")]


def _lines(note: Note) -> list[Excerpt]:
    facts = [fact for fact in note.facts if fact.status != "superseded"]
    bullets = {fact.text for fact in facts}
    prose = (text for text in lines_of(note) if text not in bullets and "#^m" not in text)
    return [
        *(Excerpt(None, mask(text.lstrip("> ")), note.path, None, caution(note)) for text in prose),
        *(_line(fact, note) for fact in facts),
    ]


def _line(fact: Fact, note: Note) -> Excerpt:
    return Excerpt(fact.id, mask(fact.text), fact.path, fact.said, caution(note, fact))


def _by_depth(notes: Iterable[Reached]) -> list[str]:
    levels: dict[int, list[str]] = {}
    for note in notes:
        levels.setdefault(note.depth, []).append(note.describe())
    lines = []
    for n, level in levels.items():
        steps = ngettext("{n} step away", "{n} steps away", n).format(n=n)
        lines += titled(_("Directly") if n == 1 else steps, level)
    return lines


def _tidied(name: str) -> str:
    if name := " ".join(name.strip().strip("[]?").split()):
        return name
    raise NotFoundError(_("That names nothing. Give a person, a project or a note."))


def _unknown(name: str) -> NotFoundError:
    return NotFoundError(
        _("No note is called {name} or mentions it. Check the spelling, or search.").format(
            name=shortened(name, 60)
        )
    )
