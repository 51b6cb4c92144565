"""What starts a turn, and what it reports as it runs."""
