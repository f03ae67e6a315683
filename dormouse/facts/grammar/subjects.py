"""Whom a clause is about: the owner, a person, a pet or a project."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from dormouse.facts.grammar.patterns import given_names, is_a, pattern
from dormouse.lang.words import fold

Kind = Literal["owner", "person", "unnamed", "pet", "project"]

_SAME_ROLE = {
    **dict.fromkeys(["mum", "mom", "mama"], "mother"),
    **dict.fromkeys(["dad", "papa"], "father"),
    **dict.fromkeys(["grandma", "granny", "gran", "nan", "nana"], "grandmother"),
    **dict.fromkeys(["grandpa", "grandad"], "grandfather"),
    **dict.fromkeys(["boss", "supervisor", "line manager"], "manager"),
    **dict.fromkeys(["gp", "physician"], "doctor"),
    "hubby": "husband",
    "boy": "son",
    "girl": "daughter",
    "gf": "girlfriend",
    "bf": "boyfriend",
    "puppy": "dog",
    "kitten": "cat",
    "physiotherapist": "physio",
    "landlady": "landlord",
}


@dataclass(frozen=True)
class Subject:
    kind: Kind
    name: str = ""  # for somebody unnamed, their role: "mother"
    tag: str = ""  # tells namesakes apart: "colleague"

    @classmethod
    def titled(cls, kind: Kind, title: str) -> "Subject":
        tagged = re.fullmatch(r"(.+) \((.+)\)", title) if kind == "person" else None
        return cls(kind, *tagged.groups()) if tagged else cls(kind, title)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.tag})" if self.tag else self.name

    @property
    def spoken(self) -> str:
        """What takes the place of "he" or "she"."""
        return f"my {self.name}" if self.kind == "unnamed" else self.name


OWNER = Subject("owner")


@dataclass
class KnownNames:
    """The people, pets and projects known so far. It grows as messages are read."""

    names: dict[str, list[Subject]] = field(default_factory=dict)
    roles: dict[str, list[Subject]] = field(default_factory=dict)
    looks_like_a_name: Callable[[str], bool] = lambda _: False

    def add(self, subject: Subject, *aliases: str) -> None:
        names = [subject.name, *aliases]
        if subject.kind == "person" and " " in subject.name:
            first, *_, last = subject.name.split()
            names.append(last if is_a("title", first) else first)
        for name in filter(None, map(fold, names)):
            if subject not in self.names.setdefault(name, []):
                self.names[name].append(subject)

    def give_role(self, role: str, subject: Subject) -> None:
        holders = self.roles.setdefault(role, [])
        if is_held_by_one(role):
            holders.clear()
        if subject not in holders:
            holders.append(subject)

    def called(self, name: str) -> list[Subject]:
        return self.names.get(fold(name), [])

    def holder(self, role: str) -> Subject:
        """Who "my sister" is: the one known sister, or else somebody unnamed."""
        holders = self.roles.get(role, [])
        # People have many friends, so "my friend" need not be the one on file.
        return (
            holders[0] if len(holders) == 1 and not is_a("peer", role) else Subject("unnamed", role)
        )

    def person(self, name: str, kind: Kind = "person") -> Subject | None:
        """The one who goes by this name, known or new. None if it is no name, or two share it."""
        if known := self.called(name):
            return known[0] if len(known) == 1 else None
        first, *others = name.split()
        if is_a("title", first):
            return Subject(kind, capitalised(name)) if others else None
        if fold(first) not in given_names() and is_a("common", first):
            return None
        # "Priya Nair" is the Priya on file, unless that one has another surname.
        if len(known := self.called(first)) == 1 and " " not in known[0].name:
            return known[0]
        return Subject(kind, capitalised(name))

    def in_role(self, name: str, role: str, kind: Kind) -> Subject | None:
        """As `person`, but "my colleague Sam" is not taken for my brother Sam."""
        known = self.called(name)
        if holding := [one for one in known if one in self.roles.get(role, [])]:
            return holding[0]
        if not known or any(self._could_be(one, role, kind) for one in known):
            return self.person(name, kind)
        return Subject(kind, capitalised(name), role if kind == "person" else "")

    def roles_of(self, subject: Subject) -> list[str]:
        return [role for role, holders in self.roles.items() if subject in holders]

    def subject_of(self, clause: str) -> Subject | None:
        """Whom a clause opens with: "I", "my sister", or a known name."""
        if pattern(r"(?:i|we)(?:'?m|'?ve)?\b").match(clause):
            return OWNER
        if tie := pattern(
            r"(?:(?:my|our) |(?={parent}s?\b)){tie}(?:s?\b|'s)(?: (?P<next>\w+))?"
        ).match(clause):
            named = [one for one in self.called(tie["next"] or "") if one != OWNER]
            return named[0] if len(named) == 1 else self.holder(role_key(tie["role"]))
        opening = re.findall(r"[\w-]+", clause)[:2]
        known = self.called(" ".join(opening)) or self.called("".join(opening[:1]))
        return known[0] if len(known) == 1 else None

    def _could_be(self, subject: Subject, role: str, kind: Kind) -> bool:
        """A friend may become a partner. Any other new role is taken for a namesake's."""
        held = self.roles_of(subject)
        by_blood = any(is_a("kin", one) and not is_a("post", one) for one in held)
        partner = is_a("kin", role) and is_a("post", role) and not by_blood
        return subject.kind == kind and (not held or partner or kind == "pet")

    def is_surely_somebody(self, name: str) -> bool:
        first = name.split()[0]
        known = self.called(name) or self.called(first)
        listed = fold(first) in given_names() or is_a("title", first)
        return bool(known) or listed

    def mentioned_in(self, text: str) -> list[Subject]:
        """The people and pets that the text names or, failing that, gives by their role."""
        roles = pattern("{somebody}").findall(text)
        by_role = dict.fromkeys(self.holder(role_key(role)) for role in roles)
        return self.named_in(text, "person", "pet") or list(by_role)

    def named_in(self, text: str, *kinds: Kind) -> list[Subject]:
        """The known subjects of these kinds that the text names, in order."""
        tokens = re.findall(r"[\w-]+", fold(text))
        runs = (" ".join(tokens[at : at + n]) for at in range(len(tokens)) for n in (3, 2, 1))
        found = (one for run in runs for one in self.names.get(run, []) if one.kind in kinds)
        return list(dict.fromkeys(found))


def role_key(role: str) -> str:
    """One spelling for a role: "new boss" and "manager" are the same post."""
    role = re.sub(r"\b(?:new|current|lovely|dear|little|big|baby(?= )|own) ", "", role.lower())
    if not is_a("post", role.split()[-1]):
        role = found[0] if (found := pattern(r"\b{role}$").search(role)) else role
    return _SAME_ROLE.get(role, role)


def is_held_by_one(role: str) -> bool:
    """One has many cousins, but one dentist at a time."""
    return is_a("post", role) or not any(is_a(many, role) for many in ("kin", "peer", "pet"))


def capitalised(name: str) -> str:
    return " ".join(word[0].upper() + word[1:] for word in name.split())
