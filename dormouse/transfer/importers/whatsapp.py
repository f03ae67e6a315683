"""WhatsApp's exported chat, a text file in which dates follow the phone's locale.

Android    14/03/2026, 18:05 - Ada: see you there
iPhone     [3/14/26, 6:05:09 PM] Ada: see you there
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from itertools import groupby, pairwise
from typing import Literal

from dormouse.errors import UnreadableError
from dormouse.lang.encoding import digest
from dormouse.lang.folders import codes, table
from dormouse.lang.translation import N_, _
from dormouse.lang.words import fold
from dormouse.transfer.importers.records import (
    BadRecord,
    OwnAccount,
    Reading,
    Records,
    Said,
    Skipped,
)

# As in languages/*/whatsapp.toml, for the languages that have no folder.
_OTHER_LANGUAGES = {
    "notices": "Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada"
    "|Questo messaggio è stato eliminato",
    "omitted": "omis|omess[io]|weggelaten|ocult[oa]",
    "edited": "Ce message a été modifié|Mensagem editada|Questo messaggio è stato modificato"
    "|Dit bericht is bewerkt",
    "hour": "klo?|as?|น",
    "morning": "dama(?:nha|drugada)|πμ|oo|sa|ص|午前|오전",
    "afternoon": "da(?:tarde|noite)|μμ|os|ch|م|午後|오후",
}


def _words(key: str) -> str:
    known = (word for code in codes() for word in table(code, "whatsapp").get(key, ()))
    return "|".join([*known, _OTHER_LANGUAGES[key]])


# An iPhone puts a left-to-right mark before whatever WhatsApp wrote, in any language.
_APP_TEXT = "\u200e"
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_STAMP = (
    r"(?P<date>\d{1,4}\u200f?[./-] ?\d\d?\u200f?[./-] ?\d{1,4})"
    r"(?P<clock>[^\d\]]{1,16}\d\d?[:.]\d\d(?:[:.]\d\d)?[^\d\]:]{0,16}?)"
)
_PREFIXES = [
    re.compile(rf"[\u200e\u200f\ufeff]*{prefix}(?P<rest>.*)")
    for prefix in (rf"\[\u200f?{_STAMP}\]\s", rf"{_STAMP}\s[-–]\s", rf"{_STAMP}:\s")
]
# A colon inside quotation marks, as in `Ada changed the name to "Trip: Oban"`, ends no name.
_SENDER = re.compile(
    r'(?P<name>(?:[^:"“„«]|["“„«][^"“”»]*["“”»]|["“„«](?![^"“”»]*["“”»])){1,80}):(?:\s|$)'
)
_ANDROID_FILE = re.compile(r"\A(?:\u200e.+|.+-WA\d+\.\w+|.+(?= \(file attached\))) \(.+\)$", re.M)
# Android does not mark these, so only the commonest languages are known.
_ANDROID_NOTICE = re.compile(rf"(?:null|{_words('notices')})\.?")
# People type angle brackets too, so these go by their words. In another language they stay as text.
_PLACEHOLDER = re.compile(
    rf"\A<[^<>\n]*\b(?:{_words('omitted')})>$|(?:\A| )<(?:{_words('edited')})\.?>\Z"
    r"|\u200e<[^<>\n]+>\Z",
    re.MULTILINE,
)
# Copying several messages out of a chat gives each a prefix like "[12/03, 18:00] Sam: ".
_PASTED = re.compile(r"^\[[^\]\n]{0,20}\d[:.]\d\d[^\]\n]{0,20}\] ([^:\n]{1,80}): ", re.MULTILINE)
# Few people type this much on a phone, and the export does not mark what they forwarded.
_LONGEST_TYPED = 250
_TITLE_LINES = 5

DateOrder = Literal["dmy", "mdy", "ymd"]

_YEARS = range(2009, 2060)
_CLOCK = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d))?")
_NO_HALF = re.compile(f"|{_words('hour')}")
_MORNING, _AFTERNOON = re.compile(_words("morning")), re.compile(_words("afternoon"))


@dataclass
class _Entry:
    line: int
    date: str
    clock: str
    sender: str
    """Empty for a notice, such as someone joining."""
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """What the sender wrote, without what WhatsApp added."""
        written = "\n".join(map(str.rstrip, self.lines)).rstrip()
        text = _PLACEHOLDER.sub("", _ANDROID_FILE.sub("", written))
        is_place_or_poll = "://" in text or text.count(f"\n{_APP_TEXT}") > 1
        if not is_place_or_poll:
            text = re.sub(rf"(?:\A|(?: •)? ){_APP_TEXT}.*", "", text)
        text = _DIRECTION_MARKS.sub("", text).strip()
        return "" if _ANDROID_NOTICE.fullmatch(text) else text


def is_chat(opening: str) -> bool:
    lines = [line for line in opening.splitlines()[:200] if line.strip()]
    above = _title_lines(lines)
    if above >= min(len(lines), _TITLE_LINES):
        return False
    prefix = _prefix_style(lines[above])
    stamped = filter(None, map(prefix.match, lines)) if prefix else ()
    messages = [found for found in stamped if _SENDER.match(found["rest"])]
    # A note may quote a message or two below its own words.
    return len(messages) > min(above, 2)


def read(request: Reading) -> Records:
    dates = (entry.date for entry in _entries(Reading(request.entry)))
    order = date_order(dates, request.day_first, request.entry.path.name)
    title = re.sub(r" ?\(\d+\)$", "", request.entry.path.stem)
    if _title_lines(request.entry.opening(4096).splitlines()):
        yield Skipped(N_("the text above the first message"), _("line {number}").format(number=1))
    conversation, senders, is_group = "", set(), False
    for entry in _entries(request):
        if not conversation:
            conversation = f"whatsapp-{digest(entry.date, entry.clock, entry.sender)}"
            if title == "_chat" and entry.lines[0].startswith(_APP_TEXT):
                title = f"WhatsApp {entry.sender}"  # The opening notice bears the chat's name.
        # Only a group's notices quote a name, as when it is created or renamed.
        is_group |= not entry.sender and bool(re.search('["“„«]', entry.lines[0]))
        if not entry.sender or not (text := entry.text):
            yield Skipped(N_("a notice, a deleted message, or a photo or file with no text"))
            continue
        try:
            time = datetime.combine(read_date(entry.date, order), read_clock(entry.clock))
        except BadRecord as bad:
            yield bad.at(_("line {number}").format(number=entry.line))
            continue
        senders.add(entry.sender)
        said = Said(
            conversation, time, entry.sender, None, "", account=entry.sender, id_scope="whatsapp"
        )
        own, *pasted = _PASTED.split(text)
        if own.strip():
            yield replace(said, text=own.strip(), maybe_forwarded=len(own) > _LONGEST_TYPED)
        for name, words in zip(pasted[::2], pasted[1::2], strict=True):
            yield replace(said, speaker=name, role="forwarded", account="", text=words.strip())
    # A private chat is named after the other side, which leaves one sender for the owner.
    others = {name for name in senders if _is_named(name, title)}
    if "WhatsApp" in title and not is_group and len(senders) == 2 and len(others) == 1:
        yield OwnAccount((senders - others).pop())


def _is_named(name: str, title: str) -> bool:
    """A file's name has something else in place of a quotation mark or a slash."""
    spelled = ".?".join(map(re.escape, re.split(r'["/:*?<>|]', name)))
    return bool(re.search(rf"(?<![a-zA-Z]){spelled}(?![a-z])", title))


def _entries(request: Reading) -> Iterator[_Entry]:
    """Only timestamps in the style of the first one start an entry. Others were pasted."""
    prefix, entry = None, None
    with request.entry.text() as text:
        for number, line in enumerate(text, 1):
            prefix = prefix or _prefix_style(line)
            if found := prefix and prefix.match(line):
                if entry:
                    yield entry
                request.tell(text.buffer.tell())
                sender = _SENDER.match(found["rest"])
                name = _DIRECTION_MARKS.sub("", sender["name"]).strip("~ \u202f") if sender else ""
                said = found["rest"][sender.end() if sender else 0 :]
                entry = _Entry(number, found["date"], found["clock"], name, [said])
            elif entry:
                entry.lines.append(line)
    if entry:
        yield entry


def _title_lines(lines: list[str]) -> int:
    return next((number for number, line in enumerate(lines) if _prefix_style(line)), len(lines))


def _prefix_style(line: str) -> re.Pattern[str] | None:
    return next((prefix for prefix in _PREFIXES if prefix.match(line.lstrip())), None)


def date_order(written: Iterable[str], day_first: bool | None, name: str) -> DateOrder:
    """The order in which the dates exist and follow one another, as a chat's do."""
    days = [text for text, _ in groupby(written)]
    orders: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
    readings = {order: _readable(days, order) for order in orders}
    faults = {
        order: len(days) - len(read) + sum((a - b).days > 1 for a, b in pairwise(read))
        for order, read in readings.items()
    }
    best = [order for order in orders if faults[order] == min(faults.values())]
    # Taken for a year, the day of the month spreads a week's chat over seven years.
    if best[-1] == "ymd" and all(_span(readings["ymd"]) < _span(readings[o]) for o in best[:-1]):
        return "ymd"
    if day_first is not None:
        return "dmy" if day_first else "mdy"
    if best[:2] == ["dmy", "mdy"] and readings["dmy"] != readings["mdy"] and "." not in days[0]:
        problem = _(
            "The dates in {name}, such as {days}, could have the day or the month first. Add "
            "--day-first or --month-first."
        )
        raise UnreadableError(problem.format(name=name, days=days[0]))
    return best[0]


def read_date(written: str, order: DateOrder) -> date:
    parts = dict(zip(order, map(int, re.findall(r"\d+", written)), strict=True))
    year = parts["y"] + 2000 if parts["y"] < 100 else parts["y"]
    if year in _YEARS:
        with suppress(ValueError):
            return date(year, parts["m"], parts["d"])
    raise BadRecord(N_("a date that cannot be read"), written)


def read_clock(written: str) -> time:
    if found := _CLOCK.search(written):
        hour, minute, second = map(int, found.groups("0"))
        half = re.sub(r"[\W\d]", "", fold(written))
        if _MORNING.fullmatch(half) or _AFTERNOON.fullmatch(half):
            hour = hour % 12 + (12 if _AFTERNOON.fullmatch(half) or hour > 12 else 0)
        elif 1 <= hour <= 12 and not _NO_HALF.fullmatch(half):
            raise BadRecord(
                N_(
                    "an hour that may be before or after noon; set the phone to the 24-hour "
                    "clock and export again"
                ),
                written.strip(),
            )
        with suppress(ValueError):
            return time(hour, minute, second)
    raise BadRecord(N_("an hour that cannot be read"), written.strip(", "))


def _readable(days: Iterable[str], order: DateOrder) -> list[date]:
    read = []
    for written in days:
        with suppress(BadRecord):
            read.append(read_date(written, order))
    return read


def _span(days: list[date]) -> int:
    return (max(days) - min(days)).days if days else 0
