"""Read the trackers and git into the index."""
