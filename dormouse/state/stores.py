"""Every store of a home, with how it is forgotten and how it is exported.

Forget, export and restore read these lists, and a test fails for a store that is in neither.
"""

from enum import Enum, auto
from typing import Literal, NamedTuple


class OnForget(Enum):
    NO_TEXT = auto()  # only ids and numbers, or rows that are deleted with those they refer to
    DELETE = auto()  # the rows or files that show the words
    BLANK = auto()  # the text of the rows that show the words
    CLEAR = auto()  # all of it
    LINES = auto()  # the lines that show the words
    NOTES = auto()  # facts, lines, messages and whole notes, as the preview lists them
    SCRUB = auto()  # rebuilt or rewritten by `Home.scrub` once the forget is committed
    NEVER = auto()  # only the owner writes it; the receipt says so if it has the words


class OnExport(Enum):
    NONE = auto()  # it belongs to one installation, or can be rebuilt
    MERGED = auto()  # a restore adds what the home lacks
    HISTORY = auto()  # restored only into a home that has no history of its own
    PRIVATE = auto()  # in backups, and in an export with --private


class StoredTable(NamedTuple):
    name: str
    forget: OnForget
    export: OnExport
    text: tuple[str, ...] = ()
    """The columns that may hold people's words, plain or as JSON."""
    previewed_as: Literal["reminder", "change"] | None = None


class StoredFiles(NamedTuple):
    path: str
    """A file or folder, relative to the home. It may have wildcards unless it is exported."""
    forget: OnForget
    export: OnExport


# A table comes after those that it refers to.
TABLES = (
    StoredTable("vars", OnForget.NO_TEXT, OnExport.NONE),
    StoredTable("notices", OnForget.DELETE, OnExport.NONE, ("key", "text")),
    StoredTable("changes", OnForget.DELETE, OnExport.HISTORY, ("change", "traces"), "change"),
    StoredTable("change_subjects", OnForget.NO_TEXT, OnExport.HISTORY),
    StoredTable("unwritten", OnForget.SCRUB, OnExport.NONE),
    StoredTable("spend", OnForget.NO_TEXT, OnExport.NONE),
    StoredTable("dreams", OnForget.NO_TEXT, OnExport.HISTORY),
    StoredTable("dream_changes", OnForget.NO_TEXT, OnExport.HISTORY),
    StoredTable("dream_plans", OnForget.CLEAR, OnExport.NONE),
    StoredTable("dream_corrections", OnForget.NO_TEXT, OnExport.HISTORY),
    StoredTable("dream_questions", OnForget.NO_TEXT, OnExport.HISTORY),
    # A row stays, since it is what stops a second delivery of its update.
    StoredTable("inbox", OnForget.BLANK, OnExport.NONE, ("text", "quote", "speaker", "file_name")),
    StoredTable("buttons", OnForget.DELETE, OnExport.NONE, ("arguments", "label")),
    StoredTable("cards", OnForget.DELETE, OnExport.NONE, ("steps",)),
    StoredTable("servers", OnForget.DELETE, OnExport.NONE, ("tools",)),
    StoredTable("accepted_tools", OnForget.NO_TEXT, OnExport.NONE),
    StoredTable("tool_results", OnForget.DELETE, OnExport.NONE, ("text",)),
    StoredTable("sent_messages", OnForget.NO_TEXT, OnExport.NONE),
    StoredTable("reminders", OnForget.DELETE, OnExport.MERGED, ("text",), "reminder"),
    StoredTable("reminder_log", OnForget.NO_TEXT, OnExport.HISTORY),
    StoredTable("answers", OnForget.DELETE, OnExport.HISTORY, ("reply", "question")),
    StoredTable("situations", OnForget.DELETE, OnExport.MERGED, ("fact", "text")),
    StoredTable("forgotten", OnForget.NO_TEXT, OnExport.NONE),
    StoredTable("checked_files", OnForget.NO_TEXT, OnExport.NONE),
    StoredTable("routines", OnForget.DELETE, OnExport.MERGED, ("id",)),
    StoredTable("routine_runs", OnForget.DELETE, OnExport.MERGED, ("routine",)),
    StoredTable("routine_reports", OnForget.DELETE, OnExport.NONE, ("routine", "text")),
    StoredTable("watched_pages", OnForget.DELETE, OnExport.NONE, ("routine", "text")),
    StoredTable("caldav_events", OnForget.NO_TEXT, OnExport.NONE),
    StoredTable("caldav_edits", OnForget.DELETE, OnExport.NONE, ("before", "after")),
    StoredTable("incognito", OnForget.NO_TEXT, OnExport.NONE),
)

FILES = (
    StoredFiles("config.toml", OnForget.NEVER, OnExport.NONE),
    StoredFiles("mcp.json", OnForget.NEVER, OnExport.NONE),
    StoredFiles(".has-state", OnForget.NO_TEXT, OnExport.NONE),
    StoredFiles(".id", OnForget.NO_TEXT, OnExport.NONE),
    StoredFiles("backups", OnForget.SCRUB, OnExport.NONE),
    # Pages that were written elsewhere are found through state/pages.py.
    StoredFiles("view.html", OnForget.CLEAR, OnExport.NONE),
    # Its notes, journal and attachments. A hidden path in it is a store of its own.
    StoredFiles("memory", OnForget.NOTES, OnExport.MERGED),
    StoredFiles("memory/.private", OnForget.NEVER, OnExport.PRIVATE),
    # Where Obsidian, Syncthing and VS Code keep deleted and earlier versions of notes.
    StoredFiles("memory/.trash", OnForget.NOTES, OnExport.NONE),
    StoredFiles("memory/.stversions", OnForget.NOTES, OnExport.NONE),
    StoredFiles("memory/.history", OnForget.NOTES, OnExport.NONE),
    StoredFiles("memory/.dormouse/format", OnForget.NO_TEXT, OnExport.MERGED),
    StoredFiles("memory/.dormouse/dreamt", OnForget.NO_TEXT, OnExport.MERGED),
    StoredFiles("memory/.dormouse/filed", OnForget.NO_TEXT, OnExport.MERGED),
    StoredFiles("memory/.dormouse/undone", OnForget.NO_TEXT, OnExport.MERGED),
    StoredFiles("memory/.dormouse/summarised", OnForget.NO_TEXT, OnExport.MERGED),
    StoredFiles("memory/.dormouse/forgotten", OnForget.NO_TEXT, OnExport.MERGED),
    StoredFiles("memory/.dormouse/imported", OnForget.NO_TEXT, OnExport.MERGED),
    StoredFiles("memory/.dormouse/exported", OnForget.NO_TEXT, OnExport.MERGED),
    StoredFiles("memory/.dormouse/feedback.jsonl", OnForget.SCRUB, OnExport.MERGED),
    StoredFiles("data/state.sqlite*", OnForget.SCRUB, OnExport.NONE),
    StoredFiles("data/index.sqlite*", OnForget.SCRUB, OnExport.NONE),
    StoredFiles("data/dream-runs", OnForget.LINES, OnExport.MERGED),
    StoredFiles("data/calendars", OnForget.DELETE, OnExport.NONE),
    # Each repository's graph and its path, and the notes that name code. The next query rebuilds.
    StoredFiles("data/code/*.sqlite*", OnForget.CLEAR, OnExport.NONE),
    StoredFiles("data/code/*.root", OnForget.DELETE, OnExport.NONE),
    StoredFiles("data/code/*notes.json*", OnForget.CLEAR, OnExport.NONE),
    StoredFiles("data/oauth", OnForget.NO_TEXT, OnExport.NONE),
    StoredFiles("data/transit", OnForget.CLEAR, OnExport.NONE),
    StoredFiles("data/spend.*", OnForget.NO_TEXT, OnExport.NONE),
    StoredFiles("data/*.lock", OnForget.NO_TEXT, OnExport.NONE),
    StoredFiles("data/memory.holder", OnForget.NO_TEXT, OnExport.NONE),
)

EXPORTED_TABLES = {f"state/{t.name}.jsonl": t for t in TABLES if t.export is not OnExport.NONE}
"""By their names in an export."""


def exported_store(name: str) -> StoredFiles | None:
    """The innermost store that a file of an export belongs to, if that store is exported."""
    holding = (store for store in FILES if f"{name}/".startswith(f"{store.path}/"))
    store = max(holding, key=lambda store: len(store.path), default=None)
    return store if store and store.export is not OnExport.NONE else None
