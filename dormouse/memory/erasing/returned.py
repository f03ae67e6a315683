"""Erasing forgotten things again when a sync or a restore has brought them back."""

from itertools import chain

from dormouse.lang.translation import N_, _
from dormouse.memory import layout
from dormouse.memory.erasing.derived import erase_derived, plan_rows
from dormouse.memory.erasing.erasure import Erasure, Target
from dormouse.memory.erasing.forgetting import erasing, plan_erasure
from dormouse.memory.erasing.forgotten import is_untraceable, phrases_in
from dormouse.memory.erasing.phrase import Phrases
from dormouse.memory.files.walk import is_day
from dormouse.memory.store import MemoryStore
from dormouse.state.pages import remove_pages

_NOTICE = N_(
    "An older copy brought back something that you had me forget, so I erased it again. If you "
    "meant to keep it, tell me in the chat or write it in other words."
)


def erase_returned(memory: MemoryStore) -> None:
    """Cheap if no file has changed."""
    forgotten = memory.forgotten
    files, rolled_back = memory.tree.all_files(), forgotten.copies_differ()
    suspects = forgotten.unchecked(files, every=rolled_back)
    if not (suspects or rolled_back):
        return
    passes = [(phrases_in(missed), paths) for missed, paths in suspects.items()]
    passes.append(_in_generated(memory, [path for paths in suspects.values() for path in paths]))
    for phrases, paths in passes:
        target = Target(phrases, forgotten.ids())
        # The usual case, a file with nothing forgotten in it, needs no lock.
        if forgotten.copies_differ() or plan_erasure(memory.tree, target, paths).writes:
            for path in _erase(memory, target, paths):
                files.pop(path, None)
    forgotten.mark_checked(files)


def _in_generated(memory: MemoryStore, paths: list[str]) -> tuple[Phrases, list[str]]:
    """The generated notes among `paths`, and the forgotten phrases in them that nothing else has.

    Their lines are reworded at every dream, so no fingerprint would know an older one.
    """
    hashed = phrases_in(memory.forgotten.ids())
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


def _erase(memory: MemoryStore, target: Target, paths: list[str]) -> list[str]:
    """Returns the paths that were written."""
    state = memory.state
    with memory.tree.lock():
        missed = memory.forgotten.unknown_to_state()
        erasure = plan_erasure(memory.tree, target, paths)
        in_data = Erasure(Target(phrases_in(missed), missed))
        with erasing(memory, erasure, again=True):
            if missed:
                remove_pages(state)
                plan_rows(state, in_data)
                # An upgrade from format 1 comes here too, and should not cost a waiting plan.
                if in_data.matches or not is_untraceable(missed):
                    erase_derived(state, in_data)
            if in_data.matches or erasure.writes:
                state.notices.announce(_(_NOTICE))
    return [write.path for write in erasure.writes]
