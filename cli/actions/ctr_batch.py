"""Writes a batch of CTRs for FinCEN, or says everything that prevents one."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cli.readers.fincen import NamedFile, read_batch
from cli.render.fincen import document
from ledger import Ledger
from ledger.aggregates.office import not_void
from ledger.decisions.guards import DAYS_AHEAD
from ledger.errors import BadRecord
from ledger.events.compliance import BatchedCtr, BatchWritten, FilerSet
from ledger.events.streams import BATCHES, FILER
from ledger.identities import PatronIdentity, Vault
from ledger.identities.fincen_errors import TEST_TCC, FilingError, filer_errors, patron_errors
from ledger.identities.places import countries
from ledger.messages import ByInterface, Joined, Message, Text, worded
from ledger.values.days import Calendar, add_days, now, read_day
from projections.books.as_of import ledger_as_of
from projections.compliance.cash_book import SIDES, positions_of, side_of
from projections.compliance.day_reader import day_reader
from projections.compliance.day_view import ComplianceDays
from projections.compliance.filings import Batches, Filings
from projections.compliance.register import Ctr
from projections.compliance.thresholds import Thresholds
from projections.descriptions.sentences import some
from projections.reports.compliance.cash_notes import doubts
from projections.reports.compliance.cash_reporting import wanted_ctrs
from projections.reports.query import PatronOptions

_MOST_DIGITS, _MOST_BYTES, _LEAST_DOLLARS = 15, 60_000_000, 10_001
_ADD_DETAILS = Message(
    ByInterface(
        "add details with <command patron set PATRON> or <command patron load FILE>; {unknown}",
        page="add details with <command patron set>; {unknown}",
    ),
    unknown=Message("what cannot be had is filed as unknown with <option allow_unknown>"),
)


class BatchChoices(NamedTuple):
    allow_unknown: bool = False
    """Missing details are marked unknown, and cash with no patron is left out."""
    allow_warnings: bool = False
    """Values are filed even if FinCEN would answer them with a warning."""
    skip_sent: bool = False
    send_on: str | None = None


class CtrBatch(NamedTuple):
    """A batch's XML and its CTRs. `position` is the ledger position at which it was written."""

    xml: bytes
    ctrs: list[Ctr]
    position: int
    notes: list[Text]
    is_test: bool
    warning: Message | None
    """That some of its CTRs would be filed twice."""


class NotReady(BadRecord):
    """A batch that cannot be written, with every reason."""

    def __init__(self, *reasons: Text) -> None:
        super().__init__("not-ready-to-file", "{reasons}", reasons=Joined("; ", [*reasons]))
        self.reasons = reasons

    @property
    def faults(self) -> list[str]:
        """The `reasons`, in the words of the command line."""
        return [worded(reason) for reason in self.reasons]


def batch_query(options: Mapping[str, object], calendar: Calendar | None = None) -> PatronOptions:
    """Read the options of a batch, which are fewer than a report's."""
    query = PatronOptions.of(options, calendar)
    query.period()
    others = query.filters().keys() - {"day", "from", "to", "table", "patron"}
    if others or query.as_signed:
        name = min(others or ["as_signed"])
        raise BadRecord(
            "bad-option",
            "a batch does not take <field {name}>",
            "leave it out",
            field=name,
            name=name,
        )
    return query


def write_batch(vault: Vault, query: PatronOptions, choices: BatchChoices) -> CtrBatch:
    """Write each CTR that is not filed, and record the batch as sent."""
    ledger = vault.ledger
    if ledger.currency.code != "USD":
        raise NotReady(
            Message(
                "a CTR is in US dollars, and this ledger is in {currency}",
                currency=ledger.currency.code,
            )
        )
    sent = _day_of_sending(ledger.calendar, choices.send_on)
    ctrs, position, notes = _due(vault, query, choices)
    filers = [event for event in ledger.reader.in_streams([FILER]) if isinstance(event, FilerSet)]
    under = [ctr.identity.under if ctr.identity else "" for ctr in ctrs]
    logged = {c.identity.under for c in ctrs if c.identity and c.identity.edition is not None}
    identities = vault.unlogged([*logged]) if logged else {}
    faults = [vault.absent(patron).text for patron in sorted(logged - identities.keys())]
    if not filers:
        faults.append(
            Message("the casino's own details are missing; give them with <command ctr filer>")
        )
    gaps = {
        gap: id
        for ctr, id in zip(ctrs, under, strict=True)
        if (gap := _gap(ctr, identities.get(id)))
    }
    named = [
        (ctr, identities.get(id, PatronIdentity()))
        for ctr, id in zip(ctrs, under, strict=True)
        if id
    ]
    if gaps and not (choices.allow_unknown and named):
        faults += gaps
        faults.append(_ADD_DETAILS)
    errors: dict[Message, str] = {}
    for error in filer_errors(filers[-1]) if filers else ():
        errors[Message("the casino's details: {error}", error=error.text)] = error.level
    for ctr, identity in named:
        for error in (*patron_errors(identity, ctr.cash.day), *_errors_of_cash(ctr, sent)):
            errors[Message("{who}: {error}", who=_who(ctr), error=error.text)] = error.level
    stopping = ("fatal",) if choices.allow_warnings else ("fatal", "warning")
    faults += [text for text, level in errors.items() if level in stopping]
    if "warning" in errors.values() and not choices.allow_warnings:
        faults.append(
            Message(
                "mend each value; one that is right as it stands is filed with "
                "<option allow_warnings>"
            )
        )
    if faults:
        raise NotReady(*faults)
    xml, is_test = document(filers[-1], named, sent), filers[-1].tcc == TEST_TCC
    if len(xml) > _MOST_BYTES:
        raise NotReady(Message("FinCEN takes a batch of up to 60 MB; write one for fewer days"))
    ctrs = [ctr for ctr, _ in named]
    warning, written = _repeated(ledger, ctrs, position), None
    dated = Message(
        "Its filing date is {day}, so send it on that day. For another, give <option send_on>.",
        day=sent,
    )
    if is_test:
        dated = Message("This is a test batch, so it is not recorded as sent.")
    else:
        written = _written(vault, xml, ctrs, position, sent)
    if written and query.as_of and not choices.send_on and (lost := _original(ledger, written)):
        xml, written = document(filers[-1], named, lost.sent), None
        dated = Message(
            "This is a copy of the batch of {day}. To send it anew, give <option send_on>.",
            day=lost.sent,
        )
    with ledger.writer.appending() as work:
        if written:
            ledger.issue(work, [written], vault.sender)
        if identities:
            vault.read([*identities])
    for gap, id in gaps.items():
        notes.append(
            Message("Marked unknown: {gap}" if id else "Not in this batch: {gap}", gap=gap)
        )
    notes += [*(Message("Check {error}.", error=text) for text in errors), dated]
    return CtrBatch(xml, ctrs, position, notes, is_test, warning)


def _day_of_sending(calendar: Calendar, given: str | None) -> str:
    today = calendar.local(now())[:10]
    day = today if given in (None, "today") else read_day(given or "", "send_on")
    if day < today:
        raise BadRecord(
            "bad-option",
            "<field send_on> {day} is past",
            "give the day of sending",
            field="send_on",
            day=day,
        )
    if day > add_days(today, DAYS_AHEAD):
        raise BadRecord(
            "bad-option",
            "<field send_on> {day} is over {most} days ahead",
            "check it",
            field="send_on",
            day=day,
            most=DAYS_AHEAD,
        )
    return day


def _due(
    vault: Vault, query: PatronOptions, choices: BatchChoices
) -> tuple[list[Ctr], int, list[Text]]:
    """The CTRs to write, the position at which they are due, and notes on them."""
    with ledger_as_of(vault.ledger, query.as_of, [ComplianceDays]) as as_of:
        reader = day_reader(as_of, query.period())
        ctrs = wanted_ctrs(as_of, query, reader.waiting)
        notes: list[Text] = [*doubts(reader)]
        is_us = Thresholds(as_of).is_under_fincen
    if abroad := sorted({c.cash.day for c in ctrs if c.cash.part or not is_us(c.cash.day)}):
        raise NotReady(
            Message(
                "FinCEN's rules are not those in force on {days}; leave those days out, and file "
                "them with their own regulator",
                days=some(abroad),
            )
        )
    if choices.skip_sent and (again := _already_sent(ctrs)):
        notes.append(Message("Left out, since they were already sent: {ctrs}.", ctrs=again))
    if not (ctrs := [ctr for ctr in ctrs if not (ctr.batch and choices.skip_sent)]):
        raise NotReady(Message("no CTR is due or to be amended; see <report filings>"), *notes)
    return ctrs, as_of.position, notes


def _repeated(ledger: Ledger, ctrs: list[Ctr], position: int) -> Message | None:
    """For a batch of an earlier position, this looks at what has been sent since."""
    since = []
    if position < ledger.position:
        with ledger_as_of(ledger) as present:
            batches = Batches(present)
            filings = {
                day: Filings(present, day, batches) for day in sorted({c.cash.day for c in ctrs})
            }
        since = [_who(ctr) for ctr in ctrs if _has_gone_since(ctr, filings[ctr.cash.day], position)]
    if since:
        return Message(
            "These were sent or filed after position {position}, so do not send it: {ctrs}.",
            position=position,
            ctrs=some(since),
        )
    if again := _already_sent(ctrs):
        return Message(
            "CTRs in this batch were already sent, and await an answer: {ctrs}. Unless that batch "
            "was rejected or never left, this one files them twice; write it again with "
            "<option skip_sent>.",
            ctrs=again,
        )
    return None


def _has_gone_since(ctr: Ctr, filings: Filings, position: int) -> bool:
    if any(f.patron == ctr.cash.patron and f.position > position for f in filings.all):
        return True
    batch = filings.unanswered(ctr.cash.patron or "", ctr.filing)
    return (batch.position if batch else None) != (ctr.batch.position if ctr.batch else None)


def _already_sent(ctrs: list[Ctr]) -> str:
    return some([f"{c.cash.patron} ({c.cash.day}, sent {c.batch.sent})" for c in ctrs if c.batch])


def _written(vault: Vault, xml: bytes, ctrs: list[Ctr], position: int, sent: str) -> BatchWritten:
    vault.require_key()
    mark = vault.cipher.mark(read_batch(NamedFile("the batch", xml)).content)
    batched = (
        BatchedCtr(ctr.cash.day, ctr.cash.patron or "", ctr.filing.bsa_id if ctr.filing else None)
        for ctr in ctrs
    )
    return BatchWritten(mark, position, sent, tuple(batched))


def _original(ledger: Ledger, again: BatchWritten) -> BatchWritten | None:
    """The last batch that was written at the same position, and differs only in its date."""
    written = reversed(not_void(BatchWritten, ledger.reader.under(BATCHES)))
    return next((b for b in written if (b.mark, b.basis) == (again.mark, again.basis)), None)


def _who(ctr: Ctr) -> str:
    return f"{ctr.cash.patron} ({ctr.cash.day})"


def _nameless(ctr: Ctr) -> Message:
    return Message(
        "cash over the threshold on {day} names no patron ({events}); <act correct> it with a "
        "<field patron>, which may be a new id if nobody knows who it was",
        day=ctr.cash.day,
        events=_events(ctr),
    )


def _events(ctr: Ctr) -> str:
    return f"event {', '.join(map(str, positions_of(ctr.cash.transactions)))}"


def _gap(ctr: Ctr, identity: PatronIdentity | None) -> Message | None:
    """What a CTR lacks of its patron's identity, if anything."""
    if ctr.identity is None:
        return _nameless(ctr)
    if ctr.identity.edition is None:
        erased = " (erased)" if ctr.identity.state == "erased" else ""
        return Message("{who} has no identity on file{erased}", who=_who(ctr), erased=erased)
    if not (identity and (missing := identity.missing())):
        return None
    details = [Message("<choice {name}>", name=name) for name in missing]
    return Message("{who} lacks {details}", who=_who(ctr), details=details)


def _errors_of_cash(ctr: Ctr, sent: str) -> Iterator[FilingError]:
    if ctr.cash.day > sent:
        yield FilingError(
            "D3",
            Message("the cash is dated in the future; check {events}", events=_events(ctr)),
            "fatal",
        )
    for foreign in ctr.foreign:
        if foreign.country not in countries():
            text = Message(
                "its {currency} names no known <field country> that issued it; void that record, "
                "and enter it again with one ({events})",
                currency=foreign.currency,
                events=_events(ctr),
            )
            yield FilingError("D24" if foreign.side == "in" else "D38", text, "warning")
        if len(str(foreign.amount)) > _MOST_DIGITS:
            text = Message("the foreign cash is too much to file; check {at}", at=_events(ctr))
            yield FilingError("A22", text, "fatal")
    for side, code in zip(SIDES, ("D13", "D27"), strict=True):
        dollars = sum(amount for kind, amount in ctr.lines.items() if side_of(kind) == side)
        if len(str(dollars)) > _MOST_DIGITS:
            yield FilingError(
                "A22",
                Message("the cash is too much to file; check {events}", events=_events(ctr)),
                "fatal",
            )
        elif 0 < dollars < _LEAST_DOLLARS and not ctr.filing:
            yield FilingError(
                code,
                Message("cash {side} is not over $10,000; check the thresholds", side=side),
                "advice",
            )
