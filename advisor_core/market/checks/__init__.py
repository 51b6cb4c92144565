"""Checking a source's prices where they enter. A fault with one clear repair is repaired, and any other is marked."""
