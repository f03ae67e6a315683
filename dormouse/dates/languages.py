"""The everyday words for near days in other languages, where they can mean nothing else.

The date is added in brackets, which leaves the sentence's grammar as it was.
"""

import re
from datetime import timedelta

from dormouse.dates.context import Phrase
from dormouse.dates.periods import Period
from dormouse.dates.rules import ResolvedPhrase, Rule, rule
from dormouse.dates.words import any_of

HAN_CUES = "天日"

_DAYS_AWAY = {
    -2: "vorgestern, avant-hier, anteayer, antes de ayer, anteontem, l'altro ieri, позавчера",
    -1: "gestern, hier, ayer, anoche, ontem, ieri, gisteren, вчера",
    0: "heute, aujourd'hui, hoy, hoje, oggi, vandaag, сегодня",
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


def _glossed(phrase: Phrase, days: int) -> ResolvedPhrase | None:
    day = phrase.today + timedelta(days)
    return ResolvedPhrase(Period.day(day), str(day), gloss=True)


@rule(
    (re.split("[ '-]", word)[-1] for word in _WORDS),
    any_of(re.escape(word) for word in _WORDS),
)
def _near_day(phrase: Phrase) -> ResolvedPhrase | None:
    written = phrase.match[0]
    word = written.lower()
    if written[0].isupper() and (phrase.before.strip() or word in ("hoy", "morgen")):
        return None  # A name, or the German for "morning".
    if word == "hier" and not _FRENCH.search(phrase.sentence):
        return None  # The German and Dutch for "here".
    if word == "mañana" and phrase.follows("la|esta|cada|una|esa|aquella|media"):
        return None
    if word == "morgen" and phrase.follows("guten|heute|gestern|am|jeden|den|diesen|de|elke|goede"):
        return None
    if phrase.precedes("en día|em dia|in (?:einer|acht|zwei)|en (?:huit|ocho)") or phrase.follows(
        "al giorno d'"
    ):
        return None
    return _glossed(phrase, _WORDS[word])


@rule(
    "tagen jours días dias giorni dagen назад",
    r"""vor\ (?P<de>\d{1,3})\ tagen | il\ y\ a\ (?P<fr>\d{1,3})\ jours
    | (?<!desde\ )hace\ (?P<es>\d{1,3})\ d[ií]as(?!\ que) | (?P<pt>\d{1,3})\ dias\ atrás
    | (?P<it>\d{1,3})\ giorni\ fa | (?P<nl>\d{1,3})\ dagen\ geleden
    | (?P<ru>\d{1,3})\ (?:день|дня|дней)\ назад""",
)
def _days_ago(phrase: Phrase) -> ResolvedPhrase | None:
    return _glossed(phrase, -int(phrase[phrase.match.lastgroup or ""]))


def _han_day(phrase: Phrase) -> ResolvedPhrase | None:
    return _glossed(phrase, _HAN.get(phrase.match[0]) or -int(phrase["count"] or 0))


# With no spaces between words, the neighbours show whether two characters belong together.
_HAN_RULE = Rule(
    frozenset(HAN_CUES),
    rf"""(?<![以之目提当當空从從此然最午饭飯说說证證聪聰表发發文光透如至现現\d])
    (?:{any_of(_HAN)}(?![性天然才使空堂津的努香本头頭])|(?P<count>\d{{1,3}})天前)""",
    _han_day,
    spaced=False,
)

RULES = (_near_day, _days_ago, _HAN_RULE)
