"""Reads files as people and vendors save them, into lines for the ledger's importer.

Start at `any_file`. The way is one-way:

    formats   bytes to rows of cells. It knows nothing of casinos
    columns   which column holds which field, by the names in `spellings.toml`
    values    a cell as money, a time or cards, under one convention for its column
    records   a row as a record, a round or a patron's details

A frozen `Setting` goes in. Lines come out, with `remarks` among them on how the file was read.
Whatever a reader would have to guess is an `OpenQuestion` among them, which an option answers.
The answers are kept for each of the `layouts` of headers.
Spellings are resolved here; the rules are applied by the ledger.
"""

from cli.readers.any_file import read
from cli.readers.errors import Unreadable
from cli.readers.options import Options, Setting

__all__ = ["Options", "Setting", "Unreadable", "read"]
