"""Understanding a message with no model."""
