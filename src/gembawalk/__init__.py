"""A terminal Gemba walk, with personas that advise and gate."""
