"""Which persona leads a task, and the reports on how personas do."""
