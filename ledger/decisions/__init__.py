"""Decides commands. A handler finds the aggregates that a command concerns, and calls them.

Start at `admission.admit`: it drops duplicates, runs the `guards`, and calls `handlers.decide`.
`admission`, `guards`, `recovery` and `placement` see new records only. `verify` runs all the rest.
"""
