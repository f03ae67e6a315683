"""Reading "on Friday at 9 to call Priya" as a schedule and a thing to do."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time

from dormouse.lang.dates.clock import Clock, lowered
from dormouse.lang.dates.glossary import with_folders
from dormouse.lang.dates.reading import is_foreign_word
from dormouse.lang.dates.reminders import foreign
from dormouse.lang.dates.reminders.resolving import HOURS, schedule_of
from dormouse.lang.dates.reminders.runs import OPENS_A_TASK, Run, run_at
from dormouse.lang.dates.reminders.timing import Timing, TimingError
from dormouse.lang.dates.reminders.unread import (
    examples,
    not_understood,
    refuse_beside,
    refuse_within,
)
from dormouse.lang.dates.schedule import Schedule
from dormouse.lang.dates.words import (
    AMOUNT,
    DAY_PART,
    DAY_PARTS,
    MONTH,
    ORDINAL,
    TOMORROW,
    TOMORROWS,
    UNIT,
    WEEKDAYS,
    Amount,
    amount,
)
from dormouse.lang.language import language_of
from dormouse.lang.translation import _

_LONGEST = 2000
_OPENING = re.compile(
    r"\s*(?:(?:please|pls|plz|hey|ok|(?:can|could|will) (?:you|u)),? )*"
    r"(?:(?:set (?:me )?an? )?remind(?:er| me)?\b|me\b|don'?t let me forget\b)"
    r"?[\s,:]*(?:for )?",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"^[\s,:;–—-]*(?:(?:to|that|about|abt|of)\s+)?", re.IGNORECASE)
_FRACTION = re.compile(r"(?<=\bin )(?:(\d) )?([13])/([24]) (?:of )?(?:an )?(?:hours?|hrs?)\b")
_THANKS = re.compile(r"(?:,? (?:please|pls|plz|thanks|thx|ta|cheers))?[ .?!]*$", re.IGNORECASE)
# "The weekly report", "my morning run", "a table for Friday", "say that the party is on Friday".
_OWNED_BY_THE_TASK = re.compile(
    r"\b(?:the|an?|my|our|your|his|their|for|about|from|of|good|is|are|was|its|it's|re|since"
    r"|(?:move|push|change|switch|reschedule) .{0,40} to) $"
)
_FUNCTION_WORD = re.compile(r"\W*$|[,:;]| (?:to|that|about|abt|re|and|if|so|for|with|i|at|on|-) ")
_ORDINAL_ALONE = re.compile(rf"(?:the )?\d+{ORDINAL}")
_LEAD = re.compile(
    rf"""(?:to\ (?P<first>.+?)\ )?
    (?:(?P<amount>{AMOUNT})|(?P<minutes>\d{{1,3}})m|the\ (?:day|(?P<part>{DAY_PART})))\ before
    \ (?P<event>.+?)(?:\ (?:to|that)\ (?P<last>.+))?""",
    re.IGNORECASE | re.VERBOSE,
)
_INSISTS = re.compile(
    r"""(?:,?\ (?:and|&)\ )?\b(?:(?:keep\ (?:on\ )?)?(?:nag(?:ging)?|pester(?:ing)?|bug(?:ging)?)
    |keep\ (?:on\ )?remind(?:ing)?|keep\ on\ at)\ me\b(?:\ about\ it\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_UNTIL_DONE = re.compile(
    r""",?\ ?\b(?:until|till?)\ (?:(?:it'?s|it\ is|that'?s|they'?re|i'?m|i\ say)\ )?done\b
    |,?\ ?\b(?:until|till?)\ i(?:'?ve|\ have)?(?:\ (?:do|done|did))?(?:\ (?:it|so|them))?
    (?=\W*$|,|\ to\ )""",
    re.IGNORECASE | re.VERBOSE,
)
_WAKING_UP = re.compile(r"\b(?:wake|get up|alarm)\b")


@dataclass(frozen=True)
class Lead:
    """A reminder's time, given as so long before an event."""

    amount: Amount
    hour: time
    """When to remind, where the amount is in whole days."""
    event: str
    text: str


def read_reminder(request: str, now: datetime, otherwise: str = "") -> tuple[Schedule, str]:
    """The schedule, and what to say when it is due. `now` is in the owner's zone.

    `otherwise` is the time for a request that gives none.
    """
    if len(request) > _LONGEST:
        raise TimingError(
            _("A reminder can be {n} characters long. Shorten it.").format(n=_LONGEST)
        )
    request = " ".join(request.split())
    is_told = language_of(request) in with_folders(request)
    known = foreign.language_for(request, sure=True) if is_told else None
    if not known:
        try:
            return _read_english(request, now, otherwise)
        except TimingError as error:
            if not (known := foreign.language_for(request)):
                raise TimingError(f"{error} {foreign.unknown_language(request)}".strip()) from None
    timing, what = foreign.read_in(known, request, now)
    if timing.window and timing.unit not in ("minute", "hour"):
        raise not_understood(request, known.code)  # "Turn the heating up from 18 to 20".
    return schedule_of(timing, now), what


def _read_english(request: str, now: datetime, otherwise: str) -> tuple[Schedule, str]:
    text = _OPENING.sub("", request, count=1)
    if re.match(
        rf"\d+ ?(?:{UNIT}|m)(?![a-z])(?! (?:before|after|from|later|on|to[dm]))", text, re.I
    ):
        text = f"in {text}"
    text = re.sub(r"\b(?:n|'n'|&) a half\b", "and a half", text)
    text = _FRACTION.sub(
        lambda of: f"{60 * int(of[1] or 0) + 60 * int(of[2]) // int(of[3])} min", text
    )
    text = text if text.endswith("!") else _THANKS.sub("", text)
    words = lowered(text)
    found = _runs(text, now.date())
    runs = [run for run in found if not run.timing.is_a_limit]
    if not runs:
        refuse_within(text, Timing(), is_task=False)
        if otherwise and text:
            return read_schedule(otherwise, now), _LEAD_IN.sub("", text)
        raise TimingError(
            _("I could not tell when to remind you. Add a time such as {examples}.").format(
                examples=examples()
            )
        )
    is_task = runs[0].start == 0 and bool(OPENS_A_TASK.match(words, runs[0].end))
    runs = _without_titles(runs, words)
    timing, used = _combined(runs, words, is_task=is_task)
    # "For 10 days" limits a repeat, wherever it stands. "For 10 minutes" does not.
    for run in found:
        lasting = run.timing.lasting
        if timing.unit and run.timing.is_a_limit and not (lasting and lasting.seconds):
            timing, used = timing.joined(run.timing) or timing, [*used, run]
    is_bare = not any(re.search("[a-z]", words[run.start : run.end]) for run in used)
    for run in sorted(used, key=lambda run: -run.start):
        first = words[run.start : run.end].split()[0]
        if first in (*TOMORROWS, *WEEKDAYS) and is_foreign_word(first, request):
            raise not_understood(first)
        if re.search(r"\bin \d\d?[:.]\d\d$", words[: run.end]):
            raise not_understood(words[run.start - len("in ") : run.end])
        refuse_beside(words[: run.start], words[run.end :], timing)
        text = f"{text[: run.start].rstrip(' ,')} {text[run.end :].lstrip()}"
        words = lowered(text)
    what = _LEAD_IN.sub("", text).rstrip(" ,.?-")
    if not re.search(r"[^\s!]", what):
        raise TimingError(_("What should I remind you of? Add it, as in “at 9 to call the bank”."))
    refuse_within(what, timing, is_task=is_task)
    if is_bare or not is_task:
        foreign.refuse_unless_english(request, what, timing, is_bare=is_bare)
    clock = None if timing.part else timing.clock
    if clock and clock.hour > 3 and _WAKING_UP.match(lowered(what)):
        timing = replace(timing, clock=clock.in_part("morning"))
    return schedule_of(timing, now), what


def read_schedule(when: str, now: datetime, keeping: datetime | None = None) -> Schedule:
    """A time and nothing else. Moved to "Monday", a reminder keeps the hour of `keeping`."""
    timing = read_timing(when, now)
    if keeping and not (timing.clock or timing.part or timing.wait or timing.window):
        timing = replace(timing, clock=Clock(keeping.hour, keeping.minute, settled=True))
    elif keeping and keeping.date() > now.date() and timing.is_only_an_hour:
        timing = replace(timing, day=keeping.date())
    return schedule_of(timing, now)


def read_timing(when: str, now: datetime) -> Timing:
    """The one form in which models state a time. All of it is read, or it is refused."""
    words = re.sub(r"^(?:to|for|until) ", "", " ".join(when.lower().split()).rstrip(".!"))
    for text in (words, f"in {words}", f"at {words}") if len(words) <= _LONGEST else ():
        run = run_at(lowered(text), 0, now.date())
        if run and run.end == len(text) and not run.timing.is_a_limit:
            return run.timing
    known, timing = foreign.read_whole(when[: _LONGEST + 1].strip(" .!"), now)
    return foreign.settled(known, timing, "", now)


def without_insisting(request: str) -> str | None:
    """The rest of a request that asks to be nagged until it is done. None for any other."""
    rest, times = _INSISTS.subn("", request[: _LONGEST + 1].replace("\u2019", "'"))
    until = _UNTIL_DONE.search(rest)
    # On its own, a bare "until done" is the task's: "bake until done".
    if not times and (not until or len(until[0].split()) < 3):
        return None
    return _UNTIL_DONE.sub("", rest).strip(" ,")


def read_hour(words: str, now: datetime) -> time:
    """A time of day on its own. Without am or pm it is in the morning."""
    run = run_at(text := f"at {lowered(words).removeprefix('at ')}", 0, date.min)
    timing = run.timing if run and run.end == len(text) else None
    with suppress(TimingError):
        timing = timing or foreign.read_whole(words, now)[1]
    if not timing or not timing.clock or not timing.is_only_an_hour:
        raise TimingError(
            _("I could not read “{hour}” as a time of day. Try “7:30”.").format(hour=words[:40])
        )
    clock = timing.clock.in_part(timing.part or "morning")
    is_noon = clock.hour == 0 and not timing.clock.settled
    return time(12 if is_noon else clock.hour % 24, clock.minute)


def read_lead(request: str) -> Lead | None:
    """For a request such as "an hour before the dentist to leave". None for any other kind."""
    text = " ".join(_OPENING.sub("", request[:_LONGEST], count=1).split())
    if not (found := _LEAD.fullmatch(_THANKS.sub("", text))):
        return None
    part = DAY_PARTS.get((found["part"] or "").lower())
    length = amount(found["amount"] or "1 day")
    if found["minutes"]:
        length = Amount(seconds=60 * int(found["minutes"]))
    return Lead(length, time(HOURS[part]), found["event"], found["first"] or found["last"] or "")


def _runs(text: str, today: date) -> list[Run]:
    """Every run of timing, but for those that belong to the thing to do."""
    runs: list[Run] = []
    words, skip = lowered(text), 0
    for word in re.finditer(r"(?<!\S)\S", words):
        start = word.start()
        if start < skip:
            continue
        owned = _OWNED_BY_THE_TASK.search(words, 0, start) or _in_a_name(text, start)
        try:
            run = run_at(words, start, today, first_piece_only=bool(owned))
        except TimingError:
            if owned or (runs and runs[0].start == 0 and OPENS_A_TASK.match(words, runs[0].end)):
                continue  # Part of the task, such as "the invoice from 03/04/2026".
            raise
        if not run:
            continue
        skip = run.end
        vague = run.timing.part or words[start : run.end] in ("sun", "halloween", "valentines")
        if vague and start and (owned or _describes_a_noun(run, words)):
            continue  # "Take morning pills", "sit in the sun".
        if (
            start
            and _ORDINAL_ALONE.fullmatch(words, start, skip)
            and not _FUNCTION_WORD.match(words, skip)
        ):
            continue  # "Pay the 3rd instalment".
        if not owned:
            runs.append(run)
            continue
        whole = run_at(words, start, today) or run
        if runs and runs[0].timing.clock:
            skip = whole.end  # "At 5pm to book a table for Friday at 8".
        elif whole != run and not _in_a_name(text, start):
            raise TimingError(
                _(
                    "I could not tell whether “{words}” is when to remind you. "
                    "Put the time first, as in “at 5pm to book a table for Friday”."
                ).format(words=text[start : whole.end])
            )
    return runs


def _in_a_name(text: str, start: int) -> bool:
    """Capitals on a neighbour as well: "TGI Fridays", "Sunday Times", "28 Days Later"."""
    before, here = text[:start], text[start:]
    if not re.match(r"[A-Z][a-z]", here) or not before:
        return bool(before and re.match(rf"\d+ (?=[A-Z][a-z])(?i:{UNIT}) [A-Z]", here))
    if re.search(r" [A-Z][a-z]+ $", before) and re.search(rf"\b(?:today|{TOMORROW})\b", here):
        return True
    after_initials = re.search(r"\b[A-Z]{2,} $", before) and re.match(r"\w+s\b", here)
    return bool(
        after_initials
        or re.match(
            rf"\w+ (?!(?i:{MONTH}|{DAY_PART}$|{DAY_PART} at|at|{TOMORROW}|next)\b)[A-Z][a-z]", here
        )
    ) and not re.search(r"\b(?:on|every|next|this) $", before)


def _without_titles(runs: list[Run], words: str) -> list[Run]:
    """Before a closing day and hour, a bare time is the task's: "to rewatch 28 days later"."""
    last = runs[-1]
    complete = last.timing.clock and not last.timing.is_only_an_hour
    if not (words.startswith("to ") and last.end == len(words) and complete):
        return runs
    introduced = re.compile(r"(?:on|at|in|by|from|every|each|next|this) ")
    kept = (
        run
        for run in runs
        if run.timing.unit
        or introduced.match(words, run.start)
        or (
            last.timing.joined(run.timing)
            and not run.timing.wait
            and not _describes_a_noun(run, words)
        )
    )
    return [*(run for run in kept if run is not last), last]


def _combined(runs: list[Run], words: str, *, is_task: bool) -> tuple[Timing, list[Run]]:
    """The runs that give the reminder's time. After "at 5 to", only a closing run adds to it."""
    timing, used = runs[0].timing, [runs[0]]
    if runs[0].start and _describes_a_noun(runs[0], words):
        raise not_understood(words[runs[0].start :])
    for run in runs[1:]:
        closes = run.end >= len(words.rstrip("!"))
        joined = timing.joined(run.timing)
        complete = timing.wait or timing.moment or (timing.clock and not timing.is_only_an_hour)
        if is_task and not run.timing.unit:
            deadline = words.startswith("by ", run.start)
            said_of_the_task = words.startswith(" that ", runs[0].end)
            if not closes or complete or deadline or said_of_the_task:
                continue
        if _describes_a_noun(run, words) and (
            is_task or run.timing.is_only_an_hour or runs[0].start == 0
        ):
            continue
        if not joined or timing.wait or run.timing.wait:
            one, other = (words[each.start : each.end] for each in (runs[0], run))
            raise TimingError(
                _(
                    "I found two times, “{one}” and “{other}”. "
                    "Put the reminder's own first, then “to”."
                ).format(one=one, other=other)
            )
        timing = joined
        used.append(run)
    return timing, used


def _describes_a_noun(run: Run, words: str) -> bool:
    """One bare word before another: "Friday lunch", "morning pills", "weekly report"."""
    word = words[run.start : run.end]
    near_day = run.timing.day and re.match("to|tm|2", word)
    return (
        " " not in word
        and not near_day
        and not run.timing.clock
        and not _FUNCTION_WORD.match(words, run.end)
    )
