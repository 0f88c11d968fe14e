"""What a model is sent: the prompts, and how much of an item goes in them."""
