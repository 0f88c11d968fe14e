"""Conversation with the Project Manager, and consults with other personas."""
