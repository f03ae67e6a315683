"""Detecting the format of a path, and importing it."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dormouse.errors import RefusedError, UnreadableError
from dormouse.home import Home
from dormouse.lang.documents import A_CALENDAR, check_size, read_document
from dormouse.lang.format import spoken_money, spoken_number
from dormouse.lang.translation import N_, _, ngettext
from dormouse.llm import ModelError, open_model
from dormouse.notes.documents import file_document
from dormouse.progress import Progress, no_progress
from dormouse.recall import Stage
from dormouse.recall.index.backlog import BacklogStatus
from dormouse.transfer.importers.folders import NOTE_SUFFIXES, notes_in
from dormouse.transfer.importers.histories import history_in, is_claude_manifest
from dormouse.transfer.importers.own_export import is_export, open_export
from dormouse.transfer.importers.records import Skipped
from dormouse.transfer.importers.sources import ImportSource, SourceFile, open_source
from dormouse.transfer.imports.messages import import_histories
from dormouse.transfer.imports.notes import import_notes, imported
from dormouse.transfer.imports.restore import restore
from dormouse.transfer.imports.summary import KNOWN, Tally

_EMBEDDING = {
    Stage.OWN_WORDS: "Embedding notes and your own words",
    Stage.EVERYTHING: "Embedding the rest",
}
_KINDS = N_(
    "I read exports from Telegram Desktop (as JSON), WhatsApp, ChatGPT, Claude and Dormouse, "
    "chat lines, folders of markdown, and PDF, Word and text documents."
)
_OTHER_FILE = N_("a file that is neither chat history nor a note")
_ATTACHED = Skipped(N_("a file that was sent in a chat"))
# A dream sends its instructions and the related notes along with the messages.
_SENT_PER_CHAR, _RECEIVED_PER_CHAR = 3, 0.4


def import_path(
    home: Home,
    path: Path,
    *,
    owner: str | None = None,
    day_first: bool | None = None,
    wanted: Sequence[str] = (),
    link: bool = False,
    dry_run: bool = False,
    progress: Progress = no_progress,
    embed: bool = True,
) -> Tally:
    """Import a file, a folder or a zip. What is here already is skipped, so it can be run again.

    With `link`, a folder is searched where it is. Without `embed`, this returns as soon as
    everything is searchable by keyword.
    """
    tally, path = Tally(dry_run), path.expanduser()
    memory, resolved = home.settings.memory_dir.resolve(), path.resolve()
    if resolved.is_relative_to(memory) or memory.is_relative_to(resolved):
        raise RefusedError(
            f"{path} holds, or is in, this home's memory. Choose a folder outside it."
        )
    with open_source(path) as source:
        if source.is_one_file and not source.entries[0].size:
            raise UnreadableError(_("{name} is empty. Export it again.").format(name=source.name))
        if link:
            _link(home, resolved, source, tally)
        elif is_export(source):
            with open_export(source) as export:
                restore(home, export, tally, progress, wanted)
        elif wanted:
            raise RefusedError(f"{source.name} is not a Dormouse export. Leave out --restore.")
        else:
            _import_files(home, source, tally, progress, owner, day_first)
            _estimate_dreaming(home, tally)
    if not dry_run:
        home.erase_returned()
        home.notice_languages()
        with progress(_("Indexing keywords")) as tell:
            home.recall.sync(tell, Stage.KEYWORDS)
        if embed:
            embed_backlog(home, progress)
    return tally


def embed_backlog(home: Home, progress: Progress) -> None:
    """Embed all that waits. If this is interrupted, a running Dormouse does the rest."""
    for stage, label in _EMBEDDING.items():
        with progress(label) as tell:
            home.recall.sync(tell, stage)


def searchable(backlog: BacklogStatus) -> str:
    """What can be found so far."""
    if not backlog.waiting:
        return _("Everything is now searchable by meaning.")
    if backlog.own_words_done:
        return _("Your own words are searchable by meaning, and the rest by keyword.")
    return _("It is all searchable by keyword. Your own words come first, newest first.")


def _link(home: Home, folder: Path, source: ImportSource, tally: Tally) -> None:
    if not folder.is_dir():
        raise RefusedError(f"{folder} is not a folder. Only a folder can be linked.")
    tally.formats.append("a linked folder")
    notes = sum(entry.suffix in (".md", ".markdown") for entry in source.entries)
    linked = {other: other.expanduser().resolve() for other in home.settings.linked_folders}
    if any(map(folder.is_relative_to, linked.values())):
        tally.skip(Skipped(N_("already linked")), notes)
        return
    tally.notes = notes
    if not tally.dry_run:
        apart = [other for other, place in linked.items() if not place.is_relative_to(folder)]
        home.configure(linked_folders=[*apart, folder])
        tally.remarks.append(
            "It is searched where it is, and never written. Restart a running bot to have it "
            "see the folder. To unlink it, take it out of linked_folders in config.toml."
        )


def _import_files(
    home: Home,
    source: ImportSource,
    tally: Tally,
    progress: Progress,
    owner: str | None,
    day_first: bool | None,
) -> None:
    formats = ((entry, history_in(entry, alone=source.is_one_file)) for entry in source.entries)
    histories = [(entry, history) for entry, history in formats if history]
    read = {entry for entry, _ in histories}
    notes = [e for e in source.entries if e.suffix in NOTE_SUFFIXES and e not in read]
    sent = {file for entry, history in histories for file in history.attachments(entry, notes)}
    notes = [entry for entry in notes if entry not in sent and not source.is_one_file]
    if histories:
        import_histories(
            home, histories, tally, progress, owner=owner, day_first=day_first, alone=not notes
        )
    if notes:
        kind, found = notes_in(notes, source.templates)
        tally.formats.append(_("{kind} notes").format(kind=kind))
        import_notes(home, found, len(notes), tally, progress)
    read.update(notes)
    if not read:
        for entry in filter(is_claude_manifest, source.entries):
            problem = _(
                "{name} only lists the links to Claude's export. Open it in a text editor, "
                "download the zip of conversations that it links to, and import that."
            )
            raise UnreadableError(problem.format(name=entry.path.name))
        if not source.is_one_file:
            suffixes, remedy = {entry.suffix for entry in source.entries}, _(_KINDS)
            if ".zip" in suffixes:
                remedy = _("Unpack it, and import the zip inside.")
            elif ".ics" in suffixes:
                remedy = _("It has {calendar}.").format(calendar=_(A_CALENDAR))
            problem = _("{name} holds no chat history and no notes. {remedy}")
            raise UnreadableError(problem.format(name=source.name, remedy=remedy))
        _import_document(home, source.entries[0], tally)
        read.update(source.entries)
    for skipped in source.skipped:
        tally.skip(skipped)
    for entry in (entry for entry in source.entries if entry not in read):
        reason = A_CALENDAR if entry.suffix == ".ics" else _OTHER_FILE
        tally.skip(_ATTACHED if entry in sent else Skipped(reason, str(entry.path)))
    _name_encodings(read, tally)


def _name_encodings(files: set[SourceFile], tally: Tally) -> None:
    paths = defaultdict(list)
    for file in sorted(files, key=lambda file: file.path):
        with suppress(OSError):  # it has been named as unreadable
            if file.encoding and file.encoding.name != "utf_8" and file.suffix != ".pdf":
                paths[file.encoding.name.replace("_", "-")].append(str(file.path))
    for name, found in paths.items():
        shown = ", ".join(found[:5])
        if more := len(found[5:]):
            shown += " " + _("and {n} more").format(n=spoken_number(more))
        tally.remarks.append(
            _("Read as {name}, not UTF-8: {shown}.").format(name=name, shown=shown)
        )


def _import_document(home: Home, entry: SourceFile, tally: Tally) -> None:
    name = entry.path.name
    if entry.suffix == ".json" or (
        entry.suffix == ".html" and entry.path.stem in ("messages", "chat")
    ):
        raise UnreadableError(
            _("{name} is in no format that I know. {kinds}").format(name=name, kinds=_(_KINDS))
        )
    check_size(name, entry.size)
    data, register = entry.read(), imported(home.memory)
    mark = hashlib.sha256(data).hexdigest()[:12]
    tally.formats.append(_("a document"))
    if mark in register:
        tally.skip(KNOWN)
        return
    tally.notes += 1
    if tally.dry_run:
        read_document(data, name)
    else:
        tally.remarks.append(file_document(home, data, name).summary)
        register.add([mark])


def _estimate_dreaming(home: Home, tally: Tally) -> None:
    settings = home.settings
    if not (tally.chars and settings.dreaming_model):
        return
    try:
        model = open_model(settings.dreaming_model, settings)
        cost = model.estimate(_SENT_PER_CHAR * tally.chars, int(_RECEIVED_PER_CHAR * tally.chars))
    except ModelError as error:
        tally.warnings.append(
            _("I cannot estimate what dreaming over this will cost. {error}").format(error=error)
        )
        return
    if cost >= 0.01 and settings.dream_cap_usd:
        n = math.ceil(cost / settings.dream_cap_usd)
        nights = ngettext("{n} dream", "{n} dreams", n).format(n=spoken_number(n))
        tally.remarks.append(
            _(
                "Dreaming over these messages with {model} will cost roughly {cost}: {nights} at "
                "{dream_cap_usd} at most, newest messages first. They can be recalled without "
                'that; dream_model = "none" in config.toml is free.'
            ).format(
                model=model.name,
                cost=spoken_money(cost),
                nights=nights,
                dream_cap_usd=spoken_money(settings.dream_cap_usd),
            )
        )
    tally.dream_cost_usd = round(cost, 4) or None
