"""The workbench's words for the names that programs and the command line use."""

from collections import defaultdict
from datetime import date
from functools import cache

from cli.render.text import heading, inert
from ledger.acts import ACTS
from projections.reports import DECLARATIONS
from projections.reports.query import parameters
from projections.reports.rows import columns_of

OF_CHIP_SETS = frozenset(
    """open_program buy_rolling return_rolling settle_program set_rebate_cap programs rolling trays
    segment both-hands uncounted-set turnover-mismatch rebate-mismatch over-rebate-cap""".split()  # noqa: SIM905
)
"""The acts, reports and choices that are offered only in a ledger that has a chip set."""

LABELS = {
    # Columns, and fields that no act asks for.
    "at": "Time",
    "day": "Gaming day",
    "for_day": "Gaming day",
    "play_win": "Win by the cards",
    "compared_win": "Win, where the cards give one",
    "compared_play_win": "Their win by the cards",
    "shift-total": "Shift, over all tables",
    "from_day": "From gaming day",
    "handle": "Staked",
    "pit_amount": "Pit's amount",
    "cage_amount": "Cage's amount",
    "foreign": "Foreign cash",
    "side-bet-counting": "Side-bet counting",
    "dealer-patron": "Dealer and patron",
    "both-hands": "Both hands backed",
    "program": "Programme",
    "base_handle": "Staked in the base",
    "positions": "Records",
    "summary": "What",
    "message": "What",
    "data": "Details",
    "on": "Bet on",
    "bet": "Bet",
    "rules": "Rules",
    "scopes": "Scopes",
    "code": "Kind",
    "source": "Sending system",
    "sender": "Sent by",
    "signed": "Signatures",
    "every_bet": "Every bet is recorded",
    "bsa_id": "BSA ID",
    "ctr": "CTR",
    "ssn": "SSN",
    "itin": "ITIN",
    "ein": "EIN",
    "lookalike-ids": "Look-alike ids",
    "ez": "EZ",
    "sha256": "Fingerprint of the text",
    "dragon7": "Dragon 7",
    "panda8": "Panda 8",
    "lucky6": "Lucky 6",
    **{
        f"{hand[0]}{n}": f"{hand.title()}'s card {n}"
        for hand in ("player", "banker")
        for n in (1, 2, 3)
    },
    # Options. Those of a report are in its declaration.
    "as_of": "As of",
    "accounts": "Your chart of accounts",
    "quickbooks": "QuickBooks",
    "netsuite": "NetSuite",
    "hledger": "hledger",
    "allow_unknown": "Mark missing details as unknown",
    "allow_warnings": "File values that FinCEN would warn of",
    "send_on": "Day of sending",
    "gaming_day": "A gaming day",
    "24_hours": "A gaming day, up to 24 hours",
    "transaction": "Each transaction alone",
    "all_payouts": "Cash, and payouts by any means",
    "us": "United States",
    "to_correct": "To be corrected",
    "dates": "Order of dates",
    "decimal": "Decimal mark",
    "zero": "A third card of 0",
    "date_hands": "Hands that became dates",
    "date_cells": "Real dates among texts",
    "file_timezone": "The file's time zone",
    "column": "Columns",
    "ignore": "Leave out",
    "dmy": "Day, month, year",
    "mdy": "Month, day, year",
    "ymd": "Year, month, day",
    "log": "Table log",
    "history": "Hand history",
    # Types of record whose acts' titles are longer.
    "void": "Void",
    "correct": "Correct",
    "explain": "Explain",
    # Exceptions whose codes say too little.
    "closed-month": "Change to a closed month",
    "unreconciled": "Not reconciled",
    "uncounted": "Not counted",
    "uncounted-set": "Chip set not counted",
    "over-rebate-cap": "Rebate over the cap",
    "unclosed": "Not closed",
    "refused": "Refused records",
    "slip-gap": "Missing slip",
    "marker-gap": "Missing marker",
    "over-credit-limit": "Over the credit limit",
    "late-marker": "Marker late to the cage",
    "round-gap": "Missing rounds",
    "commitment-mismatch": "Shuffle mismatch",
    "copy-mismatch": "Copies differ",
    "no-cage-copy": "No cage's copy",
    "no-pit-copy": "No pit's copy",
    "future-time": "Dated in the future",
}


def label(name: str) -> str:
    """The words for a field, a column, an option, a code, or one of a fixed set of values."""
    return LABELS.get(name) or _declared_labels().get(name) or heading(name.replace("-", "_"))


@cache
def _declared_labels() -> dict[str, str]:
    """The titles of acts, and the labels of their fields and of reports' options.

    A name that has several labels, or is a column's, is left out.
    """
    labels = defaultdict[str, set[str]](set)
    for act in ACTS.values():
        for field in act.fields():
            for asked in (field, *field.members):
                labels[asked.name].add(asked.label)
    for report in DECLARATIONS.values():
        for name, parameter in parameters(report.options).items():
            if parameter.option.label:
                labels[name] = {parameter.option.label}
    columns = {
        column.key
        for report in DECLARATIONS.values()
        for row in report.rows
        for column in columns_of(row)
    }
    agreed = {name: own.pop() for name, own in labels.items() if len(own) == 1}
    titles = {name: act.act.title for name, act in ACTS.items()}
    return {name: agreed[name] for name in agreed.keys() - columns} | titles


_STATUSES = {
    "open": ("Open", "live"),
    "left open": ("Left open", "bad"),
    "history": ("Hand history", "quiet"),
    "estimated": ("Not counted", "warn"),
    "uncounted": ("Not counted", "warn"),
    "counted": ("Counted", "info"),
    "settled": ("Settled", "good"),
    "no table": ("No table", "quiet"),
    "signed": ("Signed", "good"),
    "changed": ("Changed since signed", "bad"),
    "amend": ("To amend", "bad"),
    "matched": ("Matched", "good"),
    "differs": ("Differs", "bad"),
    "no cage copy": ("No cage's copy", "bad"),
    "no pit copy": ("No pit's copy", "bad"),
    "second copy": ("Second copy", "bad"),
    "one hand": ("Both from one hand", "bad"),
    "waiting": ("Waiting", "warn"),
    "not seen": ("Cage not seen", "quiet"),
    "sent": ("Awaiting an answer", "info"),
    "written": ("Written, not sent", "warn"),
    "superseded": ("Must not be sent", "bad"),
    "answered": ("Answered", "good"),
    "unconfirmed": ("To confirm", "bad"),
    "conflicting": ("Two identities", "bad"),
    "no patron": ("No patron", "bad"),
    "in review": ("In review", "info"),
    **{
        status: (heading(status), "bad")
        for status in (
            "missing",
            "held",
            "misdeal",
            "overdue",
            "disabled",
            "locked out",
            "barred",
            "new evidence",
        )
    },
    **{
        status: (heading(status), "warn")
        for status in (
            "due",
            "corrected",
            "incomplete",
            "new",
            "not registered",
            "to report",
            "enrolling",
        )
    },
    **{
        status: (heading(status), "good")
        for status in ("filed", "active", "in use", "on file", "reported")
    },
}


def status(name: str) -> tuple[str, str]:
    """The words and the colour of a status."""
    return _STATUSES.get(name, (label(name), "quiet"))


def report_title(name: str) -> str:
    return DECLARATIONS[name].title if name in DECLARATIONS else label(name)


def sender(name: str) -> str:
    kind, _, who = inert(name).partition(":")
    forms = {
        "user": "{}",
        "cli": "{}, at the command line",
        "python": "A program",
        "init": "Set-up",
    }
    return forms[kind].format(who or "Someone") if kind in forms else inert(name)


def long_day(day: str) -> str:
    when = date.fromisoformat(day)
    return f"{when:%A} {when.day} {when:%B %Y}"
