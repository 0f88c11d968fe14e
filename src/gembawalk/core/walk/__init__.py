"""The walk: its agenda, what is shown of each item, and its start and end."""
