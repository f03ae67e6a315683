"""What the words around a phrase say about it: its tense, and whether it is a date at all."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from dormouse.lang.dates.glossary import in_any_language
from dormouse.lang.dates.periods import Period, add_months
from dormouse.lang.dates.words import MONTHS, WEEKDAYS
from dormouse.lang.sentences import sentence_slices

Tense = Literal["past", "future", "present"]

# Bounds the work for each phrase, however long the text.
_REACH = 200

_VERBATIM = re.compile(
    r"""```.*?(?:```|\Z) | `[^`\n]+` | \[\[[^\]\n]{1,200}\]\] | \bwww\.\S+ | ://\S+
    | "[^"\n]{1,400}" | “[^”\n]{1,400}” | «[^»\n]{1,400}» | „[^“\n]{1,400}“ | 《[^》\n]{1,400}》
    | (?<!\w)['\u2018](?=\w)[^'\u2019\n]{1,80}['\u2019](?!\w)""",
    re.VERBOSE | re.DOTALL,
)
_CLAUSE_END = re.compile(
    r",|\s[-\u2013—]\s|\b(?:and|but|so|because|which|that|who|when|while)\b", re.I
)
_FUTURE = re.compile(
    r"""\b(?:will|won't|shall|gonna|going\ to|let's|(?:have|has|need|needs|want|wants)\ to|must
    |plan(?:s|ning)?\ to|due|scheduled
    |booked\ for|planned\ for|expected|upcoming|remind|gotta|ill\ be)\b|'ll\b""",
    re.VERBOSE,
)
_PAST = re.compile(
    r"""\b(?:was|were|wasn't|weren't|did|didn't|had|went|met|saw|came|got|took|made|said|told|left
    |bought|sold|began|ran|ate|drank|flew|drove|wrote|spoke|found|lost|won|paid|gave|sent|broke
    |fell|felt|slept|spent|became|brought|built|caught|heard|kept|knew|sang|swam|taught|threw
    |woke|wore|forgot|chose|rode|quit|been|[a-z]{2,}[a-df-z]ed|died|agreed)\b""",
    re.VERBOSE,
)
_PRESENT = re.compile(
    r"\b(?:am|is|are|im|its|has|have|leaves|starts|begins|ends|arrives|expires|opens|comes|goes"
    r"|lands|coming|going|flying|start|starting|fly|leave|leaving)\b|'(?:m|re)\b|it's"
)
MOVED = re.compile(
    r"\b(?:mov(?:ed?|ing)|pushed|changed|rescheduled|rebooked|rearranged|postponed|shifted"
    r"|switched|bumped|swapped|brought forward|put back|delayed)\b"
)
# A verb in the past that arranges something still to come: "booked it for", "moved to".
_ARRANGED = re.compile(
    rf"""(?:(?<!was\ )(?<!were\ )(?<!\bi\ )(?<!\bwe\ ){MOVED.pattern}
      .{{0,30}}\b(?:to|until|till?|from)
    |\b(?:booked|scheduled|planned|arranged|confirmed|invited|reserved|set|got|made)\b.{{0,50}}\bfor
    |\b(?:got|booked)\ (?:the\ |an?\ |my\ )?(?:\w+\ )?
      (?:dentist|doctors?|docs?|gp|vets?|physio|optician|appointment|appt|interview|exam|meeting)s?
      (?:\ on)?
    )\ (?:the\ )?$""",
    re.VERBOSE,
)
_ADJECTIVE = re.compile(
    r"\b(?:excited|tired|knackered|worried|scared|stressed|chuffed|gutted|crossed|booked in)\b"
)
# With no subject before it, "were" is "we're" typed without its apostrophe.
_WE_ARE = re.compile(
    r"(?:^|,|\b(?:so|but|cos|because|btw|fyi|think|ok|oh|yeah|yay|anyway))\W*were\b"
    r"(?! (?:you|u|we|they|there|supposed|meant)\b)"
)
# "Got pilates on thursday at 6" is "I have got", unlike "got home" and "got a text".
_GOT_PLANS = re.compile(
    r"^\W*got (?!(?:an?|the|my|some|back|home|here|there|in|to|up|out|off|paid|sent|told|\w+ed) )"
    r"\w+(?: \w+)? (?:on )?$",
    re.IGNORECASE,
)
_HAVE_GOT = re.compile(r"(?:'ve|'s|\b(?:ive|weve|hes|shes|has|have)) got\b")
_YEARLY = re.compile(r"\b(?:renews|day is|holiday is)\b")
# "is closed", "getting married": a participle that says nothing about the past.
_PARTICIPLE = re.compile(r"(?:\b(?:am|is|are|be|being|get|gets|getting)|'m|'re|'s) \w+ed\b")
_HABIT = re.compile(
    r"\b(?:every|each|always|usually|normally|often|sometimes|typically|generally|never"
    r"|daily|weekly|monthly|yearly|annual|annually)\b"
)
_WORK_OF_ART = re.compile(
    r"\b(?:song|track|album|film|movie|book|novel|show|series|podcast|magazine|musical|band"
    r"|called|titled|named|sings?|sang|watch\w*|read\w*|listen\w*)\b"
)
_TITLE_GOES_ON = re.compile(r"(?:'s [A-Z][a-z]| (?:Never|Is|Was|And|Once|Comes|Belongs) [A-Z])")


def verbatim_spans(text: str) -> list[tuple[int, int]]:
    """Code, links and quotations, whose words are not the speaker's own."""
    return [match.span() for match in _VERBATIM.finditer(text)]


def is_birthday(text: str) -> bool:
    english = "birthdays?|b-?day|born|anniversary|name day"
    return bool(in_any_language("birthday", english).search(text))


def tense_of(before: str, words: str) -> Tense:
    """The tense of lower-case `words`, of which `before` leads up to a date."""
    if _FUTURE.search(words) or _ARRANGED.search(before[-_REACH:]):
        return "future"
    if _WE_ARE.search((before or words)[-_REACH:]):
        words = re.sub(r"\bwere\b", "", words, count=1)
    words = _PARTICIPLE.sub("", _HAVE_GOT.sub(" have", _ADJECTIVE.sub("", words)))
    return "past" if _PAST.search(words) else "present"


@dataclass(frozen=True)
class Phrase:
    """Words that may name a date, in their sentence, with the time at which they were said."""

    match: re.Match[str]
    now: datetime
    has_clock: bool

    def __getitem__(self, group: str) -> str:
        return (self.match.groupdict().get(group) or "").lower()

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def before(self) -> str:
        start = self.match.start()
        return sentence_slices(self.match.string[max(0, start - _REACH) : start])[-1].split(";")[-1]

    @property
    def after(self) -> str:
        end = self.match.end()
        rest = sentence_slices(self.match.string[end : end + _REACH])[0]
        return rest.split(";")[0].rstrip(".!?\n ")

    @property
    def sentence(self) -> str:
        return f"{self.before} {self.after}".lower()

    @property
    def clause(self) -> str:
        return f"{_CLAUSE_END.split(self.before)[-1]} {_CLAUSE_END.split(self.after)[0]}".lower()

    @property
    def tense(self) -> Tense | None:
        """None where the sentence looks back and the phrase's own clause does not say."""
        if _GOT_PLANS.match(self.before) and self.precedes(r"at \d\S*"):
            return "future"
        tense = tense_of(self.before.lower(), self.clause)
        unmarked = tense == "present" and not _PRESENT.search(self.clause)
        if unmarked and tense_of("", self.sentence) == "past":
            return None
        return tense

    @property
    def habitual(self) -> bool:
        return bool(_HABIT.search(self.sentence))

    @property
    def is_yearly(self) -> bool:
        """A birthday or the like, whose date must not be tied to one year."""
        return self.habitual or bool(is_birthday(self.clause) or _YEARLY.search(self.sentence))

    @property
    def is_move(self) -> bool:
        return bool(MOVED.search(self.before.lower()))

    @property
    def is_about_a_work(self) -> bool:
        return bool(_WORK_OF_ART.search(self.clause)) and not self.follows("on|by|for|to")

    def in_its_year(self, day: date, span: Callable[[date], Period] = Period.day) -> date:
        """A day of this year that was given without one, moved as the tense says."""
        return add_months(day, 12 * self._years_to_add(span(day)))

    def _years_to_add(self, this_year: Period) -> int:
        if self.tense == "past" or self.follows("since"):
            return -1 if this_year.start > self.today else 0
        if self.tense == "future":
            return 1 if this_year.end < self.today else 0
        away = (this_year.start - self.today).days
        return -1 if away > 240 else 1 if away < -125 else 0

    def follows(self, pattern: str) -> bool:
        return bool(re.search(rf"(?<![a-z])(?:{pattern})\s*$", self.before, re.IGNORECASE))

    def precedes(self, pattern: str) -> bool:
        return bool(re.match(rf"\s*(?:{pattern})(?![a-z])", self.after, re.IGNORECASE))

    @property
    def is_title(self) -> bool:
        """Capitals that the sentence does not explain: "USA Today", "Tomorrow Never Dies"."""
        word = self.match[0].split()[0]
        if not word[0].isupper() or word.lower() in WEEKDAYS or word.lower() in MONTHS:
            return False
        if self.match[0].isupper():
            return False
        if _TITLE_GOES_ON.match(self.after):
            return True
        if not re.search(r"[^\W\d_] $", self.before) or self.precedes(r"(?:at )?\d\S*"):
            return False
        return bool(
            re.search(r"(?:\b[Tt]he|\b[A-Z]{2,}|\S [A-Z]\w+(?: of| for)?|^[A-Z]\w+) $", self.before)
            or re.match(r" (?:by )?[A-Z][a-z]| by the [A-Z]", self.after)
            or _WORK_OF_ART.search(self.sentence)
            or len(re.findall(r"\b[A-Z]", self.match[0])) > 2
        )
