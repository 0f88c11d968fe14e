"""What each pane of the walk screen draws."""
