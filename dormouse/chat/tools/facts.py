"""Tools for facts and standing rules. The model's wording stands, and the next dream checks it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dormouse.agenda import brief_rules, tasks
from dormouse.chat.actions import Erase
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import Step, worded
from dormouse.chat.tools.settings import brief_step
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.errors import RefusedError
from dormouse.facts.check import awaiting_review, check_now
from dormouse.facts.evidence import claim_terms, matched
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.forget import forget
from dormouse.lang.dates import absolute
from dormouse.lang.encoding import one_line
from dormouse.lang.format import quoted, spoken_list
from dormouse.lang.sentences import sentences
from dormouse.lang.translation import _
from dormouse.memory import Change, Fact, Place, changes, layout
from dormouse.notes import facts, review
from dormouse.notes.links import links

# A cheap first filter, so that an ordinary turn does not parse its sentences.
_RULE_WORDS = re.compile(
    r"\b(always|never|from now on|going forward|in (the )?future|stop|call me)\b", re.IGNORECASE
)
_LONGEST_RULE = 300
_MOST_APPROVED = 10


@tool(
    Effect.CHANGES,
    example=(
        "remember that i like rainy days",
        {"fact": "I like rainy days", "quote": "i like rainy days"},
    ),
)
def remember(turn: Exchange, fact: str, quote: str = "", about: str = "") -> Plan:
    """Save a fact now, when the owner asks you to. Other facts are filed overnight.

    Args:
        fact: One sentence that stands alone, close to the owner's words. Never translate it.
        quote: The exact words that say it.
        about: The person or project that it is about. Empty for the owner.
    """
    place = facts.placement(turn.home, fact, about).place if about else None
    plan = _saving(turn, fact, quote, place, ("important",))
    is_new = place and not turn.home.memory.notes.get(place.path)
    return replace(plan, values=f"{about} {fact}") if is_new else plan


@tool(Effect.OVERRIDES)
def correct(turn: Exchange, old: str, fact: str, quote: str = "") -> Plan:
    """Replace a saved fact at once, when the owner says that it is wrong or has changed.

    Args:
        old: The saved fact's text, or its id.
        fact: What is true now, as one untranslated sentence with names in place of pronouns.
        quote: The exact words that say it.
    """
    wrong = _find_current(turn, old)
    place = wrong and facts.place_of(turn.home, wrong)
    if not (wrong and place):
        return replace(_saving(turn, fact, quote), effect=Effect.CHANGES)
    # The model also corrects a thread to give its outcome.
    kinds = tuple(kind for kind in facts.kind_of(wrong) if kind != "open")
    change = changes.supersede([wrong], _added(turn, fact, quote, place, kinds))
    if wrong.done is False:
        change = tasks.correction(turn.home, wrong, fact, change.evidence)
    stale = [f"“{other.text}”" for other in links.stale_after(turn.home, [wrong])]
    remark = f"This may be out of date now: {', '.join(stale)}" if stale else ""
    return Plan(_step(turn, change), fact, f"{place.name} {wrong.text}", remark=remark)


@tool(Effect.OVERRIDES)
def add_rule(turn: Exchange, quote: str) -> Plan:
    """Keep a standing instruction of the owner's, such as "always answer in German".

    Args:
        quote: The instruction, in the owner's exact words.
    """
    if brief_rules.is_about_the_brief(quote):
        return brief_step(turn, quote)
    return _saving(turn, quote, quote, layout.RULES)


@tool(Effect.OVERRIDES, only_if=lambda home: awaiting_review(home.memory.notes))
def approve_pending(turn: Exchange) -> list[Plan]:
    """Ask the owner to approve the facts that wait for review."""
    waiting = review.pending(turn.home)[:_MOST_APPROVED]
    turn.outside += (item.text for item in waiting)
    plans = []
    for item in waiting:
        (change,) = review.approvals(turn.home, [item.id])
        wish, deed = _("Approve the fact “{new}”"), _("Approved the fact “{new}”")
        if item.replaces:
            wish = _("Approve the fact “{new}”, in place of “{old}”")
            deed = _("Approved the fact “{new}”, in place of “{old}”")
        step = worded(change, wish, deed, new=item.text, old=item.replaces or "")
        plans.append(Plan(step, item.text))
    return plans


@tool(Effect.IRREVERSIBLE)
def preview_forget(turn: Exchange, phrase: str) -> Plan:
    """Offer to erase a name or phrase for good, when the owner asks you to forget it.

    Args:
        phrase: The name or the few words that everything to be erased has.
    """
    phrase = turn.secrets.reveal(phrase)
    preview = forget.preview(turn.home, phrase)
    if not preview.shown:
        raise RefusedError("Nothing matches those words for certain. /forget shows what might.")
    wish = _("Erase “{phrase}” for good, with no undo").format(phrase=one_line(phrase))
    choose = [_("To choose among those, use /forget.")] if preview.uncertain else []
    lines = [wish, *preview.lines(), *choose]
    return Plan(Step(Erase(phrase, preview.shown), wish="\n".join(lines), thing=phrase))


def stated_rules(turn: Exchange) -> Iterator[Plan]:
    """The plain standing instructions in the owner's message, for a model that called no tool."""
    if len(turn.own_words) <= _LONGEST_RULE:
        for sentence in filter(_RULE_WORDS.search, sentences(turn.own_words)):
            placed = facts.placement(turn.home, sentence)
            if placed.is_rule and not placed.repeats and "?" not in sentence:
                yield _saving(turn, sentence, sentence, layout.RULES)


def _saving(
    turn: Exchange, text: str, quote: str, place: Place | None = None, marks: tuple[str, ...] = ()
) -> Plan:
    """As if dictated: the checker only chooses the note, and finds what the fact replaces."""
    home, (cited, *more) = turn.home, turn.evidence(text, quote)
    # Whether somebody else's words may be saved is for the gate to say.
    source = replace(turn.source_of(text, quote), origin="owner")
    proposal = Proposal(text, cited.quote, source, place, marks=marks, wording="dictated")
    proposal = replace(proposal, more_quotes=tuple((turn.messages[-1], e.quote) for e in more))
    verdict = check_now(home.memory, proposal, home.settings.owner_name)
    if isinstance(verdict, Refusal) and verdict.ground != "contact":
        raise RefusedError(verdict.reason)
    remark = ""
    if isinstance(verdict, Refusal) or verdict.facts[0].status != "current":
        doubted = isinstance(verdict, Change) and verdict.facts[0].mark("replaces")
        if doubted and (other := home.memory.notes.fact(doubted)):
            remark = f"If it replaces “{other.text}”, correct that."
        verdict = _added(turn, text, quote, place or facts.placement(home, text).place, marks)
    effect = Effect.OVERRIDES if verdict.path == layout.RULES.path else None
    return Plan(_step(turn, verdict), text, effect=effect, remark=remark)


def _added(
    turn: Exchange, text: str, quote: str, place: Place, marks: tuple[str, ...] = ()
) -> Change:
    if not one_line(text):
        raise RefusedError("There is nothing to save. Give the fact as a sentence.")
    if (note := turn.home.memory.notes.get(place.path)) and note.pinned:
        raise RefusedError(f"{place.path} is pinned. Edit it by hand, or unpin it.")
    text = absolute(one_line(text), turn.source_of(text, quote).time).removesuffix(".")
    return changes.add(place, text, turn.evidence(text, quote), marks=marks)


def _step(turn: Exchange, change: Change) -> Step:
    fact = change.facts[0]
    thing = quoted(fact.text)
    if layout.type_of(fact.path) in (layout.PERSON, "project"):
        note = turn.home.memory.notes.get(fact.path)
        thing += f" ({note.name})" if note else ""
    if change.kind == "supersede":
        old = spoken_list(quoted(each.text) for each in change.old_facts)
        wish, deed = _("Replace {old} with {new}"), _("Replaced {old} with {new}")
        return worded(change, wish, deed, old=old, new=thing)
    if fact.path == layout.RULES.path:
        return worded(change, _("Save the rule {rule}"), _("Saved the rule {rule}"), rule=thing)
    return worded(change, _("Save {fact}"), _("Saved {fact}"), fact=thing)


def _find_current(turn: Exchange, wording: str) -> Fact | None:
    """The current fact with this id, or the shortest that has most of these words."""
    wanted, memory = claim_terms(wording), turn.home.memory
    current = [
        (note, fact)
        for note in memory.notes.all()
        if note.by_owner
        for fact in note.facts
        if fact.status == "current"
    ]
    scored = [
        (1.0 if fact.id == wording else len(matched(wanted, terms)) / len(wanted), -len(terms), n)
        for n, (note, fact) in enumerate(current)
        if wanted & (terms := claim_terms(f"{note.name} {fact.text}")) or fact.id == wording
    ]
    share, _size, best = max(scored, default=(0.0, 0, 0))
    return current[best][1] if share > 2 / 3 else None
