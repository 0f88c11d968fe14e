"""What is sent to the terminal, in as few bytes and as soon as it can be."""
