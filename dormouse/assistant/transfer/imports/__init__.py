"""Bringing memory in: chat histories, folders of notes, documents and Dormouse's own exports."""

from dormouse.assistant.transfer.imports.run import import_path, link_folder, recognises
from dormouse.assistant.transfer.imports.summary import Imported, Omission, Progress

__all__ = ["Imported", "Omission", "Progress", "import_path", "link_folder", "recognises"]
