"""The reader: an item's change, on a screen of its own."""
