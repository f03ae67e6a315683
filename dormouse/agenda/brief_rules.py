"""What the owner wants in the morning brief, or out of it.

Each rule is a plain sentence, in the brief's own note or among the standing rules. One reader
serves both, so a rule that is typed by hand or filed by a dream has the same effect.
"""

import re
from dataclasses import dataclass, replace
from datetime import date

from dormouse.agenda import BRIEF, listing, open_items
from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang.dates import Occasion, absolute, occasion, repeat_in, without_dates
from dormouse.lang.translation import N_, _, spoken
from dormouse.lang.words import terms
from dormouse.memory import Change, Evidence, Fact, changes, mask

PARTS = {
    "task": "task todo chore due",
    "reminder": "reminder",
    "birthday": "birthday anniversary",
    "event": "event appointment",
    "calendar": "calendar meeting",
    "coming": "coming upcoming",
    "thread": "thread open waiting",
    "digest": "overnight dream digest learned",
}
"""The words by which the owner names each part of the brief."""

_PART_NAMES = (
    *(N_("tasks"), N_("reminders"), N_("birthdays"), N_("events"), N_("calendars")),
    *(N_("coming up"), N_("open threads"), N_("digest")),
)
_BRIEF = r"(?:my|the|your|our|morning|daily) (?:morning |daily )?brief(?:ing)?s?\b"
_WHERE = re.compile(rf",? ?\b(?:(?:in|into|on|to|from|of|for) )?{_BRIEF}[:,]?", re.IGNORECASE)
_LEAVES_OUT = re.compile(
    r"""(?:leave\ (?:out|off)|take\ out|skip|omit|hide|drop|remove|exclude|no(?:\ more)?
    |(?:do\ ?n[o'’]?t|never|stop)\ (?:put|includ|show|list|mention|want|need)\w*)\ (?P<what>.+)
    |(?:leave|keep|take)\ (?P<first>.+)\ (?:out|off)""",
    re.IGNORECASE | re.VERBOSE,
)
_INCLUDES = re.compile(
    r"(?:put|add|include|want|mention|show(?: me)?|list|remind me (?:to|of|about)) (?P<what>.+?)"
    r"(?: back)?(?: in)?(?: again)?",
    re.IGNORECASE,
)
_POLITE = re.compile(
    r"^(?:(?:please|pls|can you|could you|always|i|from now on|and|also)\b\W*)+"
    r"|(?:\W*(?:please|pls))?\W*$",
    re.IGNORECASE,
)
_PADDING = frozenset(terms("list section part stuff things items still"))


@dataclass(frozen=True)
class BriefRule:
    what: str
    includes: bool
    when: Occasion | None = None
    """None for every day."""

    @property
    def text(self) -> str:
        verb = f"Put {self.what} in" if self.includes else f"Leave {self.what} out of"
        days = "" if not self.when else f" {'' if self.when.rule else 'on '}{self.when.iso}"
        return f"{verb} the brief{days}"

    @property
    def in_words(self) -> str:
        """For the owner. A model names the brief's parts in English, which is translated."""
        has = _("The brief will have “{what}”: {days}")
        will = has if self.includes else _("The brief will leave out “{what}”: {days}")
        what = _(self.what) if self.what in _PART_NAMES else mask(self.what)
        return will.format(what=what, days=self.when.spoken if self.when else _("every day"))

    @property
    def subject(self) -> set[str]:
        return set(terms(re.sub("(?i)to[- ]dos?", "todo", self.what))) - _PADDING

    @property
    def parts(self) -> set[str]:
        """The parts of the brief that it names, if it names nothing else."""
        named = {term: part for part, words in PARTS.items() for term in terms(words)}
        return {named[term] for term in self.subject} if self.subject <= named.keys() else set()

    def covers(self, line: str) -> bool:
        return bool(self.subject) and not self.parts and self.subject <= set(terms(line))


def is_about_the_brief(text: str) -> bool:
    return bool(re.search(rf"\b{_BRIEF}(?! (?:answer|repl|response|summar))", text, re.IGNORECASE))


def read(text: str, said: date) -> BriefRule | None:
    """For "put the bins in my brief on thursdays" or "leave out tasks"."""
    text, when = _POLITE.sub("", _WHERE.sub("", text).strip()), None
    text = re.sub(r"(?i),? (?:every|each) (?:day|morning)\b(?! (?:except|but|until))", "", text)
    if repeat := repeat_in(text, said):
        text, when = repeat.what.removesuffix(" (morning)"), Occasion.series(repeat)
    elif (when := occasion(dated := absolute(text, said), said)) and not when.yearly:
        text = without_dates(dated)
    if found := _LEAVES_OUT.fullmatch(text):
        return BriefRule(found["what"] or found["first"], includes=False, when=when)
    found = _INCLUDES.fullmatch(text)
    return BriefRule(found["what"], includes=True, when=when) if found else None


def stored(home: Home) -> dict[Fact, BriefRule | None]:
    """With None for a sentence about the brief that cannot be followed."""
    notes = home.memory.notes
    own = note.facts if (note := notes.get(BRIEF.path)) else ()
    standing = (rule for rule in notes.standing().rules if is_about_the_brief(rule.text))
    current = (fact for fact in (*own, *standing) if fact.status == "current")
    return {fact: read(fact.text, fact.said or home.now().date()) for fact in current}


def in_force(home: Home) -> list[BriefRule]:
    day, rules = home.now().date(), filter(None, stored(home).values())
    return [rule for rule in rules if not rule.when or rule.when.within(day, day)]


def wished(home: Home, what: str, days: str, evidence: Evidence, *, includes: bool) -> Change:
    """Add a line or a list, or leave out a part or a line. The opposite of a rule takes it back.

    `days` is as in "on thursdays", or empty for every day.
    """
    rule = read(f"put it {days}", home.now().date())
    if not rule or rule.what != "it":
        raise RefusedError(f"I could not read “{days[:80]}” as days. Try “every Thursday”.")
    return _change(home, BriefRule(what, includes, rule.when), evidence)


def told(home: Home, sentence: str, evidence: Evidence) -> Change:
    """The change for the owner's own sentence. One that would have no effect is refused."""
    if not (rule := read(sentence, home.now().date())):
        raise RefusedError(not_followed(sentence))
    return _change(home, rule, evidence)


def not_followed(sentence: str) -> str:
    # Translators: keep the examples in English, as /brief reads them. Add that the owner can also
    # ask in their own words, without /brief.
    return _(
        "The brief cannot follow “{rule}”. It can be timed (“7:30”, “on”, “off”), "
        "and told “put the bins in my brief on thursdays” or “leave out tasks”."
    ).format(rule=mask(sentence)[:100])


def _change(home: Home, rule: BriefRule, evidence: Evidence) -> Change:
    if not rule.subject:
        raise RefusedError(_("Say what to put in the brief, or what to leave out."))
    same = {
        fact: old
        for fact, old in stored(home).items()
        if old and (old.parts or old.subject) == (rule.parts or rule.subject)
    }
    if rule in same.values():
        raise RefusedError(_("The brief does that already."))
    opposite = [fact for fact, old in same.items() if old.includes != rule.includes]
    if opposite and all(rule.when in (None, same[fact].when) for fact in opposite):
        day = home.now().date()
        first, *more = (changes.retire(fact, day, [evidence]) for fact in opposite)
        edits = first.edits + tuple(edit for change in more for edit in change.edits)
        taken = opposite[0].text if spoken() == "en" else same[opposite[0]].in_words
        summary = _("Took back “{rule}”").format(rule=mask(taken))
        return replace(first, summary=summary, edits=edits)
    if rule.includes and rule.parts - {"task"} and not opposite:
        raise RefusedError(_("The brief has those already, whenever there are any."))
    if not (rule.includes or rule.parts or same or any(map(rule.covers, _lines(home)))):
        unknown = _(
            "The brief has nothing like “{what}”. It can leave out tasks, reminders, "
            "birthdays, events, calendars, what is coming, open threads, the digest, or a line."
        )
        raise RefusedError(unknown.format(what=rule.what))
    new = changes.add(BRIEF, rule.text, [evidence], reason=_("The owner asked for it."))
    earlier = [fact for fact in same if fact not in opposite]
    return replace(changes.supersede(earlier, new) if earlier else new, summary=rule.in_words)


def _lines(home: Home) -> list[str]:
    return open_items.today(home, lambda _item: listing.LONGEST).lines()
