"""Administration of a ledger: signing keys, tokens and permissions."""
