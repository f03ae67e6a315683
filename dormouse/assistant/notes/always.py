"""The facts in every system prompt: how many fit the model, and the owner's choices about them."""

from datetime import datetime
from typing import TYPE_CHECKING, Literal

from dormouse.assistant.home import Home
from dormouse.assistant.notes import facts
from dormouse.errors import RefusedError
from dormouse.llm import ModelError
from dormouse.memory import Change, Fact, changes
from dormouse.memory.fact import KEPT_OUT, PINNED

if TYPE_CHECKING:
    from dormouse.recall import Always

Choice = Literal["pin", "keep out", "auto"]

_MOST = 8000
_SHARE_OF_CONTEXT = 12
_VERBS = {
    "pin": "Pinned to every prompt:",
    "keep out": "Kept out of every prompt:",
    "auto": "Reset",
}


def always(home: Home, now: datetime | None = None, *, wait: bool = False) -> "Always":
    return home.recall.always(_budget(home), now or home.now(), wait=wait)


def matching(home: Home, words: str) -> list[Fact]:
    """Current facts to offer for pinning, best match first."""
    return [fact for fact in home.recall.related_facts(words) if fact.status == "current"]


def kept_out(home: Home) -> list[Fact]:
    return [f for f in home.memory.notes.facts() if f.status == "current" and f.has(KEPT_OUT)]


def choose(home: Home, id: str, choice: Choice) -> tuple[Change, ...]:
    """Pin a fact, keep it out, or leave it to be chosen automatically again."""
    fact = facts.find(home, id)
    note = home.memory.notes.get(fact.path)
    if fact.status != "current" or not note or note.origin != "owner":
        raise RefusedError(
            f"“{fact.text}” is not a current fact of yours, so it is never in every prompt. "
            "To put it there, save it in your own words and pin that."
        )
    if fact.path.startswith("procedural/"):
        raise RefusedError(
            f"“{fact.text}” is a rule or a lesson. `rules` and `lessons` manage those."
        )
    marked = fact.marked(**{PINNED: choice == "pin", KEPT_OUT: choice == "keep out"})
    if set(marked.marks) == set(fact.marks):
        return ()
    return facts.apply(home, [changes.annotate(fact, marked, verb=_VERBS[choice])], "owner")


def _budget(home: Home) -> int:
    if home.settings.always_budget is not None:
        return home.settings.always_budget
    try:
        return min(_MOST, home.model.context_chars // _SHARE_OF_CONTEXT)
    except ModelError:  # a reply reports it; showing the facts needs no model
        return _MOST
