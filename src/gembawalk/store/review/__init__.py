"""What is kept about the review of finished work."""
