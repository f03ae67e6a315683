"""The morning brief: one short message, made without a model, and none if there is no news."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dormouse.assistant import dreams
from dormouse.assistant.agenda import listing
from dormouse.assistant.agenda.listing import AgendaItem
from dormouse.assistant.format import shortened
from dormouse.assistant.home import Home
from dormouse.dates import TimingError, read_hour
from dormouse.dream import Digest
from dormouse.facts.threads import open_threads
from dormouse.memory import Fact, mask

OFFER = (
    "Would you like a short brief each morning, with your day and what is coming? "
    "You can also just tell me when, or to stop."
)

_SENT = "brief sent"
_FIRST_TURN = "brief offer from"
_OFFERED = "brief offered"
_OFFER_AFTER = timedelta(days=2)
_TOO_LATE = timedelta(hours=6)
_NOTICE_DAYS = {"event": 2, "task": 2, "birthday": 7, "trip": 4}
_THREAD_DAYS = 45
_MOST = {"Today": 10, "Due": 5, "Coming up": 6, "Still open": 3, "Overnight": 3}


@dataclass(frozen=True)
class Brief:
    sections: dict[str, list[str]]
    """Lines by heading. Empty when there is nothing to say."""
    digest: Digest | None

    def lines(self) -> list[str]:
        return [
            line
            for title, items in self.sections.items()
            for line in (title, *(f"• {item}" for item in items))
        ]


def compose(home: Home) -> Brief:
    now = home.now()
    today = now.date()
    ahead = listing.ahead(home, _NOTICE_DAYS["birthday"] + 1)
    items = [item for item in ahead if not item.is_repeat and not _is_over(item, now)]
    todays = [item for item in items if item.day == today]
    next_brief = home.settings.brief_time
    coming = [item for item in items if 0 < (item.day - today).days <= _notice(item, next_brief)]
    threads = [
        fact for fact in open_threads(home.memory.notes) if _age(fact, today) <= _THREAD_DAYS
    ]
    digest = dreams.digest(home)
    # A daily pill, the fifth day of a holiday and an old thread are no news on their own.
    news = (
        digest
        or any(not item.is_routine for item in (*todays, *coming))
        or any(_age(fact, today) <= 3 or _age(fact, today) % 7 == 0 for fact in threads)
    )
    sections = {
        "Today": [item.line() for item in todays if item.kind != "task"],
        "Due": [item.text for item in todays if item.kind == "task"],
        "Coming up": [
            f"{listing.day_name(item.day, today)}: {item.line()}"
            for item in sorted(coming, key=lambda item: item.kind != "birthday")
        ],
        "Still open": [mask(fact.text) for fact in reversed(threads)],
        "Overnight": list(digest.sentences) if digest else [],
    }
    shown = {title: _cut(title, lines) for title, lines in sections.items() if lines and news}
    if "Today" in shown:
        shown = {listing.day_name(today, today): shown.pop("Today"), **shown}
    return Brief(shown, digest)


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
            home.configure(brief=True, brief_time=read_hour(word.removeprefix("on ")))
        except TimingError as error:
            raise TimingError(f"{error} Or say “on” or “off”.") from None
    home.state.set_value(_OFFERED, "1")
    if home.now().time() >= home.settings.brief_time:
        home.state.set_value(_SENT, str(home.now().date()))
    return describe(home)


def describe(home: Home) -> str:
    if home.settings.brief:
        return f"The morning brief is on, at {home.settings.brief_time:%H:%M}."
    return "The morning brief is off."


def take_offer(home: Home, *, saved_an_event: bool) -> bool:
    """True once: with the first event saved in chat, or on the third day of use."""
    if home.settings.brief or not home.settings.telegram_bot_token or home.state.value(_OFFERED):
        return False
    since = home.state.value(_FIRST_TURN)
    if since is None:
        home.state.set_value(_FIRST_TURN, since := str(home.now().date()))
    if not saved_an_event and home.now().date() - date.fromisoformat(since) < _OFFER_AFTER:
        return False
    home.state.set_value(_OFFERED, "1")
    return True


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


def _age(fact: Fact, today: date) -> int:
    return (today - (fact.said or today)).days


def _cut(title: str, lines: list[str]) -> list[str]:
    most = _MOST[title]
    more = [f"… and {len(lines) - most} more"] * (len(lines) > most and title != "Overnight")
    return [shortened(line, 200) for line in lines[:most]] + more
