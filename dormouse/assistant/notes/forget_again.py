"""Erasing forgotten things again when a sync or a restore has brought them back."""

from itertools import chain
from typing import TYPE_CHECKING

from dormouse.memory import Erasure, Phrases, Target, is_day, layout, phrases_in
from dormouse.memory.forgotten import is_untraceable

if TYPE_CHECKING:
    from dormouse.assistant.home import Home

_NOTICE = (
    "An older copy brought back something that you had me forget, so I erased it again. If you "
    "meant to keep it, tell me in the chat or write it in other words."
)


def erase_returned(home: "Home") -> None:
    """Cheap if nothing was ever forgotten, or if no file has changed."""
    memory, forgotten = home.memory, home.memory.forgotten
    if not forgotten.ids():
        return
    files, rolled_back = memory.tree.all_files(), forgotten.copies_differ()
    suspects = forgotten.unchecked(files, every=rolled_back)
    if not (suspects or rolled_back):
        return
    erased = False
    passes = [(phrases_in(missed), paths) for missed, paths in suspects.items()]
    passes.append(_in_generated(home, [path for paths in suspects.values() for path in paths]))
    for phrases, paths in passes:
        target = Target(phrases, forgotten.ids())
        # The usual case, a file with nothing forgotten in it, needs no lock.
        if forgotten.copies_differ() or memory.plan_erasure(target, paths).writes:
            for path in _erase(home, target, paths):
                files.pop(path, None)
            erased = True
    if erased:
        home.scrub()
    forgotten.mark_checked(files)


def _in_generated(home: "Home", paths: list[str]) -> tuple[Phrases, list[str]]:
    """The generated notes among `paths`, and the forgotten phrases in them that nothing else has.

    Their lines are reworded at every dream, so no fingerprint would know an older one.
    """
    memory, hashed = home.memory, phrases_in(home.memory.forgotten.ids())
    notes = (memory.notes.get(path) for path in paths if not is_day(path))
    generated = [
        n for n in notes if n and (n.generated or memory.tree.original_of(n.path) == layout.INDEX)
    ]
    found = {note.text[start:end] for note in generated for start, end in hashed.spans(note.text)}

    def is_told_again(phrase: Phrases) -> bool:
        written = (n.text for n in memory.notes.all() if not n.generated)
        return any(map(phrase, chain(written, (m.text for m in memory.journal.messages()))))

    untold = [words for words in found if not is_told_again(Phrases([], [words]))]
    return Phrases(untold), [note.path for note in generated if untold]


def _erase(home: "Home", target: Target, paths: list[str]) -> list[str]:
    """Returns the paths that were written."""
    with home.memory.tree.lock():
        unknown = home.memory.forgotten.unknown_to_state()
        erasure = home.memory.plan_erasure(target, paths)
        with home.memory.erasing(erasure, again=True):
            if (unknown and _erase_rows(home, unknown)) or erasure.writes:
                home.state.notices.announce(_NOTICE)
    return [write.path for write in erasure.writes]


def _erase_rows(home: "Home", since: frozenset[str]) -> bool:
    """Carry out on data/ the forgets that it has missed. Returns whether any row matched."""
    from dormouse.assistant.notes import forget_rows  # slow to import, and seldom needed

    erasure = Erasure(Target(phrases_in(since), since))
    forget_rows.plan(home, erasure)
    # An upgrade from format 1 comes here too, and should not cost a dream's waiting plan.
    if erasure.matches or not is_untraceable(since):
        forget_rows.erase(home, erasure)
    return bool(erasure.matches)
