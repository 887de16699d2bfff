"""Reads a mapping of accounts from a file, and puts the journal under a mapping's names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from io import BytesIO
from itertools import groupby
from operator import itemgetter
from typing import cast

from msgspec.structs import replace

from cli.readers import Unreadable
from cli.readers.phrases import verbatim
from cli.readers.records.accounts import AccountRow, read_accounts
from cli.render.data import write_lines
from ledger.events.accounting import MappedAccount
from projections import Report
from projections.books.as_of import AsOf
from projections.journal.accounts import CHART, ROLLING_TRAY, TRAY, chart_for, in_chart
from projections.journal.mapping import AccountMapping, fault_of_mapping, kept_chart
from projections.reports.sheet import Trays


def blank_mapping(*, has_chip_sets: bool) -> bytes:
    out = BytesIO()
    rows = ((account, "", "", CHART[account]) for account in chart_for(has_chip_sets))
    write_lines(("Account", "Maps to", "Tax rate", "Holds"), rows, out)
    return out.getvalue()


def read_mapping(file: str, tables: list[str], name: str | None = None) -> AccountMapping:
    """Messages give `name`, if it is not None, in place of the path. Raises `Refusal`."""
    source, rows = file if name is None else name, list[AccountRow]()
    try:
        for row in read_accounts(file):
            if isinstance(row, AccountRow) and (row.account or row.maps_to):
                rows.append(row)
        if not any(row.maps_to for row in rows):
            remedy = "fill in the column {header}"
            raise Unreadable(0, "it maps no account", remedy, header=verbatim("Maps to"))
    except Unreadable as fault:
        raise fault_of_mapping(source, fault.line, fault.fault, fault.remedy) from None
    accounts = [MappedAccount(row.account, row.maps_to, row.tax_rate) for row in rows]
    return AccountMapping(accounts, tables, source, [row.line for row in rows])


def kept_mapping(as_of: AsOf) -> AccountMapping | None:
    """The chart of accounts that the ledger keeps, if it has one."""
    rows = kept_chart(as_of.reader)
    return AccountMapping(rows, as_of.tables(), "the chart of accounts") if rows else None


def left_out(mapping: AccountMapping | None, journal: Report) -> str | None:
    """A sentence that names the journal's accounts which have no row."""
    if mapping is None:
        return None if journal.is_empty else "The accounts have the journal's own names."
    unmapped = sorted(account for account in _used(journal) if not mapping.row_of(account))
    return f"The mapping leaves out {', '.join(unmapped)}." if unmapped else None


def mapped(mapping: AccountMapping | None, journal: Report, form: str) -> Report:
    """The journal under the property's accounts, which must be valid in this format."""
    if mapping is None:
        return journal
    names = {account: mapping.name_of(account) for account in _used(journal)}
    mapping.require_valid(names, form)
    rows = []
    for row in journal.rows:
        tax = {"tax_rate": mapping.tax_rate_of(row["account"])} if form == "xero" else {}
        rows.append(row | {"account": names[row["account"]]} | tax)
    notes = list(filter(None, [left_out(mapping, journal)]))
    shared = _shared_trays(names) if form in ("beancount", "hledger") else set()
    notes += [f"{name} holds more than trays, and is not asserted." for name in sorted(shared)]
    forward, closers, open_from = cast(Trays, journal.trays)
    counted = [closer for closer in _closers(forward, closers, names) if closer[1] not in shared]
    trays = Trays(_summed(forward, names), counted, open_from)
    return replace(journal, rows=rows, trays=trays, notes=[*notes, *journal.notes])


def _used(journal: Report) -> set[str]:
    forward, closers, _ = cast(Trays, journal.trays)
    return {*(row["account"] for row in journal.rows), *forward, *(tray for _, tray, _ in closers)}


def _shared_trays(names: dict[str, str]) -> set[str]:
    """The trays' accounts that other money goes into, or that have accounts under them."""
    of_trays = {account for account in names if in_chart(account)[0] in (TRAY, ROLLING_TRAY)}
    trays = {names[account] for account in of_trays}
    others = {names[account] for account in names.keys() - of_trays}
    parents = {
        tray for tray in trays if any(name.startswith(f"{tray}:") for name in names.values())
    }
    return trays & others | parents


def _summed(trays: Mapping[str, Decimal], names: dict[str, str]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for tray, amount in trays.items():
        sums[names[tray]] += amount
    return dict(sums)


def _closers(
    forward: Mapping[str, Decimal],
    closers: Iterable[tuple[str, str, Decimal]],
    names: dict[str, str],
) -> Iterator[tuple[str, str, Decimal]]:
    """An account that several trays share holds the last closer of each."""
    balances = dict(forward)
    for day, closed in groupby(closers, itemgetter(0)):
        counted = {tray: amount for _, tray, amount in closed}
        balances |= counted
        sums = _summed(balances, names)
        yield from (
            (day, account, sums[account]) for account in sorted({*map(names.__getitem__, counted)})
        )
