"""Writes a batch of CTRs for FinCEN, or says everything that prevents one."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from typing import NamedTuple

from cli.render.fincen import document
from ledger import Ledger
from ledger.days import Calendar
from ledger.errors import BadRecord
from ledger.events.compliance import FilerSet
from ledger.events.streams import FILER
from ledger.identities import PatronIdentity, Vault
from projections.books.as_of import ledger_as_of
from projections.compliance.cash_book import positions_of
from projections.compliance.register import Ctr, Register
from projections.reports.cash_reporting import coverage, is_wanted
from projections.reports.query import ReportQuery

_MOST_DIGITS = 15


class CtrBatch(NamedTuple):
    """A batch's XML and its CTRs. `position` is the ledger position at which it was written."""

    xml: bytes
    ctrs: list[Ctr]
    position: int
    notes: list[str]


class NotReady(BadRecord):
    """A batch that cannot be written, with every reason."""

    def __init__(self, faults: list[str]) -> None:
        super().__init__("not-ready-to-file", "; ".join(faults))
        self.faults = faults


def batch_query(options: Mapping[str, object], calendar: Calendar | None = None) -> ReportQuery:
    """Read the options of a batch, which are fewer than a report's."""
    query = ReportQuery.of(options, calendar)
    query.period()
    others = query.filters().keys() - {"day", "from", "to", "table", "patron"}
    if others or query.as_signed:
        raise BadRecord(
            "bad-option", f"a batch does not take `{min(others or ['as_signed'])}`; leave it out"
        )
    return query


def write_batch(
    ledger: Ledger, vault: Callable[[], Vault], query: ReportQuery, *, unknown: bool = False
) -> CtrBatch:
    """Write each CTR that is due or to be amended. `unknown` lets missing details be marked so."""
    if ledger.currency.code != "USD":
        raise NotReady([f"a CTR is in US dollars, and this ledger is in {ledger.currency.code}"])
    with ledger_as_of(ledger, query.as_of) as as_of:
        register = Register(as_of, query.period())
        ctrs = [
            ctr
            for ctr in register.ctrs()
            if ctr.status != "filed" and is_wanted(as_of, query, ctr.cash)
        ]
        notes = [*coverage(register.book, query.period(), register.thresholds)]
    nameless = [_nameless(ctr) for ctr in ctrs if not ctr.cash.patron]
    if not (ctrs := [ctr for ctr in ctrs if ctr.cash.patron]):
        raise NotReady(nameless or ["no CTR is due or to be amended; see `report filings`", *notes])
    today = datetime.now(ledger.calendar.zone).date()
    filers = [event for event in ledger.reader.in_streams([FILER]) if isinstance(event, FilerSet)]
    faults = [*_unfit(ctrs, today)]
    if not filers:
        faults.append("the casino's own details are missing; give them with `pitledger ctr filer`")
    logged = [
        ctr.identity.under
        for ctr in ctrs
        if ctr.identity and ctr.identity.state in ("on file", "incomplete")
    ]
    held = vault().masked(logged) if logged else {}
    faults += [vault().absent(patron).message for patron in sorted({*logged} - held.keys())]
    gaps = [gap for ctr in ctrs if (gap := _gap(ctr, held, {*logged}))]
    if (gaps or nameless) and not unknown:
        faults += gaps + nameless
        faults.append(
            "add details with `pitledger patron set PATRON` or `pitledger patron load FILE`; "
            "what cannot be had is filed as unknown with --allow-unknown"
        )
    if faults:
        raise NotReady(faults)
    known = vault().read([*held]) if held else {}
    people = [
        known.get(ctr.identity.under if ctr.identity else "", PatronIdentity()) for ctr in ctrs
    ]
    xml = document(filers[-1], [*zip(ctrs, people, strict=True)], today)
    notes += [f"Marked unknown: {gap}" for gap in gaps]
    notes += [f"Not in this batch: {fault}" for fault in nameless]
    return CtrBatch(xml, ctrs, as_of.position, notes)


def _nameless(ctr: Ctr) -> str:
    return (
        f"cash over the threshold on {ctr.cash.day} names no patron ({_events(ctr)}); `correct` "
        "it with a `patron`, which may be a new id if nobody knows who it was"
    )


def _events(ctr: Ctr) -> str:
    return f"event {', '.join(map(str, positions_of(ctr.cash.transactions)))}"


def _gap(ctr: Ctr, held: dict[str, dict[str, str]], logged: set[str]) -> str | None:
    if ctr.identity is None:
        return None
    who = f"{ctr.cash.patron} ({ctr.cash.day})"
    if ctr.identity.under not in logged:
        return f"{who} has no identity on file" + " (erased)" * (ctr.identity.state == "erased")
    missing = held.get(ctr.identity.under, {}).get("missing", "")
    return f"{who} lacks {', '.join(missing.split())}" if missing else None


def _unfit(ctrs: list[Ctr], today: date) -> Iterator[str]:
    """Faults that the schema would not catch, or that it has no room for."""
    for ctr in ctrs:
        whose = f"the cash of {ctr.cash.patron} on {ctr.cash.day}"
        if ctr.cash.day > today.isoformat():
            yield f"{whose} is dated in the future; check {_events(ctr)}"
        if len(str(sum(ctr.lines.values()))) > _MOST_DIGITS:
            yield f"{whose} is too much to file; check {_events(ctr)}"
