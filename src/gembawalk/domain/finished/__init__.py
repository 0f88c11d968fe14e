"""Finished work: what waits to be accepted, in which group, and sending it back."""
