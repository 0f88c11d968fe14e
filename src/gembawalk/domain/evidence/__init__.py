"""Finding the commits that are an item's work, and reading what they change."""
