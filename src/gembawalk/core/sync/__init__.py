"""Catching up with the trackers, and noticing what has changed in them."""
