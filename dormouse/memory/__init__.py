"""Notes, facts, the journal and changes. No other package writes to memory/."""

from dormouse.memory import changes, layout
from dormouse.memory.body import Heading
from dormouse.memory.changes import Change, Evidence
from dormouse.memory.contacts import contact_detail
from dormouse.memory.draft import Draft
from dormouse.memory.entry import Day, read_day
from dormouse.memory.erasure import Erasure, Match, MatchKind, Target
from dormouse.memory.fact import Fact, Status
from dormouse.memory.forgetting import subjects
from dormouse.memory.forgotten import phrases_in
from dormouse.memory.history import dump_changes, load_changes
from dormouse.memory.layout import Place
from dormouse.memory.lock import LockTimeoutError
from dormouse.memory.markup import escape, quoted
from dormouse.memory.message import SESSION_GAP, Message, Origin, day_path, message_id, sessions
from dormouse.memory.note import Note, read_note
from dormouse.memory.notes import NoteLookup, Standing
from dormouse.memory.phrase import Phrases
from dormouse.memory.redact import fingerprint, key_of
from dormouse.memory.register import Register
from dormouse.memory.secrets import has_secret, mask
from dormouse.memory.store import UNSCRUBBED, Memory
from dormouse.memory.tree import METADATA, Stamp, Tree, Write
from dormouse.memory.walk import is_day
from dormouse.text.encoding import decode, digest, one_line, split_lines

__all__ = [
    "METADATA",
    "SESSION_GAP",
    "UNSCRUBBED",
    "Change",
    "Day",
    "Draft",
    "Erasure",
    "Evidence",
    "Fact",
    "Heading",
    "LockTimeoutError",
    "Match",
    "MatchKind",
    "Memory",
    "Message",
    "Note",
    "NoteLookup",
    "Origin",
    "Phrases",
    "Place",
    "Register",
    "Stamp",
    "Standing",
    "Status",
    "Target",
    "Tree",
    "Write",
    "changes",
    "contact_detail",
    "day_path",
    "decode",
    "digest",
    "dump_changes",
    "escape",
    "fingerprint",
    "has_secret",
    "is_day",
    "key_of",
    "layout",
    "load_changes",
    "mask",
    "message_id",
    "one_line",
    "phrases_in",
    "quoted",
    "read_day",
    "read_note",
    "sessions",
    "split_lines",
    "subjects",
]
