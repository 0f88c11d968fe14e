"""What the keys of the walk screen do. A command imports its dialog late, for a quick start."""
