"""Writes a blank workbook of paperwork, whose cells check what is typed in them."""

from collections.abc import Sequence
from datetime import date, time
from decimal import Decimal
from io import BytesIO
from typing import Any, NamedTuple, get_args

from xlsxwriter import Workbook

from cli.readers.columns.paper import BY_SET
from cli.readers.options import Paper
from ledger.acts.trays import NOTES
from ledger.events.cage import BalanceKind, CopyKind
from ledger.events.cash import SLIP_ROLES, CageTender, CashIn, CashOut
from ledger.events.play import Tender
from ledger.records.commands import MAX_NAME
from ledger.values.days import FIRST_YEAR, LAST_YEAR

CHIPS = tuple(map(Decimal, (1, 5, 25, 100, 500, 1000, 5000, 25000)))
_LAST_ROW = 2**20 - 1
_AS_TEXT = {"strings_to_formulas": False, "strings_to_urls": False}


class _Column(NamedTuple):
    header: str
    hint: str
    format: str
    check: dict[str, Any]
    choices: Sequence[str] = ()


def _between(kind: str, least: object, most: object) -> dict[str, Any]:
    return {"validate": kind, "criteria": "between", "minimum": least, "maximum": most}


def _id(header: str, hint: str) -> _Column:
    """As text, an id keeps its leading zeros."""
    return _Column(header, hint, "@", _between("length", 1, MAX_NAME))


def _money(header: str, hint: str) -> _Column:
    return _Column(header, hint, "#,##0.00#", _between("decimal", 0, 10**12))


def _choice(header: str, names: Sequence[str], hint: str = "Choose from the list.") -> _Column:
    return _Column(header, hint, "@", {}, [name.replace("_", " ").capitalize() for name in names])


def _pieces(denominations: Sequence[Decimal]) -> list[_Column]:
    hint, check = "How many there are: a whole number.", _between("integer", 0, 10**9)
    return [_Column(f"{worth:,f} qty", hint, "#,##0", check) for worth in denominations]


def _staff(*roles: str) -> list[_Column]:
    return [_id(role.capitalize(), "An employee's id, and not a name.") for role in roles]


def _sheet(
    kind: Paper, denominations: Sequence[Decimal], chip_sets: Sequence[str]
) -> tuple[str, list[_Column]]:
    days = _between("date", date(FIRST_YEAR, 1, 1), date(LAST_YEAR, 12, 31))
    clock = _between("time", time(), time(23, 59, 59))
    when = [
        _Column("Gaming date", "A date. It stays the same after midnight.", "yyyy-mm-dd", days),
        _Column("Time", "A time of day, such as 21:30.", "hh:mm", clock),
    ]
    table, shift = _id("Table", "The table."), _id("Shift", "Empty, if it is the whole day's.")
    patron = _id("Patron id", "The patron's id, and not a name.")
    amount = _money("Amount", "An amount, of zero or more.")
    total = _money("Total", "An amount. Give it, the denominations, or both as a check.")
    match kind:
        case "inventory":
            title, type = "Inventory", _choice("Type", ("opener", "closer"))
            rest = [table, shift, type, *_pieces(denominations or CHIPS), total]
            rest += _staff("dealer", "supervisor")
        case "slips":
            title, slip = "Fills and credits", _id("Slip no", "Such as 1042 or F-1042.")
            rest = [table, _choice("Type", ("fill", "credit")), slip, amount, *_staff(*SLIP_ROLES)]
        case "count":
            title, box = "Count", _id("Box no", "Only if the shift has several boxes.")
            beside = [
                _money("Other", "An amount: coins and chips. Leave markers out."),
                _money("Foreign cash", "What it is worth in the ledger's currency."),
                _money("Vouchers", "Those that were paid for."),
                total,
                _money("Coupons", "Match play and free bets. They are not in the total."),
                _money("Promotional chips", "They are not in the total."),
            ]
            rest = [
                table,
                shift,
                box,
                *_pieces(denominations or [Decimal(note) for note in NOTES]),
                *beside,
            ]
            rest += _staff("counted by", "verified by")
            rest += [
                _id("Foreign currency code", "Such as CAD."),
                _money("Foreign amount", "How much of that currency."),
                _Column(
                    "Rate", "What one unit is worth.", "0.00####", _between("decimal", 0, 10**9)
                ),
            ]
        case "markers":
            title, type = (
                "Markers",
                _choice("Type", ("issue", "front_money", "payment", "transfer")),
            )
            tender = _choice("Tender", get_args(Tender), "For a payment: choose from the list.")
            rest = [table, type, _id("Marker no", "The marker's number."), patron, amount, tender]
            rest += _staff("dealer", "supervisor")
        case "cage":
            title, type = (
                "Cage",
                _choice("Type", (*get_args(CashIn), *get_args(CashOut), "returned_check")),
            )
            receipt = _id("Receipt no", "The receipt's number, if it has one.")
            tender = _choice("Tender", get_args(CageTender), "Cash, if it is left empty.")
            marker = _id("Marker no", "For a marker's payment, advance or returned check.")
            rest = [receipt, type, patron, amount, tender, marker, *_staff("cashier")]
            rest += [
                _id("Foreign currency code", "Only if the cash was foreign: such as CAD."),
                _money("Foreign amount", "How much of that currency. Amount is what it is worth."),
                _id("Country", "For the euro: the code of the country that issued it, such as FR."),
            ]
        case "goodwill":
            title = "Goodwill"
            reason = _Column("Reason", "Why it was paid.", "@", _between("length", 1, 1000))
            rest = [table, patron, amount, reason, *_staff("dealer", "supervisor")]
        case "copies":
            title, type = "Cage copies", _choice("Type", get_args(CopyKind))
            rest = [
                table,
                type,
                _id("Number", "The slip's or the marker's, such as F-1042."),
                amount,
            ]
        case "balances":
            title, type = "Opening balances", _choice("Type", get_args(BalanceKind))
            when = [_Column("As of", "The day on which the ledger takes over.", "yyyy-mm-dd", days)]
            marker = _id("Marker no", "For a debt: the number that its payments will name.")
            issued = _Column(
                "Issue date", "For a debt: the day from which it ages.", "yyyy-mm-dd", days
            )
            owed = _money("Balance", "What is still owed, or still on deposit.")
            rest = [type, patron, marker, issued, owed, *_staff("prepared by", "approved by")]
    if chip_sets and kind in BY_SET:
        hint = "Cash, if it is left empty. Each set has a row of its own."
        rest.insert(rest.index(table) + 1, _Column("Chip set", hint, "@", {}, ["Cash", *chip_sets]))
    return title, when + rest


def blank_paperwork(
    kinds: Sequence[Paper], denominations: Sequence[Decimal] = (), chip_sets: Sequence[str] = ()
) -> bytes:
    """An XLSX workbook with a sheet for each kind."""
    packed = BytesIO()
    with Workbook(packed, {"in_memory": True, **_AS_TEXT}) as book:
        heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#E8ECF1"})
        sheets = [_sheet(kind, denominations, chip_sets) for kind in kinds]
        pages = [book.add_worksheet(title) for title, _ in sheets]
        # A list that is spelled out in its cells' check may have only 255 characters.
        lists, used = book.add_worksheet("Lists"), 0
        lists.hide()
        for page, (_, columns) in zip(pages, sheets, strict=True):
            page.freeze_panes(1, 0)
            page.repeat_rows(0)
            page.set_landscape()
            page.fit_to_pages(1, 0)
            for place, (header, hint, format, check, choices) in enumerate(columns):
                if choices:
                    lists.write_column(used, 0, choices)
                    source = f"=Lists!$A${used + 1}:$A${used + len(choices)}"
                    check, used = {"validate": "list", "source": source}, used + len(choices)
                width = max(10, *map(len, (header, *choices))) + 3
                page.set_column(place, place, width, book.add_format({"num_format": format}))
                page.write_string(0, place, header, heading)
                words = {"input_message": hint, "error_title": header, "error_message": hint}
                page.data_validation(1, place, _LAST_ROW, place, check | words)
    return packed.getvalue()
