"""Decides commands. A handler finds the aggregates that a command concerns, and calls them.

Start at `admission.admit`: it drops duplicates, runs the `guards`, and calls `handlers.decide`.
"""
