"""A walk: its agenda, each item's brief and proposal, decisions and the summary."""
