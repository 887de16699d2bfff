"""The aggregates: each decides what may happen in one stream, and records what did."""
