"""A function for each screen. It asks reports and actions, and holds no rule of its own."""
