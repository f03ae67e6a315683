"""Who is who: the people whom "hubby", "my boss" or "the kids" mean, by the facts on file."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import islice

from dormouse.lang import folders
from dormouse.lang.words import fold
from dormouse.memory import Fact, Note
from dormouse.recall.query.watchlist import WatchList, short_forms

_MOST_HOLDERS = 6  # "my friend" means nobody in particular where there are more
_MOST_PER_FACT = 4
_MY, _IS, _THEY_ARE, _CALLED, _THEIR = (
    folders.either("recall", "relations", key)
    for key in ("my", "is", "they_are", "called", "someone_elses")
)
_OURS = re.compile(rf"\b(?:my|our|(?:the )?owner['’]s) |{_MY}", re.IGNORECASE)
# The ways to say who someone is: "Bea is my sister", "She is my sister", "my sister Bea".
_SUBJECT_IS = re.compile(
    rf"(?:\s+(?:is|are)|['’]s|\s*[,(:–—-])\s*(?:one of |also )?|{_IS}", re.IGNORECASE
)
_NO_SUBJECT = re.compile(rf"(?:(?:s?he|they)(?: is| are|['’]s) |is |{_THEY_ARE})?", re.IGNORECASE)
_ROLE_THEN_NAME = re.compile(
    r"(?P<role>[\w-]+?(?: [\w-]+){0,2}?)(?:['’]s name)?[,:]?"
    rf"(?:(?P<verb> is(?: called| named)? |{_CALLED})| |(?<![ -~]))"
)
_SENIORITY = re.compile(
    r"^(?:older|elder|eldest|younger|youngest|big|little|twin) (?!one)", re.IGNORECASE
)
_ROLE_PHRASE = re.compile(
    r"(?:(?!(?:and|who|at|from|in(?!.laws?\b)|of|for|since|on|with|to|is|aged?)\b)[\w-]+ ?){1,4}"
    r"(?![\w'’])",
    re.IGNORECASE,
)
_SOMEONE_ELSES = re.compile(
    rf"(?:(?:\b(?:an?|his|her|their|your)|(?<!\bit)(?<!\bwhat)['’]s) |{_THEIR})$"
)
_HEADER_KEYS = ("relationship", "relation", "role", "description")


@dataclass(frozen=True)
class Role:
    name: str
    words: tuple[str, ...] = ()
    after_my: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    otherwise: tuple[str, ...] = ()


class Relations:
    def __init__(self, notes: Sequence[Note]) -> None:
        own = [note for note in notes if note.by_owner]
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
                for role, paths in self._stated(fact, note):
                    if role and paths:
                        self._holders[role].update(dict.fromkeys(paths))
                        self.facts.setdefault(fact.id, role)
        self.family = {p for role, paths in self._holders.items() if is_family(role) for p in paths}
        learned = [Role(name) for name in self._holders if name not in _roles()]
        self._roles = _watch_list([*_roles().values(), *learned], ("my ", "our "))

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

    def _stated(self, fact: Fact, note: Note) -> Iterator[tuple[str, Sequence[str]]]:
        """Each role that the fact gives to someone, with the paths of the notes of that name."""
        text = fact.text
        subject = [note.path] if note.is_person else []
        if subject:
            yield _opening_role(text), subject
        people = self._people.mentions(text) if _OURS.search(text) else []
        for ours in islice(_OURS.finditer(text), _MOST_PER_FACT):
            rest = text[ours.end() :]
            if not ours.start():
                yield _opening_role(rest), subject
            elif _NO_SUBJECT.fullmatch(text, 0, ours.start()):
                yield _role_of(rest), subject
            for person in people:
                # Of two people with one name, a note means its own.
                paths = subject if note.path in person.named else person.named
                if _SUBJECT_IS.fullmatch(text, person.end, ours.start()):
                    yield _role_of(rest), paths
                elif named := _ROLE_THEN_NAME.fullmatch(text, ours.end(), person.start):
                    role = _role_of(named["role"])
                    # "My bike Odd borrowed" is no role, so an unknown one needs its verb.
                    if role in _roles() or named["verb"]:
                        yield role, paths


def is_family(role: str) -> bool:
    close = (_roles()[name] for name in ("spouse", "child", "parent", "sibling"))
    return any(role in (each.name, *each.includes) for each in close)


def _role_of(text: str) -> str:
    """The role that a text opens with, by its last word: "big sister" is a sister."""
    if not (phrase := _ROLE_PHRASE.match(text)):
        return ""
    words = phrase[0].rstrip()
    known = _known().mentions(words)
    if known and known[-1].end == len(words):
        return known[-1].named[0].name
    last = fold(words).split()[-1]
    return last if last.isalpha() and len(last) > 2 else ""


def _opening_role(text: str) -> str:
    """For a text whose first clause is only a known role: "Older sister, lives in York"."""
    clause = _SENIORITY.sub("", re.split(r"[,;.(]| [-–—] ", text, maxsplit=1)[0].strip())
    whole = (m for m in _known().mentions(clause) if (m.start, m.end) == (0, len(clause)))
    return next((mention.named[0].name for mention in whole), "")


@cache
def _roles() -> dict[str, Role]:
    table = tomllib.loads(files(__package__).joinpath("roles.toml").read_text("utf-8"))
    for code in folders.codes():
        for name, words in folders.table(code, "recall").get("roles", {}).items():
            table[name]["words"] = ", ".join(filter(None, [table[name].get("words"), words]))
    return {
        name: Role(name, **{key: tuple(value.split(", ")) for key, value in fields.items()})
        for name, fields in table.items()
    }


@cache
def _known() -> WatchList[Role]:
    return _watch_list(list(_roles().values()), ("",))


def _watch_list(roles: list[Role], possessives: tuple[str, ...]) -> WatchList[Role]:
    words = [(word, role) for role in roles for word in (role.name, *role.words)]
    words += [(my + word, role) for role in roles for word in role.after_my for my in possessives]
    return WatchList(words, any_spacing=True)
