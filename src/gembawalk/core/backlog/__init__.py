"""Reading the work: its sources, items, escalations and audit log."""
