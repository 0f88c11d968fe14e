"""Beads, through `bd` or from its export file."""
