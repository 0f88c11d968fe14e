"""Sources of work and evidence, and the index that makes them quick to read."""
