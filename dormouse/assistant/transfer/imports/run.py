"""Detecting the format of a path, and importing it."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

from dormouse.assistant.chat import media
from dormouse.assistant.format import counted
from dormouse.assistant.home import Home
from dormouse.assistant.notes.forget_again import erase_returned
from dormouse.assistant.progress import Progress, no_progress
from dormouse.assistant.transfer.imports.messages import import_histories
from dormouse.assistant.transfer.imports.notes import import_notes, imported
from dormouse.assistant.transfer.imports.restore import restore
from dormouse.assistant.transfer.imports.summary import KNOWN, Imported, Tally
from dormouse.errors import RefusedError, UnreadableError
from dormouse.importers import (
    NOTE_SUFFIXES,
    HistoryFormat,
    ImportSource,
    Skipped,
    SourceFile,
    check_size,
    history_in,
    is_claude_manifest,
    is_export,
    notes_in,
    open_export,
    open_source,
    read_document,
)
from dormouse.llm import ModelError, open_model
from dormouse.recall import Stage

_EMBEDDING = {
    Stage.OWN_WORDS: "Embedding notes and your own words",
    Stage.EVERYTHING: "Embedding the rest",
}
_KINDS = (
    "I read exports from Telegram Desktop (as JSON), WhatsApp, ChatGPT, Claude and Dormouse, "
    "chat lines, folders of markdown, and PDF, Word and text documents."
)
# A dream sends its instructions and the related notes along with the messages.
_SENT_PER_CHAR, _RECEIVED_PER_CHAR = 3, 0.4


def recognises(path: Path) -> bool:
    """Whether a file is a chat history or an archive, and not a single document."""
    with open_source(path) as source:
        return not source.is_one_file or is_export(source) or bool(_histories(source))


def import_path(
    home: Home,
    path: Path,
    *,
    owner: str | None = None,
    day_first: bool | None = None,
    wanted: Sequence[str] = (),
    dry_run: bool = False,
    progress: Progress | None = None,
    embed: bool = True,
) -> Imported:
    """Import a file, a folder or a zip. What is here already is skipped, so it can be run again.

    Without `embed`, it returns as soon as everything is searchable by keyword.
    """
    tally, progress = Tally(dry_run), progress or no_progress
    _refuse_own_home(home, path)
    with open_source(path) as source:
        if source.is_one_file and not source.entries[0].size:
            raise UnreadableError(f"{source.name} is empty. Export it again.")
        if restoring := is_export(source):
            with open_export(source) as export:
                restore(home, export, tally, progress, wanted)
        elif wanted:
            raise RefusedError(f"{source.name} is not a Dormouse export. Leave out --restore.")
        else:
            if histories := _histories(source):
                import_histories(home, histories, tally, progress, owner=owner, day_first=day_first)
            if not source.is_one_file:
                _import_the_rest(home, source, histories, tally, progress)
            elif not histories:
                _import_document(home, source.entries[0], tally)
    cost = None if restoring else _dream_cost(home, tally)
    if not dry_run:
        erase_returned(home)
        _index(home, progress, embed)
    return tally.summary(cost)


def link_folder(
    home: Home,
    folder: Path,
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
    embed: bool = True,
) -> Imported:
    """Have a folder searched where it is, and never written."""
    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        raise RefusedError(f"{folder} is not a folder. Only a folder can be linked.")
    _refuse_own_home(home, folder)
    tally, linked = Tally(dry_run, ["a linked folder"]), home.settings.linked_folders
    with open_source(folder) as source:
        notes = sum(entry.suffix in (".md", ".markdown") for entry in source.entries)
    if any(folder.is_relative_to(other.expanduser().resolve()) for other in linked):
        tally.skip(Skipped("already linked"), notes)
    else:
        tally.notes = notes
        apart = [
            other for other in linked if not other.expanduser().resolve().is_relative_to(folder)
        ]
        if not dry_run:
            home.configure(linked_folders=[*apart, folder])
            tally.remarks.append(
                "It is searched where it is, and never written. Restart a running bot to have it "
                "see the folder. To unlink it, take it out of linked_folders in config.toml."
            )
    if not dry_run:
        _index(home, progress or no_progress, embed)
    return tally.summary()


def embed_backlog(home: Home, progress: Progress) -> None:
    """Embed all that waits. If this is interrupted, a running Dormouse does the rest."""
    for stage, label in _EMBEDDING.items():
        with progress(label) as tell:
            home.recall.sync(tell, stage)


def _refuse_own_home(home: Home, path: Path) -> None:
    memory, path = home.settings.memory_dir.resolve(), path.resolve()
    if path.is_relative_to(memory) or memory.is_relative_to(path):
        raise RefusedError(
            f"{path} holds, or is in, this home's memory. Choose a folder outside it."
        )


def _histories(source: ImportSource) -> list[tuple[SourceFile, HistoryFormat]]:
    found = ((entry, history_in(entry, any_name=source.is_one_file)) for entry in source.entries)
    return [(entry, history) for entry, history in found if history]


def _import_the_rest(
    home: Home,
    source: ImportSource,
    histories: list[tuple[SourceFile, HistoryFormat]],
    tally: Tally,
    progress: Progress,
) -> None:
    # Beside an exported chat lie the files that others sent in it: not the owner's notes.
    taken = {entry.path for entry, _ in histories}
    notes = [entry for entry in source.entries if entry.suffix in NOTE_SUFFIXES]
    for entry, history in histories:
        taken |= {sent.path for sent in history.attachments(entry, notes)}
    notes = [entry for entry in notes if entry.path not in taken]
    if not notes and not histories:
        _refuse_manifest(source.entries)
        zipped = any(entry.suffix == ".zip" for entry in source.entries)
        remedy = "Unpack it, and import the zip inside." if zipped else _KINDS
        raise UnreadableError(f"{source.name} holds no chat history and no notes. {remedy}")
    for skipped in source.skipped:
        tally.skip(skipped)
    others = len(source.entries) - len(histories) - len(notes)
    tally.skip(Skipped("a file that is neither chat history nor a note"), others)
    if notes:
        kind, found = notes_in(notes, source.templates)
        tally.formats.append(f"{kind} notes")
        import_notes(home, found, len(notes), tally, progress)


def _import_document(home: Home, entry: SourceFile, tally: Tally) -> None:
    name = entry.path.name
    _refuse_manifest([entry])
    if entry.suffix == ".json" or (
        entry.suffix == ".html" and entry.path.stem in ("messages", "chat")
    ):
        raise UnreadableError(f"{name} is in no format that I know. {_KINDS}")
    check_size(name, entry.size)
    data, register = entry.read(), imported(home.memory)
    mark = hashlib.sha256(data).hexdigest()[:12]
    tally.formats.append("a document")
    if mark in register:
        tally.skip(KNOWN)
        return
    tally.notes += 1
    if tally.dry_run:
        read_document(data, name)
    else:
        tally.remarks.append(media.file_document(home, data, name).summary)
        register.add([mark])


def _refuse_manifest(entries: list[SourceFile]) -> None:
    for entry in filter(is_claude_manifest, entries):
        raise UnreadableError(
            f"{entry.path.name} only lists the links to Claude's export. Open it in a text editor, "
            "download the zip of conversations that it links to, and import that."
        )


def _dream_cost(home: Home, tally: Tally) -> float | None:
    settings = home.settings
    if not (tally.chars and settings.dreaming_model):
        return None
    try:
        model = open_model(settings.dreaming_model, settings)
        cost = model.estimate(_SENT_PER_CHAR * tally.chars, int(_RECEIVED_PER_CHAR * tally.chars))
    except ModelError as error:
        tally.warnings.append(f"I cannot estimate what dreaming over this will cost. {error}")
        return None
    if cost >= 0.01 and settings.dream_cap_usd:
        nights = counted(math.ceil(cost / settings.dream_cap_usd), "dream")
        tally.remarks.append(
            f"Dreaming over these messages with {model.name} will cost roughly ${cost:,.2f}: "
            f"{nights} at ${settings.dream_cap_usd:.2f} at most, newest messages first. "
            'They can be recalled without that; dream_model = "none" in config.toml is free.'
        )
    return round(cost, 4) or None


def _index(home: Home, progress: Progress, embed: bool) -> None:
    with progress("Indexing keywords") as tell:
        home.recall.sync(tell, Stage.KEYWORDS)
    if embed:
        embed_backlog(home, progress)
