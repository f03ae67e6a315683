"""Other tools' formats, one module each, read into plain records. Nothing here writes memory."""

from dormouse.importers.documents import Document, check_size, read_document
from dormouse.importers.folders import NOTE_SUFFIXES, FoundNote, blocks_of, notes_in
from dormouse.importers.histories import HistoryFormat, history_in, is_claude_manifest, read_history
from dormouse.importers.own_export import (
    Export,
    ExportedFile,
    is_export,
    open_export,
    write_json,
    write_zip,
)
from dormouse.importers.reading import ReadRequest
from dormouse.importers.records import OwnAccount, Said, Skipped
from dormouse.importers.sources import ImportSource, SourceFile, open_source
from dormouse.importers.spool import Spool

__all__ = [
    "NOTE_SUFFIXES",
    "Document",
    "Export",
    "ExportedFile",
    "FoundNote",
    "HistoryFormat",
    "ImportSource",
    "OwnAccount",
    "ReadRequest",
    "Said",
    "Skipped",
    "SourceFile",
    "Spool",
    "blocks_of",
    "check_size",
    "history_in",
    "is_claude_manifest",
    "is_export",
    "notes_in",
    "open_export",
    "open_source",
    "read_document",
    "read_history",
    "write_json",
    "write_zip",
]
