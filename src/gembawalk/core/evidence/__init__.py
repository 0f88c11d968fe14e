"""Find an item's commits, and look into what they change."""
