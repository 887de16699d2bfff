"""The acts that would answer an exception."""

import shlex
from typing import NamedTuple

from projections.reports.sheet import ReportRow


class Mend(NamedTuple):
    """An act that may mend a cause. In `command`, words in capitals are for the user to fill in."""

    about: str
    type: str
    command: str
    of: int | None = None
    """Which of the finding's `positions` it amends, if that is not the finding's own record."""


def _correct(about: str, option: str) -> Mend:
    return Mend(about, "correct", f"correct {{record}} {option} --reason REASON")


def _enter(about: str, type: str, options: str) -> Mend:
    return Mend(about, type, f"enter {type} {options}")


_AT_TABLE = "--table {table} --at TIME --amount AMOUNT"
_SLIPS = [
    _enter(f"Enter a missing {kind}", kind, f"{_AT_TABLE} --slip NUMBER")
    for kind in ("fill", "credit")
]
_MENDS = {
    "cash-variance": [_correct("Correct the count", "--amount AMOUNT")],
    "win-variance": [_correct("Correct the closer", "--amount AMOUNT"), *_SLIPS],
    "uncounted": [
        _enter("Enter the count", "count", "--table {table} --day {day} --amount AMOUNT")
    ],
    "unclosed": [_enter("Enter the closer", "close_table", _AT_TABLE)],
    "no-opening": [
        _enter("Enter the opener", "open_table", _AT_TABLE),
        _correct("Correct its table or time", "--to-table TABLE"),
    ],
    "slip-gap": [
        _enter("Record a spoiled slip", "spoil_slip", "--kind KIND --slip NUMBER --reason REASON")
    ],
    "open-request": [Mend("Void the request", "void", "void {record} --reason REASON")],
    "request-mismatch": [
        _correct("Correct the slip", "--amount AMOUNT")._replace(of=-1),
        _correct("Correct the request", "--amount AMOUNT"),
    ],
    "unmatched-marker": [
        _enter("Enter the marker", "issue_marker", f"{_AT_TABLE} --marker NUMBER --patron ID")
    ],
    "missing-signature": [_correct("Correct the signers", "--signer ROLE=ID")],
    "opener-mismatch": [
        _correct("Correct the opener", "--amount AMOUNT"),
        _correct("Correct the closer before", "--amount AMOUNT")._replace(of=0),
    ],
    "late-entry": [Mend("Sign the day again", "close_day", "sign-day {day}")],
}


def mends(row: ReportRow) -> list[Mend]:
    """The acts that may mend a row of `exceptions`."""
    if row["code"] == "future-time" and "`to_time`" in row["message"]:
        return [_correct("Correct its time", "--to-time TIME")]
    return _MENDS.get(row["code"], [])


def answers(row: ReportRow) -> list[str]:
    """The command of the likeliest mend, if there is one, and then the row's `explain`."""
    words = {key: shlex.quote(row[key] or "") for key in ("table", "day", "record", "source")}
    words["record"] += f" --source {words['source']}" * bool(row["source"])
    explain = f"explain {row['code']} {row['position']} --reason REASON"
    likeliest = [mend for mend in mends(row)[:1] if mend.of is None]
    return [*(mend.command.format_map(words) for mend in likeliest), explain]
