"""Getting personas' notes on an item, and keeping them few."""
