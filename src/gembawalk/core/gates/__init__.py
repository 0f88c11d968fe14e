"""Judging a transition, and what gates remember."""
