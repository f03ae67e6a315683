"""The morning brief: one short message, made without a model, and none if there is no news."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import partial

from dormouse.agenda import brief_rules, events, listing, open_items, reminders, tasks
from dormouse.agenda.brief_rules import BriefRule
from dormouse.agenda.listing import AgendaItem, Sections
from dormouse.dream import Digest
from dormouse.errors import StorageError
from dormouse.home import Home
from dormouse.lang.dates import TimingError, read_hour
from dormouse.lang.format import shortened
from dormouse.lang.translation import N_, _
from dormouse.memory import Change, Evidence, mask
from dormouse.notes import dreams, facts

OFFER = N_(
    "Would you like a short brief each morning, with your day and what is coming? You can "
    "also just tell me when, or to stop."
)

_SENT = "brief sent"
_OFFERED = "brief offered"
_TOO_LATE = timedelta(hours=6)
_NOTICE_DAYS = {"event": 2, "task": 2, "birthday": 7, "trip": 4}
_THREAD_DAYS = 45
_MOST_TODAY, _MOST_DUE, _MOST_COMING, _MOST_THREADS, _MOST_ASKED = 10, 5, 6, 3, 30
_UNFOLLOWED = "brief rule"


@dataclass(frozen=True)
class Brief:
    sections: Sections
    """Empty when there is nothing to say."""
    digest: Digest | None

    def lines(self) -> list[str]:
        return listing.lines(self.sections)


def compose(home: Home) -> Brief:
    """Today, cut down to what is near and what the owner's rules allow."""
    now, rules = home.now(), brief_rules.in_force(home)
    unwanted = [rule for rule in rules if not rule.includes]
    parts = {part for rule in unwanted for part in rule.parts}

    def is_wanted(line: str, *kinds: str) -> bool:
        return parts.isdisjoint(kinds) and not any(rule.covers(line) for rule in unwanted)

    day = open_items.today(home, lambda item: _notice(item, home.settings.brief_time))
    items = [i for i in day.items if not _is_over(i, now) and is_wanted(i.text, *_parts(i, now))]
    ages = {thread: (day.day - (thread.since or day.day)).days for thread in day.threads}
    threads = [
        thread
        for thread, age in ages.items()
        if (thread.overdue or age <= _THREAD_DAYS) and is_wanted(thread.text, "thread")
    ]
    wished = (line for rule in rules if rule.includes for line in _asked_for(home, rule))
    asked = list(filter(is_wanted, wished))
    digest = dreams.digest(home)
    overnight = [line for line in digest.sentences if is_wanted(line, "digest")] if digest else []
    # A daily pill, the fifth day of a holiday and an old thread are no news on their own.
    if not (
        asked
        or (digest and "digest" not in parts)
        or any(not item.is_routine for item in items)
        or any(each.overdue or ages[each] <= 3 or ages[each] % 7 == 0 for each in threads)
    ):
        return Brief({}, digest)
    items.sort(key=lambda item: item.day > day.day and item.kind != "birthday")
    todays, only = [i for i in items if i.day == day.day], partial(open_items.Today, day.day)
    limited = [
        (only([i for i in todays if i.kind != "task"], [], []), _MOST_TODAY),
        (only([i for i in todays if i.kind == "task"], [], []), _MOST_DUE),
        (only([i for i in items if i.day > day.day], [], []), _MOST_COMING),
        (only([], [], threads), max(_MOST_THREADS, sum(t.overdue for t in threads))),
    ]
    sections = {
        title: _cut(lines, most)
        for part, most in limited
        for title, lines in part.sections().items()
    }
    more = {_("You asked for"): _cut(asked, _MOST_ASKED), _("Overnight"): overnight[:3]}
    return Brief(sections | {title: lines for title, lines in more.items() if lines}, digest)


def warn_of_unfollowed_rules(home: Home) -> None:
    """A rule that was typed by hand or filed by a dream has met no refusal, so say it here."""
    unread = [fact.text for fact, rule in brief_rules.stored(home).items() if not rule]
    with suppress(StorageError):
        if unread:
            home.state.notices.post(_UNFOLLOWED, brief_rules.not_followed(unread[-1]))
        else:
            home.state.notices.clear(_UNFOLLOWED)


def tell(home: Home, wish: str) -> str | tuple[Change, ...]:
    """Switch or time the brief, which gives a reply, or change what it has."""
    with suppress(TimingError):
        return switch(home, wish)
    source = facts.dictation(home, wish)
    return facts.apply(home, [brief_rules.told(home, wish, Evidence.of(source))], "owner", source)


def is_due(home: Home) -> bool:
    """Once a day, from the chosen time. After a long outage it waits for the next morning."""
    now, settings = home.now(), home.settings
    late = now - datetime.combine(now.date(), settings.brief_time, now.tzinfo)
    unsent = home.state.value(_SENT) != str(now.date())
    return settings.brief and timedelta() <= late < _TOO_LATE and unsent


def mark_sent(home: Home, brief: Brief) -> None:
    with home.state.transaction():
        home.state.set_value(_SENT, str(home.now().date()))
        if brief.digest:
            dreams.digest_sent(home, brief.digest)


def switch(home: Home, wish: str) -> str:
    """`wish` is "on", "off" or a time of day. Returns what to tell the owner."""
    word = wish.casefold().strip(" .!")
    if word in ("off", "stop", "no"):
        home.configure(brief=False)
    elif word in ("on", "start", "yes"):
        home.configure(brief=True)
    else:
        try:
            home.configure(brief=True, brief_time=read_hour(word.removeprefix("on "), home.now()))
        except TimingError as error:
            # Translators: keep “on” and “off” in English, as the bot reads them.
            raise TimingError(_("{error} Or say “on” or “off”.").format(error=error)) from None
    home.state.set_value(_OFFERED, "1")
    if home.now().time() >= home.settings.brief_time:
        home.state.set_value(_SENT, str(home.now().date()))
    return describe(home)


def describe(home: Home) -> str:
    on = _("The morning brief is on, at {hour}.").format(hour=f"{home.settings.brief_time:%H:%M}")
    return on if home.settings.brief else _("The morning brief is off.")


def take_offer(home: Home) -> bool:
    """True once: when the owner first has something on the agenda."""
    if home.settings.brief or not home.settings.telegram_bot_token or home.state.value(_OFFERED):
        return False
    if not (events.upcoming(home) or reminders.upcoming(home) or listing.ahead(home)):
        return False
    home.state.set_value(_OFFERED, "1")
    return True


def _asked_for(home: Home, rule: BriefRule) -> list[str]:
    """The open tasks of the list that a rule names, or else the rule's own words."""
    listed = tasks.open_tasks(home) if "task" in rule.parts else tasks.on_list(home, rule.what)
    if listed is None:
        return [] if rule.parts else [mask(rule.what[0].upper() + rule.what[1:])]
    today = home.now().date()
    return [tasks.describe(task, today) for task in listed if not task.due or task.due > today]


def _parts(item: AgendaItem, now: datetime) -> list[str]:
    return [item.kind, item.calendar and "calendar", "coming" if item.day > now.date() else ""]


def _is_over(item: AgendaItem, now: datetime) -> bool:
    if item.kind == "reminder" and item.time:
        return datetime.combine(item.day, item.time) < now.replace(tzinfo=None)
    return bool(item.when and item.when.is_past(now))


def _notice(item: AgendaItem, next_brief: time) -> int:
    """How many days ahead it is first mentioned. Of a calendar's meetings, none is."""
    if item.kind == "reminder" and item.time:
        return 1 if item.time <= next_brief else 0
    if item.when and item.when.last > item.when.first:
        return _NOTICE_DAYS["trip"]
    if item.calendar and item.time and not item.clashes:
        return 1 if item.time < time(8) else 0
    return _NOTICE_DAYS.get(item.kind, 0)


def _cut(lines: list[str], most: int) -> list[str]:
    more = [_("… and {n} more").format(n=len(lines) - most)] if len(lines) > most else []
    return [shortened(line, 200) for line in lines[:most]] + more
