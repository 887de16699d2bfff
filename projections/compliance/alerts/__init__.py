"""Patterns of cash and play that a compliance officer should look into."""
