"""Each first-class language's data: a folder under dormouse/languages/, named by its code."""

import tomllib
from functools import cache, reduce
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1] / "languages"


@cache
def codes() -> tuple[str, ...]:
    return tuple(sorted(file.parent.name for file in ROOT.glob("*/language.toml")))


@cache
def table(code: str, name: str) -> dict[str, Any]:
    """That language's `name`.toml. Empty if it has none."""
    file = ROOT / code / f"{name}.toml"
    return tomllib.loads(file.read_text("utf-8")) if code in codes() and file.is_file() else {}


def words(key: str, *among: str) -> list[str]:
    """The words under that key of language.toml, in those languages or else in all."""
    lists = (table(code, "language").get(key, "") for code in among or codes())
    return " ".join(lists).split()


def either(name: str, *keys: str) -> str:
    """A regular expression for what any language has under these nested keys of `name`.toml."""
    found = (reduce(lambda at, key: at.get(key, {}), keys, table(code, name)) for code in codes())
    return f"(?:{'|'.join(map(str, filter(None, found))) or '(?!)'})"
