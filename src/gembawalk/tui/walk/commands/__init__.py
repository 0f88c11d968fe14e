"""What the keys of the walk screen do, in groups."""
