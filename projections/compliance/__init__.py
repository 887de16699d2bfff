"""Cash reporting: who moved how much, what must be filed, and what deserves a second look."""
