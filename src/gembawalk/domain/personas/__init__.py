"""Personas, and the roster that holds them."""
