"""Saving, correcting and listing facts and standing rules, when the owner asks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

from dormouse.errors import NotFoundError, RefusedError
from dormouse.home import Home
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import _
from dormouse.memory import (
    Change,
    Evidence,
    Fact,
    Message,
    Place,
    Status,
    changes,
    layout,
    mask,
    message_id,
)

# The checker and the links are imported where they are used: listing facts needs neither.
if TYPE_CHECKING:
    from dormouse.facts.placement import Placement

DICTATED = "dictated"
"""The journal's conversation for what is saved by command, outside the chat."""


class ContactRefused(RefusedError):
    """Contact details go into a person's note only once the owner has verified them."""


@dataclass(frozen=True)
class Saved:
    changes: tuple[Change, ...]
    stale: tuple[Fact, ...] = ()
    """Other facts that this may have made out of date."""

    def lines(self) -> list[str]:
        lines = [change.summary for change in self.changes] or [_("I know that already.")]
        return lines + [
            _("This may be out of date now: “{fact}”").format(fact=fact.text) for fact in self.stale
        ]


@dataclass(frozen=True)
class ListedFact:
    id: str
    text: str
    path: str
    status: Status
    said: date | None
    source: str | None


def listed(home: Home) -> list[ListedFact]:
    facts = home.memory.notes.facts()
    # Looked up day by day, so that each day of the journal is read once.
    cited = sorted((fact for fact in facts if fact.sources), key=lambda fact: fact.sources[0].day)
    words = {fact.id: source.text for fact in cited if (source := home.memory.source(fact))}
    return [ListedFact(f.id, f.text, f.path, f.status, f.said, words.get(f.id)) for f in facts]


def find(home: Home, id: str) -> Fact:
    if fact := home.memory.notes.fact(id):
        return fact
    raise NotFoundError(
        _("There is no fact {id} any more. `dormouse facts` lists their ids.").format(id=id)
    )


def placement(home: Home, text: str, about: str | None = None) -> "Placement":
    """Where a sentence belongs. It loads no model."""
    from dormouse.facts.existing import ExistingFacts

    return ExistingFacts(home.memory.notes, home.settings.owner_name).placement(text, about)


def remember(home: Home, text: str, about: str | None = None, *, verified: bool = False) -> Saved:
    """Save the owner's words as an important fact. With `verified`, contact details too."""
    placed = placement(home, mask(text), about)
    return _dictate(home, text, placed.place, placed.repeats, verified=verified)


def correct(home: Home, id: str, text: str, *, verified: bool = False) -> Saved:
    """Replace a fact with the owner's words. The old one moves to History."""
    old = find(home, id)
    if old.status == "superseded":
        raise RefusedError(
            _("“{fact}” is in History already. Save the new fact by itself.").format(fact=old.text)
        )
    return _dictate(home, text, place_of(home, old), replaces=(old,), verified=verified)


def kind_of(*facts: Fact) -> tuple[str, ...]:
    """The marks that put a fact on a list of its own, which its correction must stay on."""
    kinds = ("open", "decision", "lesson", "procedure")
    return tuple(kind for kind in kinds if any(fact.has(kind) for fact in facts))


def place_of(home: Home, fact: Fact) -> Place | None:
    """Where a correction of this fact belongs: in its note, under its heading."""
    note = home.memory.notes.get(fact.path)
    if note and fact.status == "current":
        return replace(note.place, section=fact.section)
    return note.place if note else None


def rules(home: Home) -> list[Fact]:
    return list(home.memory.notes.standing().rules)


def add_rule(home: Home, text: str) -> Saved:
    return _dictate(home, text, layout.RULES)


def remove_rule(home: Home, id: str) -> tuple[Change, ...]:
    """It moves to History. Removing it twice changes nothing."""
    rule = find(home, id)
    if not rule.path.startswith("procedural/"):
        raise NotFoundError(_("{id} is not a rule. `dormouse rules` lists them.").format(id=id))
    removal = changes.retire(rule, home.now().date(), reason=_("Removed by the owner."))
    return apply(home, [removal] if rule.status == "current" else [], "owner")


def dictation(home: Home, text: str) -> Message:
    """A journal message to serve as the source of what a command saves."""
    now = home.now().replace(microsecond=0)
    return Message(message_id(), DICTATED, now, home.owner, "owner", text)


def apply(
    home: Home, plan: Sequence[Change], author: str, source: Message | None = None
) -> tuple[Change, ...]:
    """Apply every change and journal `source`, or change nothing and raise."""
    with home.memory.tree.lock():
        draft = home.memory.draft(author)
        for change in plan:
            draft.apply(change)
        sources = home.memory.journal.add([source]) if source else []
        outcome = home.memory.apply(plan, author, home.now(), dreamt=sources)
    if source:
        home.notice_languages(source.text)
    for _change, reason in outcome.refused:
        raise RefusedError(reason)
    return outcome.applied


def saved(home: Home, applied: Sequence[Change]) -> Saved:
    from dormouse.notes.links import links

    replaced = [old for change in applied if change.kind == "supersede" for old in change.old_facts]
    new = {fact.id for change in applied for fact in change.facts}
    stale = links.stale_after(home, replaced) if replaced else []
    return Saved(tuple(applied), tuple(fact for fact in stale if fact.id not in new))


def _dictate(
    home: Home,
    text: str,
    place: Place | None,
    repeats: Sequence[Fact] = (),
    *,
    replaces: tuple[Fact, ...] = (),
    verified: bool = False,
) -> Saved:
    from dormouse.facts.check import check_now
    from dormouse.facts.proposal import Proposal, Refusal

    if not one_line(text):
        raise RefusedError(_("There is nothing to save. Give the fact as a sentence."))
    message = dictation(home, text)
    text = mask(text, message.id)
    masked = replace(message, text=text)
    marks = ("important", *kind_of(*replaces))
    proposal = Proposal(text, text, masked, place, replaces, marks, wording="dictated")
    match check_now(home.memory, proposal, home.settings.owner_name):
        case Change() as change:
            change = replace(change, reason=_("The owner asked for it."))
            return saved(home, apply(home, [change], "owner", message))
        case Refusal("repeat"):
            known = [fact for fact in repeats[:1] if not fact.has("important")]
            plan = [changes.annotate(f, f.marked(important=True), verb="Starred") for f in known]
            return Saved(home.memory.apply(plan, "owner", home.now()).applied)
        case Refusal("contact") if verified and place:
            return _save_contact(home, text, message, place, replaces)
        case refusal:
            raise (ContactRefused if refusal.ground == "contact" else RefusedError)(refusal.reason)


def _save_contact(
    home: Home, text: str, message: Message, place: Place, replaces: Sequence[Fact]
) -> Saved:
    change = changes.add(
        replace(place, section=layout.ADDRESS),
        text,
        [Evidence.of(message, text)],
        reason=_("The owner verified it."),
        marks=("important", "verified"),
    )
    change = changes.supersede(replaces, change) if replaces else change
    return Saved(apply(home, [change], "owner", message))
