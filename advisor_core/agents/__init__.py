"""ADK agents: calling a model within limits, checking what it writes, turns and sessions."""
