"""All of an owner's records: selecting them by meaning and period, and answering from them."""

import re
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import wait
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from itertools import pairwise

import numpy as np

from dormouse.lang.dates import Period, mentions
from dormouse.lang.dates.periods import add_months
from dormouse.lang.glossary import Glossary, glossary_for, in_english, understood
from dormouse.lang.language import language_of
from dormouse.lang.words import terms
from dormouse.memory import Change, MemoryStore, languages, mask
from dormouse.models.embedder import Embedder
from dormouse.models.threads import in_background
from dormouse.tallies.amounts import WORDS, amounts_in, is_money
from dormouse.tallies.reading import MessageReader, Sense, Spot
from dormouse.tallies.records import Row, Table, TableCache, Thing, row_of
from dormouse.tallies.targets import targets
from dormouse.tallies.topics import (
    Terms,
    Topics,
    is_activity,
    listed_names,
    respelled,
    terms_of,
    wider_names,
)
from dormouse.tallies.totals import ALL_TIME, PERIODS, Selection

_SPENDING = terms_of(" ".join(WORDS["spending"]))
_FILLER = terms_of(" ".join(WORDS["filler"]))
_SINCE = terms_of(" ".join(WORDS["since"]))
_EITHER = re.compile(rf",|\b(?:{'|'.join(WORDS['either'])})\b", re.IGNORECASE)
_BEHIND = 5
_own_terms = cache(terms_of)


@dataclass(frozen=True)
class Counted:
    """The answer to a message that asks how much, how often or when last."""

    lines: list[str]
    behind: list[Row]
    """The latest few of its records, oldest first."""
    chart: Selection | None


class TallyBook:
    def __init__(
        self, memory: MemoryStore, embedder: Callable[[float | None], Embedder | None], name: str
    ) -> None:
        """`embedder` waits up to so many seconds for the model called `name`."""
        self.memory = memory
        self.table = TableCache(memory).table
        self._embedder = embedder
        # In the background, since weights for another embedder take a minute to fit, once.
        self._reader = cache(lambda loaded: in_background(lambda: MessageReader.load(loaded, name)))
        self._topics = cache(lambda loaded: Topics(loaded, name))

    def can_read(self) -> bool:
        return self._embedder(None) is not None

    def read(self, text: str, timeout: float | None = None) -> tuple[Spot, ...]:
        """Nothing, if the models are not ready in time."""
        # A fragment could be in a language of the owner's whose words for days are not known.
        if {*languages.seen(self.memory)} - {*understood()} and language_of(
            text
        ) not in understood():
            return ()
        embedder = self._embedder(timeout)
        if embedder is None or not wait([reader := self._reader(embedder)], timeout).done:
            return ()
        return reader.result().read(text)

    def select(self, words: str = "", period: Period = ALL_TIME) -> Selection:
        """The records that `words` means, or all of them."""
        return self._select(self.table(), words, period)

    def _select(self, table: Table, words: str, period: Period) -> Selection:
        wanted = np.array(self.meant(words, table.things), bool)[table.codes]
        wanted &= (table.days >= period.start.toordinal()) & (table.days <= period.end.toordinal())
        return Selection(words.strip(), period, table, np.flatnonzero(wanted))

    def select_typed(self, text: str, now: datetime) -> Selection:
        """For words with their period among them: "coffee since march"."""
        period, words = period_of(text, now)
        return self.select(words, period)

    def meant(self, words: str, things: Collection[Thing]) -> list[bool]:
        """A thing is meant if it has all the words, in its own name or in its wider ones."""
        if len(parts := _alternatives(words)) > 1:
            each = (self.meant(part, things) for part in parts if part.strip())
            return list(map(any, zip([False] * len(things), *each, strict=True)))
        asked = terms_of(words) - _SINCE
        if not asked:
            return [not words.strip()] * len(things)
        known = glossary_for(words)
        own = [_name_terms(f"{thing.what} {thing.unit}", known) for thing in things]
        wanted = respelled(asked - _SPENDING, frozenset().union(*own))
        wider = [name for name in wider_names() if name <= wanted]
        is_done = not asked & _SPENDING and is_activity(words)

        def has_all(thing: Thing, its: Terms) -> bool:
            if asked & _SPENDING and not is_money(thing.unit):
                return False
            # "gym £8" is a visit, but "gym shoes £40" is not.
            if is_done and is_money(thing.unit) and _own_terms(thing.what) != wanted:
                return False
            if wanted <= its or not wider:
                return wanted <= its
            names = self._names_of(thing.what)
            return wanted <= its.union(*(name for name in wider if name in names))

        return list(map(has_all, things, own))

    def _names_of(self, what: str) -> set[Terms]:
        if (names := listed_names(what)) is not None:
            return names
        embedder = self._embedder(None)
        return self._topics(embedder).names_of(what) if embedder else set()

    def answer(self, text: str, now: datetime, timeout: float | None) -> Counted | None:
        """None unless the text asks about something that has records."""
        if not self.table().things:
            return None
        # The 10 of "since 10 nov" would be read as an amount, and its clause as no question.
        question = (period_of(text, now)[1] if any(amounts_in(text)) else text).strip()
        spots = self.read(question, timeout)
        asked = [spot for spot in spots if spot.sense in (Sense.ASKED, Sense.CHART)]
        if not asked:
            return None
        spot, (period, undated) = asked[0], period_of(text, now)
        ever = next((s for w in _subjects(spot, undated) if (s := self.select(w)).count), None)
        if ever is None:
            return None
        # "on groceries and petrol" is read as two clauses, of which only the first asks.
        rest = (period_of(part, now)[1] for part in _alternatives(question, spot.end)[1:])
        others = [part.strip(" ?？") for part in rest if terms_of(part) and self.select(part).count]
        ever = self.select(" and ".join([ever.words, *others]))
        selection = self.select(ever.words, period)
        lines = [*selection.summary(), *self.standings(ever.words, now.date())]
        if not selection.count:
            lines.append(f"The last on any day was on {ever.rows(1)[0].day}.")
        if len(spots) > len(asked):
            lines.append("What this message itself reports is not included yet.")
        behind = selection.rows(_BEHIND) or ever.rows(1)
        is_drawn = spot.sense is Sense.CHART and selection.count
        if is_drawn:
            lines.append("A chart of it is sent with your reply.")
        return Counted(list(map(mask, lines)), behind, selection if is_drawn else None)

    def standings(self, words: str, today: date) -> list[str]:
        """How the targets for these words stand. With no words, all targets."""
        return [
            target.standing(self.select(target.words, PERIODS[target.per](today)))
            for target in targets(self.memory.notes).values()
            if terms_of(words) <= terms_of(target.words)
        ]

    def crossings(self, applied: Collection[Change]) -> Iterator[str]:
        """A line for each target that these very changes took past its amount."""
        changes = [change for change in applied if change.kind == "record"]
        new = {fact.id: fact.said for change in changes for fact in change.new_facts if fact.said}
        replaced = [row_of(fact) for change in changes for fact in change.old_facts]
        for target in targets(self.memory.notes).values() if new else ():
            for period in sorted(set(map(PERIODS[target.per], new.values()))):
                now = self.select(target.words, period)
                rows = [row for row in (*now.rows(), *replaced) if row and row.id not in new]
                earlier = self._select(Table.of(rows, []), target.words, period)
                before = target.progress(earlier)[0]
                if target.is_passed_by(target.progress(now)[0]) and not target.is_passed_by(before):
                    yield target.standing(now)


@cache
def _name_terms(name: str, known: Glossary) -> Terms:
    """Also as the question's language reads it, since "cafe" alone passes for English."""
    return _own_terms(name).union(terms(known.translated(name)))


def _alternatives(text: str, start: int = 0) -> list[str]:
    """The parts of "food and petrol", from `start` on."""
    joints = glossary_for(text).matches(_EITHER, text)
    cuts = [at for _, *span in joints if span[0] >= start for at in span]
    return [text[slice(*part)] for part in list(pairwise([start, *cuts, len(text)]))[::2]]


def _subjects(spot: Spot, question: str) -> list[str]:
    """The words that a question may be about, the likeliest first."""
    spending, said = WORDS["spending"][0], terms_of(question)
    is_priced = said & _SPENDING or any(
        words in in_english(question).lower() for words in WORDS["priced"]
    )
    # Taken for all spending only if nothing else is named: "on yachts" must find nothing.
    if said & _SPENDING and said <= _SPENDING | _FILLER:
        return [spending]
    named = [
        word
        for word in spot.what.split()
        if word in question.lower() or in_english(word) in question
    ]
    # "when did i last order sushi": the last word alone, if together they mean nothing.
    subjects = [" ".join(named), named[-1]] if named else []
    return [f"{s} {spending}" if is_priced and is_activity(s) else s for s in subjects]


def period_of(text: str, now: datetime) -> tuple[Period, str]:
    """The past days that a question is about, and the question without them."""
    if not mentions(text, now) and mentions(english := in_english(text), now):
        text = english
    today, found = now.date(), mentions(text, now)
    periods = [looking_back(mention.meaning.period, today) for mention in found]
    if not periods:
        return ALL_TIME, text
    period = Period(min(p.start for p in periods), max(p.end for p in periods))
    before, after = text[: found[0].start].split(), text[found[-1].end :]
    around = " ".join([*before[-1:], text[found[0].start : found[-1].end + 2]])
    near = glossary_for(text).translated(around).lower().split()
    is_open = len(found) == 1 and {*near} & {*WORDS["since"]}
    words = [word for word in (*before, after) if word not in WORDS["since"]]
    return Period(period.start, today) if is_open else period, " ".join(words).strip()


def looking_back(period: Period, today: date) -> Period:
    """In a report or a question, "friday" and "november" are the last ones, not the next."""
    if period.start <= today:
        return period
    if period.start == period.end and period.start - today <= timedelta(7):
        return Period.day(period.start - timedelta(7))
    return Period(add_months(period.start, -12), add_months(period.end, -12))
