"""The languages that the owner writes in, as their messages and notes show."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from dormouse.memory.store import MemoryStore

Item = TypeVar("Item")

_SEEN = "languages"
_DAYS, _TEXTS = 8, 40  # the size of each sample
_LATEST = 10  # messages
_LEAST_TEXTS, _LEAST_SHARE = 3, 0.15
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
    known = [*kept, *_frequent(sample), *_frequent(recent[-_LATEST:], sample)]
    # The bot changes language only on a clear lead, so a bilingual owner does not see it alternate.
    counts = Counter(recent)
    leading = [code for code in known if counts[code] > 2 * counts[known[0]]]
    found = tuple(dict.fromkeys([*sorted(leading, key=lambda code: -counts[code])[:1], *known]))
    if " ".join(found) != stored and not memory.tree.read_only:
        memory.state.set_value(_SEEN, " ".join(found), durable=False)
    return found


def _told(texts: Iterable[str]) -> list[str]:
    """The language of each text that is long enough to tell."""
    from dormouse.lang.language import language_of
    from dormouse.lang.words import spelling

    long = (text for text in texts if len(spelling(text[:200])) >= _LEAST_WORDS)
    return list(filter(None, map(language_of, long)))


def _frequent(codes: list[str], whole: list[str] | None = None) -> list[str]:
    """Commonest first. One text is enough only if it is most of the `whole` sample."""
    least = min(max(_LEAST_TEXTS, _LEAST_SHARE * len(codes)), len(whole or codes) // 2 + 1)
    return [code for code, count in Counter(codes).most_common() if count >= least]


def _spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: len(items) // most + 1]
