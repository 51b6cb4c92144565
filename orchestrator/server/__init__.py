"""The orchestrator as a server, and the four servers run together."""
