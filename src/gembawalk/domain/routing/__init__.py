"""Detecting the persona that fits a task, and measuring how personas do."""
