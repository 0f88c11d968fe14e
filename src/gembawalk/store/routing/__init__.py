"""What is kept about the personas that lead tasks."""
