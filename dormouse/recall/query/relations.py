"""Who is who: the people whom "hubby", "my boss" or "the kids" mean, by the facts on file."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from dormouse.memory import Fact, Note
from dormouse.recall.query.watchlist import Mention, WatchList, short_forms
from dormouse.text.words import fold

_MOST_HOLDERS = 6  # "my friend" means nobody in particular where there are more
_OURS = re.compile(r"\b(?:my|our|(?:the )?owner['’]s) ", re.IGNORECASE)
# What stands before "my sister" in a fact that says who she is, and after it.
_SUBJECT_IS = re.compile(r"(?:\s+(?:is|are)|['’]s|\s*[,(:–—-])\s*(?:one of |also )?", re.IGNORECASE)
_NO_SUBJECT = re.compile(r"(?:(?:s?he|they)(?: is| are|['’]s) |is )?", re.IGNORECASE)
_IS_CALLED = re.compile(r"(?:['’]s name)?[,:]?(?: is| are)?(?: called| named)? ", re.IGNORECASE)
_ROLE_PHRASE = re.compile(
    r"(?:(?!(?:and|who|at|from|in(?!.laws?\b)|of|for|since|on|with|to|is|aged?)\b)[\w-]+ ?){1,4}"
    r"(?![\w'’])",
    re.IGNORECASE,
)
_SOMEONE_ELSES = re.compile(r"(?:\b(?:an?|his|her|their|your)|(?<!\bit)(?<!\bwhat)['’]s) $")
_HEADER_KEYS = ("relationship", "relation", "role", "description")


@dataclass(frozen=True)
class Role:
    name: str
    words: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    otherwise: tuple[str, ...] = ()


class Relations:
    def __init__(self, notes: Sequence[Note]) -> None:
        own = [note for note in notes if note.origin == "owner"]
        people = [note for note in own if note.is_person]
        self._people = WatchList(
            (name, note.path) for note in people for name in (*note.names, *short_forms(note.name))
        )
        self._holders: dict[str, dict[str, None]] = defaultdict(dict)
        self.facts: dict[str, str] = {}
        """By id, the facts that say who someone is, each with the role."""
        for note in people:
            for value in map(note.value, _HEADER_KEYS):
                if role := _opening_role(_OURS.sub("", value, 1)):
                    self._holders[role][note.path] = None
        for note in own:
            for fact in (fact for fact in note.facts if fact.status == "current"):
                for role, path in self._stated(fact, note):
                    self._holders[role][path] = None
                    self.facts.setdefault(fact.id, role)
        self.family = {p for role, paths in self._holders.items() if is_family(role) for p in paths}
        learned = [Role(name) for name in self._holders if name not in _roles()]
        self._roles = _watch_list([*_roles().values(), *learned])

    def roles_in(self, text: str) -> list[Role]:
        """Those that are the owner's: not "her boss", "Ilse's kids" or "a doctor"."""
        found = (
            mention.named[0]
            for mention in self._roles.mentions(text)
            if not _SOMEONE_ELSES.search(text[max(0, mention.start - 8) : mention.start].lower())
        )
        return list(dict.fromkeys(found))

    def holders(self, role: Role) -> list[str]:
        """The paths of their notes."""
        for names in ((role.name, *role.includes), role.otherwise):
            if paths := list(dict.fromkeys(p for n in names for p in self._holders.get(n, ()))):
                return paths if len(paths) <= _MOST_HOLDERS else []
        return []

    def _stated(self, fact: Fact, note: Note) -> Iterator[tuple[str, str]]:
        """Each role that the fact gives to someone, with the path of their note."""
        text = fact.text
        if note.is_person and (role := _opening_role(text)):
            yield role, note.path
        for ours in _OURS.finditer(text):
            people = [_nearest(mention, note) for mention in self._people.mentions(text)]
            before = [m for m in people if _SUBJECT_IS.fullmatch(text, m.end, ours.start())]
            paths = [path for mention in before for path in mention.named]
            paths += [note.path] * bool(
                note.is_person and _NO_SUBJECT.fullmatch(text, 0, ours.start())
            )
            if paths and (phrase := _ROLE_PHRASE.match(text, ours.end())):
                # "My sister lives in York", in someone's note, does not say that they are she.
                role = _role_of(phrase[0]) if ours.start() else _opening_role(text[ours.end() :])
                yield from ((role, path) for path in paths if role)
            for person in (m for m in people if m.start > ours.end()):
                between = text[ours.end() : person.start]
                phrase = _ROLE_PHRASE.match(re.sub(r"['’]s name", "", between))
                if phrase and _IS_CALLED.fullmatch(between, len(phrase[0].rstrip())):
                    role = _role_of(phrase[0])
                    if role in _roles() or " is " in between or person.named == (note.path,):
                        yield from ((role, path) for path in person.named if role)


def is_family(role: str) -> bool:
    close = (_roles()[name] for name in ("spouse", "child", "parent", "sibling"))
    return any(role in (each.name, *each.includes) for each in close)


def _nearest(mention: Mention[str], note: Note) -> Mention[str]:
    """Of two people with one name, a note means its own."""
    return (
        Mention((note.path,), mention.start, mention.end) if note.path in mention.named else mention
    )


def _role_of(phrase: str) -> str:
    """The role that a phrase ends with: "big sister" is a sister, "new osteopath" an osteopath."""
    known = _known().mentions(phrase)
    if known and known[-1].end == len(phrase.rstrip()):
        return known[-1].named[0].name
    last = fold(phrase).split()[-1]
    return last if last.isalpha() and len(last) > 2 else ""


def _opening_role(text: str) -> str:
    """For a text that is only a known role, or begins with one: "Older sister, lives in York"."""
    phrase = _ROLE_PHRASE.match(text)
    alone = phrase and len(phrase[0].split()) <= 2 and not text[phrase.end() :][:1].isalpha()
    opening = phrase[0] if phrase and alone else ""
    known = _known().mentions(opening)
    adjective = opening[: known[-1].start].strip().lower() if known else ""
    plain = adjective in (
        "",
        "older",
        "younger",
        "elder",
        "big",
        "little",
        "twin",
        "eldest",
        "youngest",
    )
    return (
        known[-1].named[0].name
        if known and plain and known[-1].end == len(opening.rstrip())
        else ""
    )


@cache
def _roles() -> dict[str, Role]:
    table = tomllib.loads(files(__package__).joinpath("roles.toml").read_text("utf-8"))
    return {
        name: Role(name, **{key: tuple(value.split(", ")) for key, value in fields.items()})
        for name, fields in table.items()
    }


@cache
def _known() -> WatchList[Role]:
    return _watch_list(list(_roles().values()))


def _watch_list(roles: list[Role]) -> WatchList[Role]:
    words = [(word, role) for role in roles for word in (role.name, *role.words)]
    # "Hubbys" is typed for "hubby's". Where the plural is listed, that meaning comes first.
    return WatchList([*words, *((f"{word}s", role) for word, role in words if len(word) > 2)])
