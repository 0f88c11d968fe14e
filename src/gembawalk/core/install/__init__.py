"""Installing gembawalk in Claude Code and in git."""
