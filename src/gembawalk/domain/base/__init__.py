"""What every other package builds on: text, dates, errors, secrets and events."""
