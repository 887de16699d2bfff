"""The journal as the files that an accounting program takes."""

from collections.abc import Iterator

from cli.render import as_bytes
from cli.render.general_ledger import MOST_LINES, parts
from projections import Report

_ENDINGS = {"hledger": "journal"}
_NETSUITE_DIGITS, _NETSUITE_PLACES = 10, 2


def journal_files(journal: Report, form: str, name: str) -> dict[str, bytes]:
    """Each under a name that starts with `name`."""
    if form not in MOST_LINES:
        return {f"{name}.{_ENDINGS.get(form, form)}": as_bytes(journal, form)}
    contents = [as_bytes(part, form) for part in parts(journal, form)]
    if len(contents) == 1:
        return {f"{name}-{form}.csv": contents[0]}
    count = str(len(contents))
    return {
        f"{name}-{form}-{number:0{len(count)}}-of-{count}.csv": content
        for number, content in enumerate(contents, 1)
    }


def misfits(journal: Report, form: str, *, is_mapped: bool) -> Iterator[str]:
    """Why the program may refuse the files."""
    if form in MOST_LINES and not is_mapped and not journal.is_empty:
        yield "The accounts have the journal's own names; map them to your chart with --accounts."
    for row in journal.rows if form == "netsuite" else ():
        amount = row["debit"] + row["credit"]
        if amount >= 10**_NETSUITE_DIGITS or amount != round(amount, _NETSUITE_PLACES):
            yield f"NetSuite takes ten digits and two places, and {row['entry']} has {amount}."
            return
