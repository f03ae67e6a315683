"""The word lists and patterns under data/, compiled when first used."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from pydantic import TypeAdapter

from dormouse.lang.words import spelling, stem

_LIST_NAME = re.compile(r"\{([a-z_]+)\}")
_IDEOGRAPH = "\u3040-\u30ff\u3400-\u9fff"


@dataclass(frozen=True)
class Relation:
    """One kind of durable statement. data/relations.toml explains the fields."""

    name: str
    note: str
    says: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    single: bool = False
    fixed: bool = False
    personal: bool = False
    terse: bool = False
    dated: bool = False
    never: str = ""
    opposite: str = ""
    also_ends: tuple[str, ...] = ()


@cache
def table(name: str) -> dict[str, Any]:
    """One of the TOML files under data/."""
    return tomllib.loads(_read(f"{name}.toml"))


@cache
def relations() -> dict[str, Relation]:
    """Every relation by name, in the order in which they are tried."""
    entries = ({"name": name, **keys} for name, keys in table("relations").items())
    return {one.name: one for one in TypeAdapter(list[Relation]).validate_python(entries)}


@cache
def cues(relation: Relation) -> frozenset[str]:
    """The words of a relation's patterns: a sentence with none of them is about something else."""
    shapes = " ".join([relation.name, *relation.says, *relation.ends])
    return stems(re.sub(r"\\\w", " ", _expand(shapes.replace("{when}", ""))))


@cache
def given_names() -> frozenset[str]:
    return frozenset(_read("names.txt").split())


@cache
def pattern(source: str) -> re.Pattern[str]:
    """A case-blind regular expression in which `{name}` stands for a word list or a shape."""
    return re.compile(_expand(source), re.IGNORECASE)


def mentions(source: str, text: str) -> bool:
    """Whether the pattern occurs in the text as whole words; Chinese and Japanese have no gaps."""
    letter = rf"[^\W{_IDEOGRAPH}]"
    return bool(pattern(rf"(?<!{letter})(?:{source})(?!{letter})").search(text))


def is_a(word_list: str, text: str) -> bool:
    return bool(pattern(f"{{{word_list}}}").fullmatch(text))


def stems(text: str) -> frozenset[str]:
    """The stems of the words that can tell two statements apart."""
    return frozenset(filter(None, (_stem(word.term) for word in spelling(text))))


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return "" if is_a("slight", word) else stem(word)


def _expand(source: str) -> str:
    return _LIST_NAME.sub(lambda name: _alternatives(name[1]), source)


@cache
def _alternatives(name: str) -> str:
    if shape := table("shapes")["shapes"].get(name):
        return f"(?:{_expand(shape)})"
    entries = [entry.strip() for entry in table("words")[name].split(",")]
    # Longest first, so that "guinea pig" is not cut short by a shorter entry.
    return f"(?:{'|'.join(_expand(entry) for entry in sorted(entries, key=len, reverse=True))})"


def _read(name: str) -> str:
    return (files(__package__) / "data" / name).read_text(encoding="utf-8")
