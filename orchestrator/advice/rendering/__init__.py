"""A report written out for a reader."""
