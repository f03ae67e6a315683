"""Bringing memory in: chat histories, folders of notes, documents and Dormouse's own exports."""

from dormouse.transfer.imports.run import embed_backlog, import_path, searchable
