"""The languages that the owner writes in, as their messages and notes show."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from dormouse.memory.store import MemoryStore

Item = TypeVar("Item")

SUGGESTED = "languages.suggested"
"""The key under which the language that Telegram is set to is stored."""
_SEEN = "languages"
_DAYS, _TEXTS = 8, 40  # the size of each sample
_LATEST = 10  # messages
_LEAST_TEXTS, _LEAST_SHARE = 3, 0.15
_CLEAR_LEAD = 0.75  # of the latest messages
_LEAST_WORDS = 3  # fewer may be a name or a stray "gracias"


def seen(memory: MemoryStore) -> tuple[str, ...]:
    """As of the last survey, with the one to speak first."""
    stored = memory.state.value(_SEEN)
    return survey(memory) if stored is None else tuple(stored.split())


def survey(memory: MemoryStore) -> tuple[str, ...]:
    """Sample the latest messages, older ones and the notes."""
    days, stored = memory.journal.days(), memory.state.value(_SEEN)
    latest, older = (
        [m.text for day in chosen for m in memory.journal.day(day).messages if m.by_owner]
        for chosen in (days[-_DAYS:], _spread(days[:-_DAYS], _DAYS))
    )
    notes = _spread([n for n in memory.notes.all() if n.by_owner and not n.generated], _TEXTS)
    lines = [line for note in notes for line in note.prose]
    lines += [fact.text for note in notes for fact in note.facts if not fact.sources]
    if not (latest or older or lines):
        return tuple((stored or "").split())
    recent = _told(latest[-_TEXTS:])
    sample = recent + _told([*_spread(older + latest[:-_TEXTS], _TEXTS), *_spread(lines, _TEXTS)])
    # A language once seen is kept, unless a new owner's next messages show that it was a stray.
    is_early = _LEAST_TEXTS < len(sample) <= _LATEST
    kept = [code for code in (stored or "").split() if not is_early or sample.count(code) > 1]
    last, expected = recent[-_LATEST:], memory.state.value(SUGGESTED)
    known = [*kept, *_frequent(sample, sample, expected), *_frequent(last, sample, expected)]
    # The bot changes language only on a clear lead, so a bilingual owner does not see it alternate.
    leading = [code for code in known if last.count(code) > _CLEAR_LEAD * len(last)]
    found = tuple(dict.fromkeys([*leading, *known]))
    if " ".join(found) != stored and not memory.tree.read_only:
        memory.state.set_value(_SEEN, " ".join(found), durable=False)
    return found


def _told(texts: Iterable[str]) -> list[str]:
    """The language of each text that is long enough to tell. Empty where it is in doubt."""
    from dormouse.lang.glossary import ENGLISH, glossary_for
    from dormouse.lang.language import language_of
    from dormouse.lang.words import spelling

    told = ((t, language_of(t)) for t in texts if len(spelling(t[:200])) >= _LEAST_WORDS)
    # The detector takes "im allergic to soy" for Spanish, so the words must not be English ones.
    return [
        code if code in ("", "en") or glossary_for(t) is not ENGLISH else "" for t, code in told
    ]


def _frequent(codes: list[str], whole: list[str], expected: str | None) -> list[str]:
    """Commonest first. Fewer texts are enough if they are most of the `whole` sample.

    One alone may be the name of a dish, so it does not outweigh the `expected` language.
    """
    least = min(max(_LEAST_TEXTS, _LEAST_SHARE * len(codes)), len(whole) // 2 + 1)
    counts = Counter(filter(None, codes)).most_common()
    return [code for code, n in counts if n >= least and (n > 1 or expected in (None, code))]


def _spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: len(items) // most + 1]
