"""The cache of every source's items, and how it is kept up to date."""
