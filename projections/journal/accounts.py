"""The journal's own chart of accounts. Its names are valid in beancount and hledger alike."""

import re
from functools import lru_cache
from hashlib import sha256
from unicodedata import normalize

from ledger.events.cash import CageTender

TABLE = "TABLE"
"""It stands for the table, in an account that each table has."""

WIN = f"Income:Tables:{TABLE}"
TRAY = f"Assets:Tray:{TABLE}"
UNCOUNTED = f"Assets:Uncounted:{TABLE}"
OVER_AND_SHORT = f"Expenses:OverShort:{TABLE}"
CASH, CHIPS = "Assets:Cage:Cash", "Assets:Cage:Chips"
CHECKS, BANK = "Assets:Cage:Checks", "Assets:Bank"
PIT_MARKERS, CAGE_MARKERS = "Assets:Markers:Pit", "Assets:Markers:Cage"
RETURNED_CHECKS, NOT_CASH = "Assets:ReturnedChecks", "Assets:Cage:Other"
PROMOTIONS = "Expenses:Promotions"
UNMATCHED = "Liabilities:UnmatchedPayments"
FRONT_MONEY = "Liabilities:FrontMoney"
ALLOWANCE, SETTLEMENTS = "Assets:Allowance", "Expenses:Settlements"
OPENING = "Equity:Opening"
ROLLING_TRAY, ROLLING_CHIPS = f"Assets:RollingTray:{TABLE}", "Assets:Cage:RollingChips"
REBATES, REBATES_OWED = "Income:Rebates", "Liabilities:Rebates"

OF_CHIP_SETS = {
    ROLLING_TRAY: "The rolling chips in a table's tray",
    ROLLING_CHIPS: "Rolling chips that the cage sold or took back, and their fills and credits",
    REBATES: "Rebates as they accrue. It has a debit balance, and is no part of gross revenue",
    REBATES_OWED: "Rebates that have accrued, and are not yet settled",
}
"""The part of the chart that only a ledger with a chip set is shown."""
CHART = {
    WIN: "A table's win",
    TRAY: "The chips in a table's tray",
    OVER_AND_SHORT: "An opener that differs from the last closer",
    UNCOUNTED: "What a tray lost on days that are left out, until they are counted",
    CASH: "Counted drop boxes, and what patrons' accounts take or pay in cash",
    CHIPS: "Fills and credits, and what patrons' accounts take or pay in chips",
    CHECKS: "Marker payments and deposits by check",
    BANK: "Wires, checks that the casino writes, and checks that the bank returns",
    NOT_CASH: "Foreign cash and vouchers from the drop boxes",
    PIT_MARKERS: "Credit markers in the pit",
    CAGE_MARKERS: "Credit markers at the cage",
    RETURNED_CHECKS: "Checks that paid markers, were returned, and are still owed",
    PROMOTIONS: "Goodwill from the trays, and free items where they are drop",
    ALLOWANCE: "The allowance for doubtful accounts, against which bad debts are written off",
    SETTLEMENTS: "What is given up in settling a marker",
    FRONT_MONEY: "Patrons' deposits",
    UNMATCHED: "Payments that name no marker which the ledger holds",
    OPENING: "Each tray's first opener, and the opening balances",
    **OF_CHIP_SETS,
}
"""What goes into each account."""


def chart_for(has_chip_sets: bool) -> list[str]:
    return [account for account in CHART if has_chip_sets or account not in OF_CHIP_SETS]


PAID_IN: dict[CageTender, str] = {"cash": CASH, "chips": CHIPS, "check": CHECKS, "wire": BANK}
PAID_OUT = PAID_IN | {"check": BANK}


def marker_account(nature: str, holder: str) -> str:
    if nature == "credit":
        return {"pit": PIT_MARKERS, "cage": CAGE_MARKERS, "returned": RETURNED_CHECKS}[holder]
    return UNMATCHED if nature == "unmatched" else FRONT_MONEY


def component(table: str) -> str:
    """A table's name as part of an account's.

    One that beancount would refuse gets a hash, so that `b1` and `b 1` stay apart, and a new table
    never changes the account of an old one.
    """
    if re.fullmatch("[A-Z0-9][A-Za-z0-9-]*", table):
        return table
    words = re.findall("[A-Za-z0-9]+", normalize("NFKD", table).encode("ascii", "ignore").decode())
    return "-".join([*words, sha256(table.encode()).hexdigest()[:6]]).upper()


@lru_cache(maxsize=4096)
def of_table(account: str, table: str) -> str:
    """An account of the chart, with a table in the place of `TABLE`."""
    parent, _, last = account.rpartition(":")
    return f"{parent}:{component(table)}" if last == TABLE else account


def in_chart(account: str) -> tuple[str, str | None]:
    """The reverse of `of_table`: the chart's name for an account, and the table's component."""
    parent, _, last = account.rpartition(":")
    return (f"{parent}:{TABLE}", last) if f"{parent}:{TABLE}" in CHART else (account, None)
