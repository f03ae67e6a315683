"""pydantic-ai's MCP toolset, for callers that are not asynchronous. It is slow to import."""

from dormouse.llm.toolset.connection import Connection, over_http, over_stdio

__all__ = ["Connection", "over_http", "over_stdio"]
