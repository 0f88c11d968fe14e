"""Personas' notes: what triggers one, and which are chosen."""
