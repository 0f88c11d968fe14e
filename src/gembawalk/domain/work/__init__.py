"""Items of work, their evidence, and the actions that change them."""
