"""A2A tasks: stored, run, leased and pushed."""
