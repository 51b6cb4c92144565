"""Yahoo Finance. Its keys, units and quirks go no further than this package."""
