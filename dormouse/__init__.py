"""Dormouse: a Telegram assistant whose memory is a folder of markdown.

Programs rely on the command line, its JSON, the settings and the MCP tools, all listed in
docs/reference.md. The Python modules are internal.
"""

__all__: list[str] = []
