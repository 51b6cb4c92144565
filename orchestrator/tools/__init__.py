"""What the root agent can call."""
