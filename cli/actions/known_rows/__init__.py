"""Knows a file's rows again, so that nothing is recorded twice.

A row's id is made of its cells, so a row that was edited, or read in another way, looks new. Rows
are therefore compared by value with the records of their days. `papers` and `rounds` give the
values and the rules, `pairing` applies them, and `sifting` acts on the result.
"""

from cli.actions.known_rows.sifting import KnownRows

__all__ = ["KnownRows"]
