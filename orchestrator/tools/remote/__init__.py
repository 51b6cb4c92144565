"""The A2A agents and MCP servers that an operator adds to the advisor's tools."""
