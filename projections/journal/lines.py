"""The memo and the accounts of each kind of movement."""

from functools import cache
from typing import cast

from ledger.events.cash import CageTender
from ledger.events.money_kinds import MONEY_KINDS
from projections.books import postings
from projections.books.movements import AT_A_TABLE
from projections.journal import accounts

Line = tuple[str, str, str]
"""A memo, the account to debit, and the account to credit."""
_PAPERS = {"credit": "Markers", "front_money": "Front money", "unmatched": "Unmatched markers"}
_GIVEN_UP = {
    "write-off": ("Bad debts written off", accounts.ALLOWANCE),
    "settlement": ("Settlements", accounts.SETTLEMENTS),
}
_OF_A_TABLE: dict[str, Line | None] = {
    postings.GOODWILL: ("Goodwill", accounts.PROMOTIONS, accounts.WIN),
    postings.FOREIGN: ("Foreign cash in the count", accounts.NOT_CASH, accounts.CASH),
    postings.VOUCHERS: ("Vouchers in the count", accounts.NOT_CASH, accounts.CASH),
    postings.FREE_IN_DROP: ("Free items in the drop", accounts.PROMOTIONS, accounts.WIN),
    postings.FREE_APART: None,
}


@cache
def line_of(kind: str, nature: str, movement: str, holder: str) -> Line | None:
    """None for a movement that changes no account."""
    if kind in _OF_A_TABLE:
        return _OF_A_TABLE[kind]
    if movement in ("rolled", "unrolled", "accrued", "rebated"):
        return _of_program(kind, nature, movement)
    account = accounts.marker_account(nature, holder)
    if nature == "deposit":
        return None if holder == postings.UNBOOKED else _of_deposit(kind, movement, account)
    if kind in AT_A_TABLE:
        return _at_table(nature, movement, account)
    return _at_cage(kind, nature, movement, account)


def _tender(kind: str) -> CageTender:
    return cast(CageTender, MONEY_KINDS[kind].when["paid_in"])


def _of_program(kind: str, nature: str, movement: str) -> Line:
    if movement == "accrued":
        return "Rebates accrued", accounts.REBATES, accounts.REBATES_OWED
    if movement == "rebated":
        return "Rebates settled", accounts.REBATES_OWED, accounts.FRONT_MONEY
    by_tender = accounts.PAID_IN if movement == "rolled" else accounts.PAID_OUT
    account = accounts.FRONT_MONEY if nature == "deposit" else by_tender[_tender(kind)]
    if movement == "rolled":
        return "Rolling chips sold", account, accounts.ROLLING_CHIPS
    return "Rolling chips returned", accounts.ROLLING_CHIPS, account


def _of_deposit(kind: str, movement: str, account: str) -> Line:
    match movement:
        case "deposited":
            return "Front money deposited", accounts.PAID_IN[_tender(kind)], account
        case "withdrawn":
            return "Front money withdrawn", account, accounts.PAID_OUT[_tender(kind)]
        case "returned":
            return "Checks returned", account, accounts.BANK
    return "Opening balances", accounts.OPENING, account


def _at_table(nature: str, movement: str, account: str) -> Line | None:
    paper = _PAPERS[nature]
    if movement == "issued":
        return f"{paper} {'issued' if nature == 'credit' else 'drawn'}", account, accounts.WIN
    if movement == "paid":
        return f"{paper} repaid in the pit", accounts.WIN, account
    passed = "Markers passed to the cage", accounts.CAGE_MARKERS, account
    return passed if nature == "credit" else None


def _at_cage(kind: str, nature: str, movement: str, account: str) -> Line | None:
    match movement:
        case "brought_forward":
            return "Opening balances", account, accounts.OPENING
        case "issued":
            return "Markers issued at the cage", account, accounts.PAID_OUT[_tender(kind)]
        case "paid" if kind == "payment applied":
            return "Payments applied", accounts.UNMATCHED, account
        case "applied":
            # The line of its marker has both accounts.
            return None
        case "paid":
            return f"{_PAPERS[nature]} paid at the cage", accounts.PAID_IN[_tender(kind)], account
        case "returned":
            return "Checks returned", account, accounts.BANK
        case "cleared":
            return "Returned checks cleared", account, accounts.RETURNED_CHECKS
        case "recovered":
            given_up = {recovered: first for first, recovered in postings.RECOVERED.items()}[kind]
            return "Write-offs recovered", account, _GIVEN_UP[given_up][1]
    return *_GIVEN_UP[kind], account
