"""Notes, facts, the journal and changes. No other package writes to memory/."""

from dormouse.memory import changes, layout
from dormouse.memory.changes import Change, Evidence
from dormouse.memory.contacts import contact_detail
from dormouse.memory.draft import Draft
from dormouse.memory.erasing.phrase import Phrases
from dormouse.memory.files.register import Register
from dormouse.memory.files.tree import Stamp, Tree, Write
from dormouse.memory.files.walk import is_day
from dormouse.memory.formats.fact import Fact, Status
from dormouse.memory.formats.markup import escape, quoted
from dormouse.memory.formats.message import (
    SESSION_GAP,
    Day,
    Message,
    day_path,
    message_id,
    sessions,
)
from dormouse.memory.formats.note import Heading, Note, read_note
from dormouse.memory.formats.origin import Origin
from dormouse.memory.history import dump_changes, load_changes
from dormouse.memory.layout import Place
from dormouse.memory.notes import NoteLookup
from dormouse.memory.secrets import has_secret, mask
from dormouse.memory.store import MemoryStore
