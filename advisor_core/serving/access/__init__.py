"""Who may call a server, by which name, and how much."""
