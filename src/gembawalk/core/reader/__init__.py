"""Read an item's change, and keep what the operator leaves on it."""
