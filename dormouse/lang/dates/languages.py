"""Near days and calendar dates in other languages, where they can mean nothing else.

The date is added in brackets, which leaves the sentence's grammar as it was.
"""

import re
from datetime import date, timedelta
from functools import cache

from dormouse.lang.dates.foreign_plans import PAST
from dormouse.lang.dates.periods import Period, add_months, numbered_days
from dormouse.lang.dates.rules import ResolvedPhrase, Rule, rule
from dormouse.lang.dates.surroundings import Phrase
from dormouse.lang.dates.vocabulary import COMMON, vocabulary
from dormouse.lang.dates.words import any_of
from dormouse.lang.language import is_surely_english

HAN_CUES = "天日号일"
_FURTHEST = 183  # days ahead. The tense is unknown, and a later day may well be last year's.

_DAYS_AWAY = {
    -2: "vorgestern, avant-hier, anteayer, antes de ayer, anteontem, l'altro ieri, позавчера",
    -1: "gestern, hier, ayer, anoche, ontem, ieri, gisteren, вчера",
    0: "heute, aujourd'hui, hoy, hoje, oggi, vandaag, сегодня, esta noche, esta tarde, esta noite,"
    " ce soir, ce matin, stasera, stamattina, vanavond, vanmiddag",
    1: "morgen, demain, mañana, amanhã, domani, завтра",
    2: "übermorgen, après-demain, pasado mañana, depois de amanhã, dopodomani, overmorgen,"
    " послезавтра",
}
_WORDS = {word: days for days, words in _DAYS_AWAY.items() for word in words.split(", ")}
_HAN = {
    "大前天": -3,
    "前天": -2,
    "一昨日": -2,
    "昨天": -1,
    "昨日": -1,
    "今天": 0,
    "今日": 0,
    "明天": 1,
    "明日": 1,
    "后天": 2,
    "後天": 2,
    "明後日": 2,
    "大后天": 3,
    "大後天": 3,
}
_FRENCH = re.compile(r"\b(?:j'ai|suis|avons|sommes|était|soir|matin|nous|elle|depuis|avec|chez)\b")


def _bracketed(phrase: Phrase, days: int) -> ResolvedPhrase | None:
    day = phrase.today + timedelta(days)
    return ResolvedPhrase(Period.day(day), str(day), in_brackets=True)


@rule(
    (re.split("[ '-]", word)[-1] for word in _WORDS),
    any_of(re.escape(word) for word in _WORDS),
)
def _near_day(phrase: Phrase) -> ResolvedPhrase | None:
    written = phrase.match[0]
    word = written.lower()
    opens_a_clause = re.match(r" [^\W\dA-Z]", phrase.after) and not is_surely_english(
        phrase.sentence
    )
    if written[0].isupper() and (
        phrase.before.strip() or (word in ("hoy", "morgen") and not opens_a_clause)
    ):
        return None  # A name, or the German for "morning".
    if word == "hier" and not _FRENCH.search(phrase.sentence):
        return None  # The German and Dutch for "here".
    if word == "mañana" and phrase.follows("la|esta|cada|una|esa|aquella|media|(?<!partir )de"):
        return None
    if word == "morgen" and phrase.follows("guten|heute|gestern|am|jeden|den|diesen|de|elke|goede"):
        return None
    if phrase.precedes("en día|em dia|in (?:einer|acht|zwei)|en (?:huit|ocho)") or phrase.follows(
        "al giorno d'"
    ):
        return None
    return _bracketed(phrase, _WORDS[word])


@rule(
    "tagen jours días dias giorni dagen назад",
    r"""vor\ (?P<de>\d{1,3})\ tagen | il\ y\ a\ (?P<fr>\d{1,3})\ jours
    | (?<!desde\ )hace\ (?P<es>\d{1,3})\ d[ií]as(?!\ que) | (?P<pt>\d{1,3})\ dias\ atrás
    | (?P<it>\d{1,3})\ giorni\ fa | (?P<nl>\d{1,3})\ dagen\ geleden
    | (?P<ru>\d{1,3})\ (?:день|дня|дней)\ назад""",
)
def _days_ago(phrase: Phrase) -> ResolvedPhrase | None:
    return _bracketed(phrase, -int(phrase[phrase.match.lastgroup or ""]))


# With no spaces between words, the neighbours show whether two characters belong together.
_HAN_RULE = Rule(
    frozenset(HAN_CUES),
    rf"""(?<![以之目提当當空从從此然最午饭飯说說证證聪聰表发發文光透如至现現\d])
    (?:{any_of(_HAN)}(?![性天然才使空堂津的努香本头頭])|(?P<count>\d{{1,3}})天前)""",
    lambda phrase: _bracketed(phrase, _HAN.get(phrase.match[0]) or -int(phrase["count"] or 0)),
    spaced=False,
)


def _in_the_calendar(phrase: Phrase, month: int) -> ResolvedPhrase:
    day = date(int(phrase["year"] or phrase.today.year), month, int(phrase["day"]))
    if not phrase["year"]:
        day = add_months(day, 12) if (day - phrase.today).days < -125 else day
    furthest = 31 if PAST.search(phrase.sentence) else _FURTHEST
    sure = phrase["year"] or 0 <= (day - phrase.today).days <= furthest
    return ResolvedPhrase(
        Period.day(day), str(day) if sure and not phrase.is_yearly else "", in_brackets=True
    )


_HAN_DATE = Rule(
    frozenset(HAN_CUES),
    r"(?<!\d)(?:(?P<year>\d{4})[年년]\ ?)?(?P<month>\d\d?)[月월]\ ?(?P<day>\d\d?)[日号일]",
    lambda phrase: _in_the_calendar(phrase, int(phrase["month"])),
    spaced=False,
)

RULES = (_near_day, _days_ago, _HAN_DATE, _HAN_RULE)


@cache
def vocabulary_rules() -> tuple[Rule, ...]:
    """Rules for three dozen languages, made when the first text that is not English is read."""
    known = vocabulary(COMMON)
    months, weekdays, near = (
        {word: min(values) for word, values in table.items() if len(values) == 1}
        for table in (known.months, known.weekdays, known.days_away)
    )
    for also_a_word in ("sutra", "eilen", "huom", "vakar", *_WORDS, *_HAN):
        near.pop(also_a_word, None)

    def pattern(table: dict[str, int]) -> str:
        return any_of(map(re.escape, table))

    def cues(table: dict[str, int]) -> list[str]:
        return [letters[-1] for word in table if (letters := re.findall(r"[^\W\d_]+", word))]

    @rule(
        cues(months),
        rf"""(?P<day>\d\d?)(?:\.|er|º|°|-?го|e)?\ (?:de\ |di\ )?(?P<month>{pattern(months)})
        (?:\ (?:de\ )?(?P<year>(?:19|20)\d\d))?""",
    )
    def day_and_month(phrase: Phrase) -> ResolvedPhrase | None:
        return _in_the_calendar(phrase, months[phrase["month"]])

    @rule(cues(weekdays), rf"(?P<weekday>{pattern(weekdays)}),?\ (?:den\ |dia\ )?(?P<day>\d\d?)")
    def weekday_and_number(phrase: Phrase) -> ResolvedPhrase | None:
        day = numbered_days(phrase.today, int(phrase["day"]), 1)[:1]
        if (
            not day
            or day[0].weekday() != weekdays[phrase["weekday"]]
            or phrase.precedes("h|uhr|uur")
        ):
            return None
        return _bracketed(phrase, (day[0] - phrase.today).days)

    @rule(cues(near), pattern(near))
    def near_day(phrase: Phrase) -> ResolvedPhrase | None:
        if phrase.match[0][0].isupper() and phrase.before.strip():
            return None  # A name.
        if phrase.follows("dobro|svako|ovo"):
            return None  # "Jutro" is tomorrow in Polish, but morning in Croatian.
        return _bracketed(phrase, near[phrase.match[0].lower()])

    return day_and_month, weekday_and_number, near_day
