"""The same memory for other agents, over the Model Context Protocol."""

from dormouse.mcp.server import serve
