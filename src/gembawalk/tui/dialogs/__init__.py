"""Small modal screens. Each hands back a typed result, and holds no rule."""
