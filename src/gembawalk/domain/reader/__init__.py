"""An item's change as the reader shows it: by file, with its comments at their lines."""
