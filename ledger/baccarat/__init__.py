"""The game, as pure functions: cards, drawing rules, pay tables and exact odds."""
