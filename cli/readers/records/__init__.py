"""Rows as the ledger takes them: records, rounds of a hand history, and details of patrons."""
