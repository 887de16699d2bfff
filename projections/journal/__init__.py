"""The general ledger's view of the books: accounts, and balanced entries."""
