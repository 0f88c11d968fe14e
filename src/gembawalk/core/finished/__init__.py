"""Finished work: sorting it into groups, and the briefing on it."""
