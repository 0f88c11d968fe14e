"""The query language: its syntax, the items that it is run over, and its completion."""
