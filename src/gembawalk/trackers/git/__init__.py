"""The git repository: its history, and the work that only git knows of."""
