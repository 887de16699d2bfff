"""Reads files as people and vendors save them, into lines for the ledger's importer.

Start at `any_file`. `formats` turns bytes into rows of cells. `table_log` and `hand_history` turn a
row into a record, using `values` for each cell. A `Reading` carries one file's options and warnings
through them all. Spellings are resolved here; the rules are applied by the ledger.
"""

from cli.readers.any_file import read, require_file
from cli.readers.errors import Unreadable
from cli.readers.options import Options
from cli.readers.reading import Reading

__all__ = ["Options", "Reading", "Unreadable", "read", "require_file"]
