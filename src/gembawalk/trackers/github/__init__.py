"""GitHub's issues and pull requests, through `gh`."""
