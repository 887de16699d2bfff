"""Which column holds which field, by its header and, where that is not enough, by its cells."""
