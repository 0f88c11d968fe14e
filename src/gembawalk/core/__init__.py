"""Use cases. Every front end goes through these, so none can skip a gate."""
