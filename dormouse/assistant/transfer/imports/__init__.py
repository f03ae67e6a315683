"""Bringing memory in: chat histories, folders of notes, documents and Dormouse's own exports."""

from dormouse.assistant.progress import Progress
from dormouse.assistant.transfer.imports.run import (
    embed_backlog,
    import_path,
    link_folder,
    recognises,
)
from dormouse.assistant.transfer.imports.summary import Imported, Omission

__all__ = [
    "Imported",
    "Omission",
    "Progress",
    "embed_backlog",
    "import_path",
    "link_folder",
    "recognises",
]
