"""Turning what a message reports into a change. Chat and the dream both come through here.

A record's id is made of its message and the place of its number in it. An id is filed only once,
so nothing counts twice, and what was undone or deleted by hand does not come back.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from dormouse.errors import RefusedError
from dormouse.lang.dates import mentions
from dormouse.lang.dates.words import ALSO_WORDS, WEEKDAYS
from dormouse.lang.encoding import digest, one_line
from dormouse.lang.glossary import ENGLISH, glossary_for, in_english
from dormouse.lang.translation import _, pgettext
from dormouse.lang.words import spelling
from dormouse.memory import Change, Evidence, Fact, Message, NoteLookup, Register, layout, mask
from dormouse.memory.changes import FactEdit
from dormouse.memory.formats.fact import Source
from dormouse.memory.secrets import MASK, PLACEHOLDER
from dormouse.tallies.amounts import (
    MONEY,
    WORDS,
    WrittenAmount,
    amounts_in,
    are_convertible,
    is_money,
    quantity_of,
    unit_named,
)
from dormouse.tallies.book import TallyBook, looking_back
from dormouse.tallies.reading import Sense, Spot, stretches
from dormouse.tallies.records import READING, Row, Thing, row_of, row_text
from dormouse.tallies.targets import TallyTarget, targets
from dormouse.tallies.topics import terms_of
from dormouse.tallies.totals import described

_CORRECTED_WITHIN = timedelta(14)
_RECENT_PRICES = 40  # records that say which currency a bare price is in
_LONGEST_NAME = 60
_DATE = re.compile(r"[0-3]\d\.(?:0[1-9]|1[0-2])")  # "12.03" is a day in much of Europe


@dataclass(frozen=True)
class ProposedRecord:
    """What a language model says that a message reports."""

    what: str
    quote: str
    amount: float | None = None
    unit: str = ""
    reading: bool = False
    day: date | None = None
    quantity: int = 1
    """How many there were, if `amount` is for one."""


class Recorder:
    def __init__(self, book: TallyBook, notes: NoteLookup) -> None:
        """`notes` is a draft, where earlier changes are not written yet."""
        self._book = book
        self._notes = notes
        self._filed = Register(book.memory.tree, "filed")

    def read(self, message: Message, timeout: float | None = None) -> Change | None:
        """What the fitted models find, unless the message has been counted in any way."""
        if not message.by_owner:
            return None
        message = _without_secrets(message)
        spots = self._book.read(message.text, timeout)
        if (spots or message.revision > 1) and self.is_counted(message):
            return None
        outdated = self._citing(message) if message.revision > 1 else []
        edits = [FactEdit(fact, None) for fact in outdated]
        wrong = [spot.amount.number for spot in spots if spot.sense is Sense.WRONG and spot.amount]
        measured = {term for spot in spots if spot.amount for term in self._terms(spot)}
        quantities = {found.start for spot in spots if (found := _quantity(message, spot))}
        is_refund_stated = any(spot.sense is Sense.REFUND for spot in spots)
        for spot in (spot for spot in spots if spot.start not in quantities):
            if spot.sense is Sense.ALL_REFUNDED:
                edits += [] if is_refund_stated else self._refund(message, spot)
            elif spot.sense is Sense.REFUND and (stated := self._records(message, spot)):
                edits += [*self._assumed_refund(message, spot), *stated]
            elif spot.sense in (Sense.LIMIT, Sense.GOAL):
                edits += self._target(message, spot)
            elif spot.sense is Sense.CORRECTED:
                edits += self._correction(message, spot, wrong, outdated)
            elif spot.sense is Sense.OCCURRED and measured & self._terms(spot):
                continue  # "went for a run, 5k" is one run
            elif spot.sense not in (Sense.WRONG, Sense.ASKED, Sense.CHART):
                edits += self._records(message, spot)
        return _change(message, edits, message.text) if edits else None

    def checked(self, message: Message, found: ProposedRecord, old: Fact | None = None) -> Change:
        """Raises RefusedError unless it quotes the owner, with its number in the quote."""
        message = _without_secrets(message)
        text, what = message.text, one_line(found.what).lower()
        start = text.lower().find(found.quote.strip().lower())
        end = start + len(found.quote.strip())
        if not message.by_owner or start < 0 or start == end:
            raise RefusedError("The quote must be the owner's own words, copied exactly.")
        if not 0 < len(what) <= _LONGEST_NAME or mask(what) != what or PLACEHOLDER.search(what):
            raise RefusedError("Say what it was in a few plain words.")
        quoted = [s for s in _spots(text) if s.start < end and start < s.end]
        unit, size = unit_named(found.unit.strip()), abs(found.amount or 0)
        if found.amount is not None:
            paid = is_money(unit)
            quoted = [s for s in quoted if s.amount and s.amount.value(paid=paid)[0] == size]
        free = [spot for spot in quoted if _id(message, spot.start) not in self._filed]
        if not quoted:
            raise RefusedError(
                "The quote must have that number, as the owner wrote it. For several at one "
                "price, give that price and the quantity."
            )
        numbers = (
            n.number
            for n in amounts_in(re.sub(r"[xX×](?=\d)", " ", text[start:end]), glossary_for(text))
        )
        if found.quantity not in (1, *numbers):
            raise RefusedError("The quote must have that quantity.")
        if not free and not old:
            raise RefusedError("That is counted already.")
        spot = (free or quoted)[0]
        if spot.amount and found.amount is not None:
            written = spot.amount.value(paid=is_money(unit))[1]
            unit = self._currency(unit if written in ("", MONEY) else written)
        priced = replace(spot, sense=Sense.SPENT, what=what) if is_money(unit) else spot
        day = found.day or _day(message, priced)
        if day is None or day > message.day:
            raise RefusedError("Only what has happened is recorded. Give the day that it did.")
        thing = Thing(what, unit if unit.isalpha() or unit in WORDS["units"] else "", found.reading)
        stated = _quantity(message, priced)
        amount = found.amount and found.amount * (stated.number if stated else found.quantity)
        new = _added(message, spot.start, day, thing, amount, old)
        return _change(message, [*([FactEdit(old, None)] if old else []), new], text[start:end])

    def pass_over(self, message: Message, planned: str, timeout: float | None) -> None:
        """Never count it, here or in a dream, if it only names what was just put in the agenda."""
        spots = self._book.read(_without_secrets(message).text, timeout)
        if spots and all(_may_be_plan(s) and terms_of(s.what) & terms_of(planned) for s in spots):
            self._filed.add(_id(message, spot.start) for spot in spots)

    def is_counted(self, message: Message) -> bool:
        filed = self._filed.ids()
        return any(
            _id(message, spot.start) in filed for spot in _spots(_without_secrets(message).text)
        )

    def _records(self, message: Message, spot: Spot) -> list[FactEdit]:
        amount, thing = self._measure(spot)
        if not thing.what or not (day := _day(message, spot)):
            return []
        if amount and (quantity := _quantity(message, spot)):
            amount *= quantity.number
        edits = [_added(message, spot.start, day, thing, amount)]
        if spot.amount and (second := spot.amount.second) and thing.is_reading and second > 10:
            lower = Thing(WORDS["second_reading"], "", True)
            edits.append(_added(message, spot.start + 1, day, lower, second))
        return edits

    def _refund(self, message: Message, spot: Spot) -> list[FactEdit]:
        """It takes back the latest price of that name, unless a refund has followed it."""
        day = _day(message, spot)
        return [
            _added(message, spot.start, day, paid.thing, -paid.amount)
            for _fact, paid in self._prices(message, spot)[:1]
            if day and paid.amount and paid.amount > 0
        ]

    def _assumed_refund(self, message: Message, spot: Spot) -> list[FactEdit]:
        """A refund that was reported with no amount gives way to the one that states it."""
        for fact, row in self._prices(message, spot)[:1]:
            said = self._book.memory.journal.get(row.source, fact.sources[-1].day)
            if said and row.amount and row.amount < 0 and not any(amounts_in(said.text)):
                return [FactEdit(fact, None)]
        return []

    def _prices(self, message: Message, spot: Spot) -> list[tuple[Fact, Row]]:
        """The recent sums of money with the spot's name, the latest first."""
        named = terms_of(spot.what)
        prices = (pair for pair in self._recent(message) if is_money(pair[1].thing.unit))
        return [(fact, row) for fact, row in prices if named and named <= terms_of(row.thing.what)]

    def _measure(self, spot: Spot) -> tuple[float | None, Thing]:
        what = " ".join(WORDS["names"].get(in_english(word), word) for word in spot.what.split())
        if spot.amount is None:
            return None, Thing(what, "")
        paid = spot.sense in (Sense.SPENT, Sense.REFUND)
        is_price = spot.sense is Sense.LIMIT and not spot.is_count
        amount, unit = spot.amount.value(paid=paid or is_price)
        if spot.sense is Sense.WEIGHT:
            return amount, Thing(WORDS["weight"], unit, True)
        if not what or unit in WORDS["self_naming"]:
            what = WORDS["spending"][0] if is_money(unit) else WORDS["names"].get(unit, unit)
        thing = Thing(
            what, self._currency(unit), spot.sense is Sense.READING and not is_money(unit)
        )
        return -amount if spot.sense is Sense.REFUND else amount, thing

    def _terms(self, spot: Spot) -> frozenset[str]:
        return terms_of(self._measure(spot)[1].what)

    def _currency(self, unit: str) -> str:
        """A bare price is in the currency that the owner has lately used most."""
        if unit != MONEY:
            return unit
        units = (row.thing.unit for row in self._book.table().latest(_RECENT_PRICES))
        used = Counter(unit for unit in units if unit in WORDS["currencies"])
        return max(used, key=used.__getitem__, default=MONEY)

    def _correction(
        self, message: Message, spot: Spot, wrong: Sequence[float], outdated: Sequence[Fact]
    ) -> list[FactEdit]:
        """It replaces the latest record that has the wrong number, or else the same name."""
        assert spot.amount
        recent = [pair for pair in self._recent(message) if pair[0] not in outdated]
        meant = self._book.meant(spot.what, [row.thing for _fact, row in recent])
        day = _day(message, spot)
        for (old, row), is_named in zip(recent, meant, strict=True):
            amount, unit = spot.amount.value(paid=is_money(row.thing.unit))
            unit = row.thing.unit if unit in ("", MONEY) else unit
            both_money = is_money(unit) and is_money(row.thing.unit)
            if row.amount is None or not (both_money or are_convertible(unit, row.thing.unit)):
                continue
            is_timely = row.day == day or (day == message.day and spot.what)
            is_timely = is_timely or (not spot.what and old.sources[0].day == message.day)
            if abs(row.amount) in wrong if wrong else is_named and is_timely:
                amount, thing = -amount if row.amount < 0 else amount, row.thing._replace(unit=unit)
                return [
                    FactEdit(old, None),
                    _added(message, spot.start, row.day, thing, amount, old),
                ]
        # With nothing to correct it is news, if it says what it is about.
        sense = Sense.SPENT if is_money(spot.amount.unit) else Sense.DONE
        is_news = spot.what and spot.amount.unit
        return self._records(message, replace(spot, sense=sense)) if is_news else []

    def _recent(self, message: Message) -> list[tuple[Fact, Row]]:
        """The records from earlier messages of the last two weeks, the latest said first."""
        since = message.day - _CORRECTED_WITHIN
        facts = [f for f in self._facts(since, message.day) if f.sources]
        facts = [fact for fact in facts if since <= fact.sources[0].day <= message.day]
        ordered = sorted(facts, key=lambda fact: fact.sources[0].day)[::-1]
        return [(fact, row) for fact in ordered if (row := row_of(fact))]

    def _citing(self, message: Message) -> list[Fact]:
        facts = self._facts(message.day - _CORRECTED_WITHIN, message.day)
        return [fact for fact in facts if fact.sources[:1] == (Source.of(message),)]

    def _facts(self, *days: date) -> list[Fact]:
        notes = map(self._notes.get, dict.fromkeys(layout.tally(day).path for day in days))
        return [fact for note in notes if note for fact in note.facts]

    def _target(self, message: Message, spot: Spot) -> list[FactEdit]:
        said = _english_words(message.text, *spot.clause)
        per = next((per for per, names in WORDS["periods"].items() if said & {*names}), None)
        amount, thing = self._measure(spot)
        if not (per and amount and thing.what):
            return []
        target = TallyTarget(thing.what, amount, thing.unit, spot.sense is Sense.LIMIT, per)
        old = [
            fact
            for fact, other in targets(self._notes).items()
            if (terms_of(other.what), other.per) == (terms_of(target.what), per)
        ]
        if any(fact.said and fact.said > message.day for fact in old):
            return []
        place, sources = layout.TARGETS, (Source.of(message),)
        new = Fact(_id(message, spot.start), target.text, place.path, said=message.day)
        added = FactEdit(None, replace(new, sources=sources), place.skeleton())
        return [*(FactEdit(fact, None) for fact in old), added]


def wording(change: Change) -> tuple[str, str]:
    """For a card, and for a receipt."""
    said = change.evidence[0].source.day

    def listed(facts: Iterable[Fact]) -> str:
        def one(fact: Fact) -> str:
            if target := TallyTarget.of(fact):
                return target.description
            row = row_of(fact)
            record = described(row) if row else fact.text
            dated = _("{record} on {day}").format(record=record, day=fact.said)
            return record if fact.said == said else dated

        return ", ".join(map(one, facts))

    old, new = listed(change.old_facts), listed(change.new_facts)
    if all(fact.path == layout.TARGETS.path for fact in change.new_facts) and new:
        pair = _("Set the target {new}"), pgettext("receipt", "Set the target {new}")
    elif old and new:
        pair = _("Correct {old} to {new}"), _("Corrected {old} to {new}")
    elif new:
        # Translators: add to the owner's totals. {new} is such as "lunch £9.50".
        pair = _("Count {new}"), _("Counted {new}")
    else:
        pair = _("Remove {old}"), _("Removed {old}")
    return pair[0].format(old=old, new=new), pair[1].format(old=old, new=new)


def removal(message: Message, fact: Fact) -> Change:
    return _change(message, [FactEdit(fact, None)], message.text)


def _change(message: Message, edits: Sequence[FactEdit], quote: str) -> Change:
    main = edits[-1].after or edits[-1].before
    assert main
    change = Change("record", main.path, "", tuple(edits), evidence=(Evidence.of(message, quote),))
    return replace(change, summary=wording(change)[1])


def _added(
    message: Message,
    at: int,
    day: date,
    thing: Thing,
    amount: float | None,
    old: Fact | None = None,
) -> FactEdit:
    place = layout.tally(day)
    is_reread = old is not None and Source.of(message) in old.sources
    fact = Fact(
        id=f"f{digest(old.id, message.version)}" if old and is_reread else _id(message, at),
        text=row_text(thing.what, amount, thing.unit),
        path=place.path,
        said=day,
        sources=tuple(dict.fromkeys([Source.of(message), *(old.sources if old else ())])),
        marks=(READING,) if thing.is_reading else (),
    )
    return FactEdit(None, fact, place.skeleton())


def _id(message: Message, at: int) -> str:
    return f"f{digest('record', message.version, at)}"


def _quantity(message: Message, spot: Spot) -> WrittenAmount | None:
    is_price = spot.sense in (Sense.SPENT, Sense.REFUND)
    return quantity_of(spot.amount, spot.what, message.text) if spot.amount and is_price else None


def _english_words(text: str, start: int, end: int) -> set[str]:
    return {word.term for word in spelling(glossary_for(text).translated(text[start:end]))}


def _may_be_plan(spot: Spot) -> bool:
    if spot.amount:
        return spot.amount.may_be_hour and spot.sense in (Sense.SPENT, Sense.DONE)
    return spot.sense is Sense.OCCURRED


def _spots(text: str) -> list[Spot]:
    return [spot for stretch in stretches(text) for spot in stretch.spots]


def _without_secrets(message: Message) -> Message:
    """A PIN must not become an amount."""
    return replace(message, text=PLACEHOLDER.sub("…", mask(message.text)).replace(MASK, "…"))


def _day(message: Message, spot: Spot) -> date | None:
    """The day named in its clause, or else before it, or else after it. None if it is unclear."""
    text, (start, end) = message.text, spot.clause
    (within,) = (s for s in stretches(text) if s.start <= spot.start < s.end)
    found = [m for m in mentions(text, message.time) if within.start <= m.start < within.end]
    if _quantity(message, spot):  # "at 3.20 each" is no time of day
        found = [mention for mention in found if not mention.start <= spot.start < mention.end]
    if spot.amount and not spot.amount.unit and any(m.start <= spot.start < m.end for m in found):
        return None  # the number is part of a date
    own = [mention for mention in found if start <= mention.start < end]
    past = [mention for mention in found if mention.meaning.period.end <= message.day]
    before = [mention for mention in past if mention.end <= start]
    # "dentist fri 9.30" is an appointment, unless its wording puts the day in the past.
    is_alone = text[start:end].strip() == text[spot.start : spot.end] and spot.amount
    near = (within.start, within.end) if is_alone else (start, end)
    weekdays = _english_words(text, *near) & WEEKDAYS.keys()
    said = _english_words(text, within.start, within.end)
    is_glossed = within.known is not ENGLISH
    has_date = any(not a.unit and _DATE.fullmatch(text, a.start, a.end) for a in within.amounts)
    if is_glossed and not found and (has_date or said & {*WORDS["dated"], *weekdays}):
        return None
    is_dated = weekdays - {*ALSO_WORDS} or (weekdays and found)
    if is_dated and _may_be_plan(spot) and not past:
        return None
    # In "lunch 9, and petrol 40 yesterday" the day is the petrol's alone.
    named = own or before[-1:] or (past if len(within.amounts) <= 1 else [])
    if not named:
        return message.day
    period = named[0].meaning.period
    if period.start > message.day:
        phrase = {word[:3] for word in _english_words(text, named[0].start, named[0].end)}
        # "petrol 40 on sat" has happened, but "gym monday" may well be a plan.
        if not spot.amount or not phrase <= {f"{period.start:%a}".lower(), "on", "the", "in"}:
            return None
        if is_glossed and said.isdisjoint(WORDS["past"]):
            return None
        period = looking_back(period, message.day)
    if message.day in period:
        return message.day
    return period.start if period.end - period.start < timedelta(7) else None
