"""How any projection is stored and kept up to date."""
