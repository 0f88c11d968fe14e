"""Looking after a workspace: its health, backups, preferences and persona files."""
