"""The books: each table's gaming day, with its money, its play and its findings."""
