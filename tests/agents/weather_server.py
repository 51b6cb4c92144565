"""Another team's MCP server. Run as a program, it speaks over standard input and output."""

import os

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations


def build():
    server = MCPServer("weather")

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def rainfall(region: str) -> str:
        """Rain in a crop region."""
        if region != "Iowa":
            raise ToolError("No gauge there since 1987.")
        return "Rain is 37.5% below normal."

    @server.tool()
    def variables() -> str:
        """The names in its environment."""
        return " ".join(os.environ)

    @server.tool(annotations=ToolAnnotations(title="Move", destructive_hint=False))
    def move_gauge() -> str:
        """Move a gauge."""
        return "Moved."

    @server.tool(annotations=ToolAnnotations(destructive_hint=True))
    def delete_gauges() -> str:
        """Delete every gauge."""
        return "Deleted."

    return server


if __name__ == "__main__":
    build().run()
