"""The dialogs for finding items, and for changing many at once."""
