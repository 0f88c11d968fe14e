"""The full-screen walk."""
