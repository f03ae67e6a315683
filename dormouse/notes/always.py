"""The facts in every system prompt: how many fit the model, and the owner's choices about them."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang.format import titled
from dormouse.lang.translation import _
from dormouse.llm import ModelError
from dormouse.memory import Change, Fact, changes, mask
from dormouse.memory.formats.fact import KEPT_OUT, PINNED
from dormouse.notes import facts, lately

if TYPE_CHECKING:
    from dormouse.recall import Always

Choice = Literal["pin", "keep out", "auto"]

_BUDGET = "always budget"
_MOST = 8000
_SHARE_OF_CONTEXT = 12
_MOST_REMARKS = 300  # each is embedded


@dataclass(frozen=True)
class AboutOwner:
    always: "Always"
    facts: list[Fact]
    """Those in every prompt, and then those that are kept out."""
    lately: list[lately.Remark]

    def lately_lines(self) -> list[str]:
        return titled(_(lately.TITLE), [remark.text for remark in self.lately])


def about_owner(home: Home) -> AboutOwner:
    known = always(home, wait=True)
    kept_out = [f for f in home.memory.notes.facts() if f.status == "current" and f.has(KEPT_OUT)]
    said = lately.remarks(home)[-_MOST_REMARKS:]
    return AboutOwner(
        known, [*known.facts, *kept_out], [r for r in said if home.recall.is_lasting(r.text)]
    )


def describe(fact: Fact) -> str:
    if fact.has(KEPT_OUT):
        return _("{fact} (kept out)").format(fact=mask(fact.text))
    return (_("{fact} (pinned)") if fact.has(PINNED) else "{fact}").format(fact=mask(fact.text))


def always(
    home: Home, now: datetime | None = None, *, wait: bool = False, offline: bool = False
) -> "Always":
    """`offline` asks no server for the size of its context, and goes by the last one known."""
    return home.recall.always(_budget(home, offline), now or home.now(), wait=wait)


def matching(home: Home, words: str) -> list[Fact]:
    """Current facts to offer for pinning, best match first."""
    return [fact for fact in home.recall.related_facts(words) if fact.status == "current"]


def choose(home: Home, id: str, choice: Choice) -> tuple[Change, ...]:
    """Pin a fact, keep it out, or leave it to be chosen automatically again."""
    fact = facts.find(home, id)
    note = home.memory.notes.get(fact.path)
    if fact.status != "current" or not note or not note.by_owner:
        problem = _(
            "“{fact}” is not a current fact of yours, so it is never in every prompt. To put "
            "it there, save it in your own words and pin that."
        )
        raise RefusedError(problem.format(fact=fact.text))
    if fact.path.startswith("procedural/"):
        problem = _("“{fact}” is a rule or a lesson. `rules` and `lessons` manage those.")
        raise RefusedError(problem.format(fact=fact.text))
    marks = {PINNED: choice == "pin", KEPT_OUT: choice == "keep out"}
    # An earlier version that stayed marked would still keep this one from agents.
    versions = [fact]
    for newer in versions:
        older = (f for f in home.memory.notes.facts() if f.successor and f not in versions)
        versions += [f for f in older if f.successor and f.successor.id == newer.id]
    stale = [f for f in versions[1:] if f.has(KEPT_OUT) and choice != "keep out"]
    plan = [
        changes.annotate(before, after, verb=choice)
        for before in (fact, *stale)
        if set((after := before.marked(**marks)).marks) != set(before.marks)
    ]
    return facts.apply(home, plan, "owner") if plan else ()


def _budget(home: Home, offline: bool) -> int:
    if home.settings.always_budget is not None:
        return home.settings.always_budget
    known = home.state.value(_BUDGET)
    try:
        if offline and not home.model.embedded:
            return int(known or _MOST)
        budget = min(_MOST, home.model.context_chars // _SHARE_OF_CONTEXT)
    except ModelError:  # a reply reports it; showing the facts needs no model
        return _MOST
    if str(budget) != known and not home.model.embedded:
        home.state.set_value(_BUDGET, str(budget), durable=False)
    return budget
