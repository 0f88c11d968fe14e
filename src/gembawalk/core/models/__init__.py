"""Calling a model: consent, budgets and the one gateway."""
