"""A throwaway copy of the repository, in which an item's tests can run."""
