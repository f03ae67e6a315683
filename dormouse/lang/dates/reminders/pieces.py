"""The wordings of a wait, a day and an hour. The first piece that matches wins."""

import re
from datetime import date, datetime, timedelta

from dormouse.lang.dates.clock import CLOCK, Clock, clock_of, is_marked
from dormouse.lang.dates.holidays import HOLIDAY, next_holiday
from dormouse.lang.dates.periods import Period, add_months, following, in_week
from dormouse.lang.dates.reminders import repeats
from dormouse.lang.dates.reminders.piece import (
    AND,
    DAY_AND_MONTH,
    MONTH_DAYS,
    WEEKDAY_LIST,
    Piece,
    month_days_in,
    named_day,
    next_such_day,
    piece,
    weekdays_in,
)
from dormouse.lang.dates.reminders.timing import Timing, TimingError
from dormouse.lang.dates.rules import defined_in
from dormouse.lang.dates.words import (
    ALSO_WORDS,
    AMOUNT,
    DAY_PART,
    DAY_PARTS,
    MONTH,
    MONTHS,
    NUMBER,
    TO,
    TOMORROW,
    TONIGHT,
    WEEKDAY,
    WEEKDAYS,
    Amount,
    amount,
)
from dormouse.lang.format import spoken_day
from dormouse.lang.translation import _

_A_DAY_BEFORE = re.compile(rf"\b(?:{WEEKDAY}|{TOMORROW}|today) $")
_A_CLOCK = re.sub(r"\(\?P<\w+>", "(?:", CLOCK)
_QUARTERS = r"(?P<quarters>(?:a\ )?quarter|three\ quarters)\ (?:of\ )?(?:an\ )?(?:hour|hr)"
# "90m", "1h 30m" and "1h30". Without "m", the minutes must end the time.
_SHORT_WAIT = r"""(?:(?P<hours>\d\d?)\ ?(?:h|hrs?|hours?)\ ?(?:and\ )?)?(?P<minutes>\d{1,3})
    (?:\ ?m|(?(hours)(?:(?<=h\d\d)|(?=$|\ to\ ))|(?!)))"""


def piece_at(text: str, position: int, today: date) -> tuple[Timing, int] | None:
    """The piece of timing that starts at `position` in lower-case text, and where it ends."""
    for each in _PIECES:
        if match := each.pattern.match(text, position):
            try:
                timing = each.read(match, today)
            except (ValueError, OverflowError):
                raise TimingError(
                    _("There is no such time as “{words}”. Check it.").format(words=match[0])
                ) from None
            if timing:
                return timing, match.end()
    return None


def _read_clock(text: str) -> Clock | None:
    match = re.fullmatch(CLOCK, text, re.VERBOSE)
    return clock_of(match) if match else None


@piece(r"(?:(?:on|at)\ )?(?P<iso>\d{4}-\d\d-\d\dt\d\d:\d\d[\d:.]*(?:z|[+-]\d\d:?\d\d)?)")
def _iso_time(match: re.Match[str], today: date) -> Timing:
    time = datetime.fromisoformat(match["iso"].upper())
    if time.tzinfo:
        return Timing(moment=time)
    return Timing(day=time.date(), clock=Clock(time.hour, time.minute, settled=True))


@piece(rf"in\ (?:about\ |like\ )?(?:{_QUARTERS}|{_SHORT_WAIT})")
def _short_wait(match: re.Match[str], today: date) -> Timing:
    minutes = 60 * int(match["hours"] or 0) + int(match["minutes"] or 0)
    if match["quarters"]:
        minutes = 45 if "three" in match["quarters"] else 15
    return Timing(wait=Amount(seconds=60 * minutes))


@piece(
    rf"""(?:in\ )?(?P<wait>{NUMBER}\ (?:days?|weeks?|fortnight|months?))
    \ (?:from\ |on\ |this\ )?(?:(?P<day>today|{TOMORROW})|(?P<weekday>{WEEKDAY}))
    |(?P<weekday2>{WEEKDAY})\ week"""
)
def _wait_from_a_day(match: re.Match[str], today: date) -> Timing | None:
    if match[0].startswith("in ") and match["weekday"] and "from" not in match[0]:
        return None  # "In 2 weeks on Friday" is the Friday of that week.
    wait, weekday = amount(match["wait"] or "1 week"), match["weekday"] or match["weekday2"]
    if weekday:
        start = following(today - timedelta(1), WEEKDAYS[weekday])
    else:
        start = today + timedelta(match["day"] != "today")
    return Timing(day=add_months(start, wait.months) + timedelta(wait.days))


@piece(
    rf"""(?:in|after)\ (?:about\ |around\ |like\ |another\ )?(?P<wait>{AMOUNT})
    (?:'?s?\ time|\ from\ now)?
    |(?P<wait2>{AMOUNT})\ (?:from\ now|later)"""
)
def _wait(match: re.Match[str], today: date) -> Timing:
    if re.search(r"\b(?:few|several|some)\b", match[0]):
        raise TimingError(
            _("I would have to guess at “{words}”. Give a number.").format(words=match[0])
        )
    return Timing(wait=amount(match["wait"] or match["wait2"]))


@piece(rf"(?:at\ )?(?:this|(?:the\ )?same)\ time\ (?:{TOMORROW}|next\ (?P<unit>week|month))")
def _same_time(match: re.Match[str], today: date) -> Timing:
    return Timing(wait=amount(f"1 {match['unit'] or 'day'}"))


@piece(
    rf"""(?<=until\ |\ till\ |.\ til\ )(?P<end>(?:the\ )?end\ of\ )?
    (?P<month>{MONTH}|christmas|xmas)(?!\ (?:the\ )?\d|\ (?:eve|day))"""
)
def _until_a_month(match: re.Match[str], today: date) -> Timing:
    """ "Until March" ends with February."""
    if match["month"] not in MONTHS:
        return Timing(day=next_holiday(match["month"], today))
    month = Period.month(next_such_day(today.replace(day=1), MONTHS[match["month"]], 1))
    start = month.start if month.start > today else add_months(month.start, 12)
    return Timing(day=month.end if match["end"] else start - timedelta(1))


@piece(rf"for\ (?:the\ next\ )?(?P<lasting>{AMOUNT})")
def _lasting(match: re.Match[str], today: date) -> Timing:
    return Timing(lasting=amount(match["lasting"]))


@piece(
    rf"""(?:later\ )?(?:today|(?P<tonight>{TONIGHT}))
    |(?P<after>(?:the\ )?day\ after\ )?(?P<tomorrow>{TOMORROW})"""
)
def _near_day(match: re.Match[str], today: date) -> Timing:
    day = today + timedelta(bool(match["tomorrow"]) + bool(match["after"]))
    return Timing(day=day, part="night" if match["tonight"] else None)


@piece(rf"(?:on\ )?(?P<name>{HOLIDAY})(?:\ day)?|on\ (?P<christmas>christmas|xmas)")
def _holiday(match: re.Match[str], today: date) -> Timing:
    return Timing(day=next_holiday(match["name"] or match["christmas"], today))


@piece(rf"(?:on\ )?{DAY_AND_MONTH}(?:,?\ (?:(?P<year>20\d\d)|(?P<next>next\ year)))?")
def _day_and_month(match: re.Match[str], today: date) -> Timing:
    day = named_day(match, today)
    return Timing(
        day=day.replace(today.year + 1 if match["next"] else int(match["year"] or day.year))
    )


@piece(r"(?:on\ )?(?P<iso>\d{4}[-/]\d\d[-/]\d\d)")
def _iso_day(match: re.Match[str], today: date) -> Timing:
    return Timing(day=date.fromisoformat(match["iso"].replace("/", "-")))


@piece(
    r"""(?:on\ |(?=\d+/\d|\d+\.\d+\.\d{4}))
    (?P<one>\d\d?)[/.](?P<two>\d\d?)(?:[/.](?P<year>\d{4}|\d\d))?"""
)
def _numeric_day(match: re.Match[str], today: date) -> Timing:
    month, day = sorted((int(match["one"]), int(match["two"])))
    if month != day <= 12:
        raise TimingError(
            _("In “{words}” either number could be the month. Name it, as in “on 3 April”.").format(
                words=match[0]
            )
        )
    if match["year"]:
        return Timing(day=date(2000 + int(match["year"]) % 2000, month, day))
    return Timing(day=next_such_day(today, month, day))


@piece(
    rf"""(?:on\ )?(?:(?:this\ |next\ )?(?P<weekday>{WEEKDAY}),?\ )?(?:the\ )?
    (?:{MONTH_DAYS}|(?(weekday)(?P<plain>1[3-9]|2\d|3[01])(?=\ at\ |\ \d)|(?!)))
    (?P<next>\ (?:of\ )?next\ month)?(?!\ (?:floor|time|item|of\ |{MONTH}\b))"""
)
def _day_of_the_month(match: re.Match[str], today: date) -> Timing:
    days = month_days_in(match["days"] or match["plain"])
    weekdays = weekdays_in(match["weekday"]) if match["weekday"] else None
    if match["next"] and len(days) == 1:
        return Timing(day=add_months(today, 1).replace(day=days[0]), weekdays=weekdays)
    return Timing(month_days=days, weekdays=weekdays)


@piece(rf"(?:on\ )?(?:the\ )?(?P<weekday>{WEEKDAY})\ after\ next(?!\ (?:week|month))")
def _weekday_after_next(match: re.Match[str], today: date) -> Timing:
    day = following(today, WEEKDAYS[match["weekday"]])
    if day == in_week(today, day.weekday()):
        raise _either(match[0], day + timedelta(7))
    return Timing(day=day + timedelta(7))


def _either(words: str, day: date) -> TimingError:
    """While this week still has a Friday, people disagree on which is the next."""
    return TimingError(
        _("“{words}” could be {day} or {later}. Give the date.").format(
            words=words, day=spoken_day(day), later=spoken_day(day + timedelta(7))
        )
    )


@piece(
    rf"(?:on\ )?(?:(?P<step>next|this\ coming|this)\ )?(?P<days>{WEEKDAY_LIST})(?!\ after\ next)"
)
def _weekday(match: re.Match[str], today: date) -> Timing | None:
    rest = match.string[match.end() :]
    if match[0] in ALSO_WORDS and not re.match(rf",? (?:at |@|to |\d|half|{DAY_PART})|$", rest):
        return None
    weekdays = weekdays_in(match["days"])
    if match["step"] == "next":
        day = following(today, weekdays[0])
        if re.match(rf",?\ {DAY_AND_MONTH}", rest, re.VERBOSE):
            return Timing(weekdays=weekdays)
        if day == in_week(today, weekdays[0]):
            raise _either(match[0], day)
        return Timing(day=day) if len(weekdays) == 1 else None
    plural = re.search(r"days\b", match["days"]) or len(weekdays) > 2
    return Timing(weekdays=weekdays, unit="week" if plural else None)


@piece(r"(?<=day\ )this\ week")
def _this_week(match: re.Match[str], today: date) -> Timing:
    return Timing(week=in_week(today, 0))


@piece(r"(?:of\ )?next\ (?P<unit>week|wk|month|year)|(?:this|at\ the|on\ the)\ weekend")
def _next_unit(match: re.Match[str], today: date) -> Timing:
    if not match["unit"]:
        return Timing(weekdays=(6 if today.weekday() == 6 else 5,))
    if match["unit"] in ("week", "wk"):
        return Timing(week=in_week(today, 7))
    return Timing(wait=amount(f"1 {match['unit']}"))


@piece(
    rf"""(?:in\ the\ |at\ |(?P<this>this\ ))?(?P<part>{DAY_PART})s?
    |(?:in\ the\ )?(?P<half>am|pm)"""
)
def _part_of_day(match: re.Match[str], today: date) -> Timing | None:
    after_a_day = _A_DAY_BEFORE.search(match.string, 0, match.start())
    if match["half"]:
        part = "morning" if match["half"] == "am" else "afternoon"
        return Timing(part=part) if after_a_day or match[0].startswith("in") else None
    if match[0] in ("eve", "aft") and not after_a_day:
        return None  # "Call Eve".
    return Timing(part=DAY_PARTS[match["part"]], day=today if match["this"] else None)


@piece(
    rf"""(?P<lead>from\ |between\ )?(?P<first>{_A_CLOCK})(?:{TO}|(?(lead)\ and\ |(?!)))
    (?!\d\d?\ (?:of\ )?{MONTH}\b(?!\ \d\d?\b))(?P<last>{_A_CLOCK})"""
)
def _hours(match: re.Match[str], today: date) -> Timing | None:
    first, last = _read_clock(match["first"]), _read_clock(match["last"])
    is_an_offset = re.match(r"(?:at )?(?:5|10|ten|five) (?:to|till?) ", match[0])
    if not first or not last or is_an_offset or re.match(r"at .* to ", match[0]):
        return None
    if not last.settled and not first.settled:
        first = first.in_part("morning" if 6 <= first.hour <= 11 else "afternoon")
    first = first.before(last)
    return Timing(window=(first, last.after(first)))


@piece(rf"(?:{CLOCK})(?P<more>(?:{AND}(?:{_A_CLOCK})(?!\w))*)")
def _clock(match: re.Match[str], today: date) -> Timing | None:
    if not is_marked(match) or not (clock := clock_of(match)):
        return None
    others = map(_read_clock, re.split(AND, match["more"])[1:])
    more = tuple(other for other in others if other)
    if more and not all(one.settled for one in (clock, *more)):
        raise TimingError(_("Say am or pm with each time, or give one time of day."))
    return Timing(clock=clock, more_clocks=more or None)


_PIECES = (*defined_in(vars(repeats), Piece), *defined_in(globals(), Piece))
