"""The workspace's SQLite state: one module for each group of tables."""
