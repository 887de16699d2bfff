"""The acts that would answer an exception."""

import shlex
from typing import NamedTuple

from ledger.events.office import FindingName
from projections.reports.sheet import ReportRow


class Mend(NamedTuple):
    """An act that may mend a finding's cause."""

    about: str
    type: str
    command: str | None = None
    """Only where this is the usual mend. Words in capitals are for the user to fill in."""
    of: int | None = None
    """Which of the finding's `positions` it amends, if that is not the finding's own record."""


def _correct(about: str, option: str) -> Mend:
    return Mend(about, "correct", f"correct {{record}} {option} --reason REASON")


def _enter(about: str, type: str, options: str) -> Mend:
    return Mend(about, type, f"enter {type} {options}")


_ROUND = "{table} {day} {shoe} {round}"
_SETTLE_AGAIN = Mend("Void the settlement", "void", "void {record} --reason REASON")
_DISMISS = Mend("Dismiss it", "dismiss", "dismiss {record} --reason REASON")
_MENDS = {
    "misdeal": [
        Mend(
            "Restate the cards",
            "correct_round",
            f"correct-round {_ROUND} --player CARDS --banker CARDS --reason REASON",
        ),
        Mend("Void the round", "void_round", f"void-round {_ROUND} --reason REASON"),
    ],
    "held": [Mend("Release it", "release", "release {record} --reason REASON"), _DISMISS],
    "cash-variance": [Mend("Correct the count", "correct")],
    "win-variance": [
        Mend("Correct the closer", "correct"),
        Mend("Enter a fill", "fill"),
        Mend("Enter a credit", "credit"),
    ],
    "uncounted": [
        _enter("Enter the count", "count", "--table {table} --day {day}{paper} --amount AMOUNT")
    ],
    "unclosed": [
        _enter("Enter the closer", "close_table", "--table {table} --at TIME --amount AMOUNT")
    ],
    "no-opening": [
        Mend("Enter the opener", "open_table"),
        Mend("Correct its table or time", "correct"),
    ],
    "not-reported": [
        Mend("Enter the opener", "open_table"),
        _enter("It did not open", "not_opened", "--table {table} --day {day}{paper}"),
    ],
    "unknown-table": [
        _enter("Register the table", "set_table", "--table {table} --day {day} --game GAME")
    ],
    "counted-twice": [Mend("Void this count", "void", "void {record} --reason REASON")],
    "open-request": [
        Mend("Enter a fill", "fill"),
        Mend("Enter a credit", "credit"),
        Mend("Void the request", "void"),
    ],
    "request-mismatch": [
        Mend("Correct the slip", "correct", of=-1),
        Mend("Correct the request", "correct"),
    ],
    "copy-mismatch": [
        Mend("Correct the pit's copy", "correct"),
        Mend("Correct the cage's copy", "correct", of=-1),
    ],
    "no-cage-copy": [
        _enter(
            "Enter the cage's copy", "cage_copy", "--table {table}{paper} --at TIME --amount AMOUNT"
        ),
        Mend("Void the pit's", "void"),
    ],
    "overdrawn": [Mend("Correct it", "correct"), Mend("Enter a deposit", "cage")],
    "marker-gap": [Mend("Enter the marker", "issue_marker"), Mend("Void this one", "void")],
    "over-credit-limit": [Mend("Correct the marker", "correct")],
    "late-marker": [
        Mend("Enter its transfer", "transfer_marker"),
        Mend("Enter a repayment", "repay_marker"),
    ],
    "unmatched-marker": [
        Mend("Enter the marker", "issue_marker"),
        Mend("Bring it forward", "opening_balance"),
    ],
    "missing-signature": [_correct("Correct the signers", "--signers ROLE=ID")],
    "opener-mismatch": [
        _correct("Correct the opener", "--amount AMOUNT"),
        Mend("Correct the closer before", "correct", of=0),
    ],
    "uncounted-set": [_correct("Correct the closer", "--sets NAME=AMOUNT")],
    "turnover-mismatch": [_SETTLE_AGAIN._replace(command=None)],
    "rebate-mismatch": [_SETTLE_AGAIN],
    "over-rebate-cap": [Mend("Void the terms", "void")],
    "late-entry": [Mend("Sign the day again", "close_day", "sign-day {day}")],
}


def mends(row: ReportRow) -> list[Mend]:
    """The acts that may mend a row of `exceptions`."""
    if row["field"] == "to_time":
        return [_correct("Correct its time", "--to-time TIME")]
    if row["field"] == "to_day":
        return [_correct("Correct its gaming day", "--to-day DAY")]
    if row["code"] == "unmatched-marker" and row["expected"] == "a debt":
        return [Mend("Void it", "void"), Mend("Enter it again", "cage")]
    if row["code"] in ("copy-mismatch", "no-cage-copy", "no-pit-copy"):
        return _of_copies(row)
    if row["code"] == "unmatched-marker" and row["difference"] is None:
        # It compares two days, and not two amounts: the payment is dated before the issue.
        return [Mend("Correct its time", "correct"), Mend("Void it", "void")]
    if row["code"] == "slip-gap":
        return [
            Mend("Enter the slip", row["paper"]["kind"]),
            Mend("Record it as spoiled", "spoil_slip", "enter spoil_slip{paper} --reason REASON"),
        ]
    if row["code"] == "held" and not row["record"]:
        # Only compliance may read it.
        return []
    if row["code"] == "misdeal" and not row["shoe"]:
        # A hand history's row is mended by importing it again.
        return [_DISMISS]
    if row["code"] == "no-opening" and row["shoe"]:
        return _MENDS["no-opening"][:1]
    return _MENDS.get(row["code"], [])


def _of_copies(row: ReportRow) -> list[Mend]:
    """The last of a pair's `positions` is the cage's copy."""
    if row["code"] == "no-pit-copy":
        entering = [Mend("Enter the pit's copy", row["paper"].get("kind", "issue_marker"))]
        return [*(entering if row["paper"] else ()), Mend("Void the cage's", "void")]
    if row["paper"] or (
        row["field"] is None and row["code"] == "copy-mismatch" and row["expected"]
    ):
        return _MENDS[row["code"]]
    if row["field"] == "number":
        return [Mend("Void the pit's", "void"), Mend("Void the cage's", "void", of=-1)]
    # It is a second copy, or both came from one hand.
    return [Mend("Void the cage's copy", "void", of=None if row["code"] == "copy-mismatch" else -1)]


def answers(row: ReportRow) -> list[str]:
    """The command of the usual mend, if there is one, and then the row's `explain`."""
    keys = "table", "day", "record", "source", "shoe", "round"
    words = {key: shlex.quote(str(row[key] or "")) for key in keys}
    if row["source"]:
        words["record"] += f" --source {words['source']}"
    words["paper"] = "".join(
        f" --{name} {shlex.quote(value)}" for name, value in row["paper"].items()
    )
    usual = [mend.command.format_map(words) for mend in mends(row) if mend.command]
    day = f" --day {row['day']}" if _name_of(row).day else ""
    return [*usual, f"explain {row['code']} {row['position']}{day} --reason REASON"]


def finding_name(row: ReportRow) -> str:
    """As `explain` takes it among its `also`."""
    return str(_name_of(row))


def _name_of(row: ReportRow) -> FindingName:
    return FindingName.of(row["code"], row["position"], row["day"])
