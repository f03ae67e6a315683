"""A weekday or a wait in seven other languages, read as a day to come.

Only the tense tells last Saturday from the next, so any sign of the past or of a habit leaves the
phrase alone.
"""

import re
from datetime import timedelta

from dormouse.lang.dates.periods import Period, following, in_week, numbered_days
from dormouse.lang.dates.rules import ResolvedPhrase, rule
from dormouse.lang.dates.surroundings import Phrase
from dormouse.lang.dates.words import any_of
from dormouse.lang.language import is_surely_english

_NAMES = (
    "lunes lundi montag lunedì segunda-feira maandag понедельник",
    "martes mardi dienstag martedì terça-feira terça dinsdag вторник",
    "miércoles miercoles mercredi mittwoch mercoledì quarta-feira woensdag среду",
    "jueves jeudi donnerstag giovedì quinta-feira donderdag четверг",
    "viernes vendredi freitag venerdì sexta-feira vrijdag пятницу",
    "sábado sabado samedi samstag sabato zaterdag субботу",
    "domingo dimanche sonntag domenica zondag воскресенье",
)
_WEEKDAYS = {name: number for number, names in enumerate(_NAMES) for name in names.split()}
PAST = re.compile(
    r"""\b(?:pasad[oa]|passad[oa]|scors[oa]|derni[eè]re?|letzte\w*|afgelopen|vorige\w*|прошл\w+
    |desde|depuis|seit|sinds|da|fui|fuimos|fue|foi|fomos|estuv\w+|tuv\w+|hi[cz]\w+|vi|vino|tive|fiz
    |er[ao]|war|waren|hatte\w*|ging|kam|was|had|ét\w+|eu|vu|pris|fait|visto|fatto|preso
    |\w{2,}(?:ó|aron|ieron|aba|ées?|ei|ou|ла?|ли|лся|лась)|(?!cafe)(?!café)\w{2,}é
    |(?:ho|ha|sono|siamo|abbiamo|hanno|è)\ (?:\w+\ )?\w+[aiu]t[aeio]
    |\w*ge(?!burtstag)\w{2,}(?:t|en|d)|\w+iert|(?:be|ver|er|ent|ont)\w{3,}(?:t|en|d)\W*$)\b""",
    re.VERBOSE,
)
_NOT_ONE_DAY = re.compile(
    r"\b(?:los|todos?|todas?|cada|siempre|sempre|ogni|tutti|jeden|immer|tous|chaque|toujours|elke"
    r"|iedere|altijd|кажд\w+|всегда|seman[ae]s?|semaines?|wochen?|settiman[ae]|weken|week|недел\w+"
    r"|mes|mois|monat|mese|maand|favorito|preferito|préféré|llama|heißt|chiama)\b"
)
_NEXT = re.compile(
    r"\b(?:pr[oó]xim[oa]|que viene|prochain|nächste\w*|prossim[oa]|volgende|следующ\w+)\b"
)


def _is_a_plan(phrase: Phrase) -> bool:
    words = phrase.sentence
    return not (is_surely_english(words) or PAST.search(words) or _NOT_ONE_DAY.search(words))


def _on(day: Period) -> ResolvedPhrase:
    return ResolvedPhrase(day, str(day.start), in_brackets=True, weak=True)


@rule(
    (name.split("-")[0] for name in _WEEKDAYS),
    rf"""(?:am\ )?(?P<name>{any_of(map(re.escape, _WEEKDAYS))})
    (?!,?\ (?:den\ |dia\ )?\d\d?(?:\.?\ \w|$))""",
)
def _weekday(phrase: Phrase) -> ResolvedPhrase | None:
    name, weekday = phrase["name"], _WEEKDAYS[phrase["name"]]
    is_a_name = (
        phrase.match[0][0].isupper()
        and phrase.before.strip()
        and not name.endswith(("tag", "woch"))
    )
    # "Le samedi" and "il sabato" mean every Saturday.
    if is_a_name or phrase.follows("le|il|la|aos?|às") or not _is_a_plan(phrase):
        return None
    day = following(phrase.today, weekday)
    unsure = _NEXT.search(phrase.sentence) and day == in_week(phrase.today, weekday)
    return None if unsure or weekday == phrase.today.weekday() else _on(Period.day(day))


@rule("día dia", r"(?:el\ d[ií]a|no\ dia)\ (?P<day>\d\d?)(?!\ de\ )")
def _day_of_the_month(phrase: Phrase) -> ResolvedPhrase | None:
    days = numbered_days(phrase.today, int(phrase["day"]), 1)
    return _on(Period.day(days[0])) if days and _is_a_plan(phrase) else None


@rule(
    "días dias jours tagen giorni dagen день дня дней",
    r"""(?:dentro\ de|en|dans|in|tra|fra|daqui\ a|over|через)\ (?P<count>\d{1,3})
    \ (?:d[ií]as|jours|tagen|giorni|dagen|день|дня|дней)""",
)
def _in_some_days(phrase: Phrase) -> ResolvedPhrase | None:
    takes_that_long = phrase.match[0].lower().startswith("en ") and "jours" in phrase.match[0]
    day = phrase.today + timedelta(int(phrase["count"]))
    return _on(Period.day(day)) if _is_a_plan(phrase) and not takes_that_long else None
