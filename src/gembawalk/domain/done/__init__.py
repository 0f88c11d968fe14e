"""Ask whether "done" is true: what a change does to tests, stubs, checks and criteria."""
