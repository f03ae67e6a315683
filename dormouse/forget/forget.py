"""Erasing something from the notes, the journal and everything derived from them."""

import mimetypes
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dormouse.errors import RefusedError, StorageError
from dormouse.forget.names import record_left, target_for
from dormouse.forget.results import LISTED, Preview, Receipt
from dormouse.home import Home
from dormouse.lang.translation import N_, _, ngettext
from dormouse.lang.words import fold
from dormouse.memory import Fact, Phrases
from dormouse.memory.erasing.derived import erase_derived, plan_rows
from dormouse.memory.erasing.erasure import Erasure, Match, Target
from dormouse.memory.erasing.forgetting import erasing, plan_erasure
from dormouse.memory.erasing.redact import fingerprint, key_of
from dormouse.memory.files.tree import LARGEST_NOTE, METADATA
from dormouse.notes import why
from dormouse.state.pages import remove_pages

_LONGEST_PHRASE = 500
_ALWAYS_OUT_OF_REACH = (
    N_("Telegram's copy of the chat"),
    N_("what a model's provider has kept"),
    N_("exports, and copies that you made of backups"),
)


def preview(
    home: Home, phrase: str = "", id: str | None = None, *, also: Collection[str] = ()
) -> Preview:
    """What `forget` would erase."""
    with suppress(StorageError):
        home.erase_returned()
    return Preview.of(_plan(home, phrase, id, also, None))


def forget(
    home: Home,
    phrase: str = "",
    id: str | None = None,
    *,
    also: Collection[str] = (),
    shown: Collection[str] | None = None,
) -> Receipt:
    """Erase whatever has `phrase` as whole words, or the one fact or message with this `id`.

    `also` has the keys of the uncertain matches that the owner chose, and `shown` is a preview's.
    """
    memory = home.memory
    home.erase_returned()
    with memory.tree.lock():
        files = memory.tree.all_files()
        erasure = _plan(home, phrase, id, also, shown)
        with erasing(memory, erasure):
            erase_derived(home.state, erasure)
            record_left(home, erasure)
            pages = remove_pages(home.state)
        written = {write.path for write in erasure.writes}
        files = {path: stamp for path, stamp in files.items() if path not in written}
        files |= {path: stamp for path in written if (stamp := memory.tree.stamp(path))}
        memory.forgotten.mark_checked(files)
    unreached = [
        *map(_, _ALWAYS_OUT_OF_REACH),
        *pages,
        *home.scrub(),
        *_out_of_reach(home, erasure),
    ]
    return Receipt.of(erasure, tuple(unreached))


def _plan(
    home: Home, phrase: str, id: str | None, also: Collection[str], shown: Collection[str] | None
) -> Erasure:
    target = _by_phrase(home, phrase) if id is None else _by_id(home, id)
    only = None if shown is None else frozenset(shown)
    erasure = plan_erasure(home.memory.tree, replace(target, ids=target.ids.union(also), only=only))
    plan_rows(home.state, erasure)
    if not erasure.matches:  # deleted by hand, perhaps, and still in a backup
        for name in home.backups.files_showing(target.phrases):
            erasure.take(Match("backup", fingerprint("backup", name), name), certain=True)
    return erasure


def _by_phrase(home: Home, phrase: str) -> Target:
    if not any(map(str.isalnum, phrase)):
        raise RefusedError(_("There is no word in that. Name a phrase or a person to forget."))
    if len(phrase) > _LONGEST_PHRASE:
        raise RefusedError(
            _("That is over {n} characters. Give a few words of it.").format(n=_LONGEST_PHRASE)
        )
    return target_for(home, " ".join(phrase.split()))


def _by_id(home: Home, id: str) -> Target:
    if fact := home.memory.notes.fact(id):
        sources = (source.id for source in fact.sources)
        return Target(ids=frozenset([id, key_of(fact), *sources, *_repeating(home, fact)]))
    passage = home.recall.passage(id)
    if passage is None or passage.kind == "message":
        return Target(ids=frozenset([id.partition(".")[0]]))
    # A note's prose has no id of its own. A line of one word would match far too much.
    return Target(Phrases(line for line in passage.text.splitlines() if " " in line))


def _repeating(home: Home, fact: Fact) -> list[str]:
    """Replies that repeat a fact: 80% of its words, or 50% if it was recalled for the reply."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w{4,}", fold(text)))

    wanted = words(fact.text)
    using = why.replies_using(home, [fact.id, *(source.id for source in fact.sources)])
    return [
        reply.id
        for reply in home.memory.journal.messages()
        if reply.by_assistant and wanted
        if len(wanted & words(reply.text)) >= len(wanted) * (0.5 if reply.id in using else 0.8)
    ]


def _out_of_reach(home: Home, erasure: Erasure) -> list[str]:
    """A path that holds the forgotten words is counted, but not named."""
    memory, tree = home.memory, home.memory.tree
    linked = [n for n in memory.notes.all() if tree.is_linked(n.path) and erasure.wording(n.text)]
    memory.notes.problems()
    unread = [path.rstrip("/") for path in tree.problems]
    named = ", ".join(path for path in unread[:LISTED] if not erasure.wording(path))
    unwritten = list(_unwritten_files(home, erasure))
    root = tree.root.resolve()
    git = next((up / ".git" for up in (root, *root.parents) if (up / ".git").exists()), None)
    places = {
        ngettext(
            "{n} note in linked folders, which I never write",
            "{n} notes in linked folders, which I never write",
            len(linked),
        ).format(n=len(linked)): linked,
        ngettext(
            "{n} file that I never write, in {folders}: edit or delete them yourself",
            "{n} files that I never write, in {folders}: edit or delete them yourself",
            len(unwritten),
        ).format(n=len(unwritten), folders=", ".join(sorted(set(unwritten)))): unwritten,
        _(
            "git's history in {git}: delete that folder, or rewrite it and its remotes with `git "
            "filter-repo --replace-text`"
        ).format(git=git): git,
        _("symlinks and files that I cannot read ({count}: {names})").format(
            count=len(unread), names=named or _("see status")
        ): unread,
        _("your name in config.toml"): erasure.wording(home.settings.owner_name or ""),
        _("your calendars"): home.settings.calendars,
        _("events in your phone's calendar that I did not make"): home.settings.caldav_url,
    }
    return [place for place, applies in places.items() if applies]


def _unwritten_files(home: Home, erasure: Erasure) -> Iterator[str]:
    """For each hidden file or attachment that shows the words, the top folder that it is in."""
    root = home.memory.tree.root
    notes = {*home.memory.tree.all_files(), *home.memory.tree.old_copies()}
    for folder, folders, names in os.walk(root):
        folders[:] = set(folders) - {".git", METADATA}
        for file in (Path(folder, name) for name in names):
            path = file.relative_to(root).as_posix()
            with suppress(OSError):
                if path not in notes and erasure.wording(f"{path}! {_text_in(file)}"):
                    top = path.rpartition("/")[0].partition("/")[0]
                    yield "memory/" if erasure.wording(top) else f"memory/{top}"


def _text_in(file: Path) -> str:
    kind = mimetypes.guess_type(file)[0] or "text/plain"
    is_text = kind.startswith("text/") or kind.endswith(("json", "xml"))
    if is_text and file.is_file() and not file.is_symlink() and file.stat().st_size < LARGEST_NOTE:
        return file.read_text("utf-8", "ignore")
    return ""
