"""The walk screen: one module for each pane, and one for each group of keys."""
