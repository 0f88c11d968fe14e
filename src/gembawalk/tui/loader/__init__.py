"""Keep the board in step with the workspace, in the background."""
