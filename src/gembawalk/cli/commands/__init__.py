"""The commands, a module for each feature."""
