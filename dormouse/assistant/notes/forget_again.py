"""Erasing forgotten things again when a sync or a restore has brought them back."""

from typing import TYPE_CHECKING

from dormouse.memory import Erasure, Target, phrases_in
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
    files = memory.tree.journal_files() | memory.tree.markdown_files()
    rolled_back = forgotten.copies_differ()
    changed = list(files) if rolled_back else forgotten.unchecked(files)
    if not (changed or rolled_back):
        return
    # The usual case, a file with nothing forgotten in it, needs no lock.
    if rolled_back or memory.plan_erasure(Target(ids=forgotten.ids()), changed).writes:
        with memory.tree.lock():
            unknown = forgotten.unknown_to_state()
            erasure = memory.plan_erasure(Target(ids=forgotten.ids()), changed)
            with memory.erasing(erasure, again=True):
                if (unknown and _erase_rows(home, unknown)) or erasure.writes:
                    home.state.notices.announce(_NOTICE)
        home.scrub()
        for write in erasure.writes:
            files.pop(write.path, None)
    forgotten.mark_checked(files)


def _erase_rows(home: "Home", since: frozenset[str]) -> bool:
    """Carry out on data/ the forgets that it has missed. Returns whether any row matched."""
    from dormouse.assistant.notes import forget_rows  # slow to import, and seldom needed

    erasure = Erasure(Target(phrases_in(since), since))
    forget_rows.plan(home, erasure)
    # An upgrade from format 1 comes here too, and should not cost a dream's waiting plan.
    if erasure.matches or not is_untraceable(since):
        forget_rows.erase(home, erasure)
    return bool(erasure.matches)
