"""The MCP client: outside servers, their tools, and which of them the owner always allows."""

from dormouse.connect.servers import OutsideTool, ServerError, Servers

__all__ = ["OutsideTool", "ServerError", "Servers"]
