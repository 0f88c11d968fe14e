"""Proof: run an item's tests with its change, and with the change taken out."""
