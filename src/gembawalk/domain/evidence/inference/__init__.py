"""Finding the work of a closed item when no commit names it."""
