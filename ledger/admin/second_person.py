"""What one person may not do alone, where that depends on what the ledger already holds."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from ledger.admin.credentials import current_access
from ledger.aggregates.act import (
    PAPERWORK,
    SIGNED_BY_USERS,
    act_in,
    is_entered_by,
    sender_of,
    waiting_in,
)
from ledger.aggregates.settings import Closings
from ledger.api import Ledger
from ledger.errors import Refusal
from ledger.events import (
    Event,
    access,
    cage,
    cash,
    compliance,
    floor,
    office,
    play,
    programs,
    streams,
    tables,
)
from ledger.events.amendments import RecordCorrected
from ledger.events.fields import patron_of
from ledger.events.holds import RecordHeld
from ledger.values.days import add_days

# A day's records are sought from this long before it. One that came earlier raised `future-time`.
_DAYS_AHEAD = 7
_TRAYS = tables.TableOpened, tables.TableClosed
_TRAYS_AND_COUNTS = *_TRAYS, cash.BoxCounted, floor.TableNotOpened
_AT_THE_CAGE = (
    *(cash.CageCash, cage.AboutPayment, RecordHeld),
    *(programs.ProgramOpened, programs.RollingMoved),
)
_END_OF_SIGN_OFFS = streams.end_of(streams.sign_offs(""))


class SecondPerson:
    """Says why a person's record takes a second person. It only reads.

    Without dual control, only a change to a closed month does.
    """

    def __init__(self, ledger: Ledger, *, is_typed: bool = True) -> None:
        """A marker's repayment takes two people if it `is_typed`, and one if it is imported.

        An imported marker log is the pit's own paper.
        """
        self._ledger, self._reader, self._is_typed = ledger, ledger.reader, is_typed
        self._start = ledger.position
        self._waiting_repayments = cache(self._read_waiting_repayments)
        self._is_signed = cache(self._read_is_signed)
        self._is_any_signed_from = cache(self._read_is_any_signed_from)
        self._has_dual_control = cache(lambda: current_access(ledger).has_dual_control)
        self._closings = cache(lambda: Closings(self._reader.in_streams([streams.CLOSINGS])))
        self._end = self._start
        # The events outside play, by table, from before one day up to one position.
        self._by_table: dict[str, list[Event]] = {}
        self._read_from, self._read_to = "9", 0

    def refresh(self) -> None:
        """Call once another writer may have signed a day off."""
        self._is_signed.cache_clear()
        self._is_any_signed_from.cache_clear()
        self._end = self._ledger.position
        self._waiting_repayments.cache_clear()
        self._has_dual_control.cache_clear()
        self._closings.cache_clear()

    @property
    def may_be_needed(self) -> bool:
        return self._has_dual_control() or bool(self._closings().standing)

    def reason(self, events: Sequence[Event]) -> str | None:
        """`events` are those that the record would add."""
        if not self.may_be_needed:
            return None
        if self._has_dual_control() and (reason := self._needs_checking(events)):
            return reason
        for event in events:
            # The cage's copies change no figure.
            is_money = event.table or isinstance(event, _AT_THE_CAGE)
            if is_money and not isinstance(event, cage.CopyReceived):
                for day in filter(None, self._days_changed(event)):
                    if self._closings().of(day):
                        return f"it would change {day}, whose month is closed"
                    if self._has_dual_control() and self._is_signed(day):
                        return f"it would change {day}, which has been signed off"
        return None

    def _needs_checking(self, events: Sequence[Event]) -> str | None:
        for event in events:
            if isinstance(event, compliance.CtrFiled) and not event.acknowledged:
                return "it is a filing with no acknowledgement"
            if isinstance(event, cash.MarkerTransferred):
                self._require_balance_known(event)
            if (isinstance(event, cash.MarkerRepaid) and self._is_typed) or (
                isinstance(event, cash.CageCash) and event.kind == "marker_payment"
            ):
                return "it is a marker payment"
            if isinstance(event, cage.AboutPayment):
                return "it changes what a payment has paid"
            if cage.is_issue(event) and self._takes_anothers_cash(event):
                return "the cage has a payment of that marker, under another patron or none"
            if isinstance(event, programs.ProgramOpened) and self._had_terms(event):
                return "it gives a programme new terms"
            if self._restates_play(event):
                return "it restates play that the ledger already holds"
        return None

    def _had_terms(self, terms: programs.ProgramOpened) -> bool:
        return bool(self._reader.in_streams([terms.stream]))

    def _takes_anothers_cash(self, issue: Event) -> bool:
        """A marker's payments are its patron's cash, so its issue can take a CTR from the payer."""
        payers = {
            event.patron
            for event in self._reader.in_streams([issue.stream])
            if isinstance(event, cash.CageCash)
            or (isinstance(event, RecordCorrected) and event.patron)
        }
        return bool(payers - {patron_of(issue)})

    def _restates_play(self, event: Event) -> bool:
        """A file may cancel, void or pay its own bets, and report its own gaps."""
        if isinstance(event, tables.GapReported):
            opening = self._reader.in_streams([event.stream])
            return bool(opening) and opening[0].sender != event.sender
        if isinstance(event, play.BetSettled):
            return event.result == "void" and event.bet <= self._start
        restating = play.BetCancelled, play.PayoutStated, play.SettlementReversed
        return isinstance(event, restating) and event.bet <= self._start

    def _require_balance_known(self, transfer: cash.MarkerTransferred) -> None:
        """Refuse a transfer while a repayment waits: the cage is told the balance only once."""
        if proposal := self._waiting_repayments().get(transfer.marker):
            raise Refusal(
                "approval-required",
                "a repayment of marker {marker} waits as proposal {proposal}, "
                "so its balance is not known",
                "have that decided first",
                field="marker",
                marker=transfer.marker,
                proposal=proposal,
            )

    def _read_waiting_repayments(self) -> dict[str, int]:
        proposed = waiting_in(self._reader.under(streams.PROPOSALS))
        acts = ((act_in(proposal.content), proposal.position) for proposal in proposed)
        return {act.marker: at for act, at in acts if isinstance(act, cash.MarkerRepaid)}

    def _days_changed(self, event: Event) -> Iterator[str | None]:
        if isinstance(event, office.DayClosed | office.ExceptionExplained):
            return
        if isinstance(event, floor.TableSet):
            yield event.from_day
            return
        yield event.day
        if isinstance(event, cash.RequestAnswered):
            yield event.filed_day
        if isinstance(event, _TRAYS):
            yield from self._days_moved_by(event)
        if not isinstance(event, _TRAYS_AND_COUNTS):
            yield event.own_day
        if cage.is_issue(event) or isinstance(event, cash.MarkerTransferred):
            # It decides what the marker's other records count as.
            for other in self._reader.in_streams([event.stream]):
                if cage.is_issue(event) or (other.at or "") >= (event.at or ""):
                    yield from (other.day, other.own_day)

    def _days_moved_by(self, tray: Event) -> Iterator[str | None]:
        """An opener or a closer decides the day of its table's money, up to the next opener."""
        start, day = tray.at or "", tray.own_day or ""
        if not (self._closings().of(day) or self._is_any_signed_from(day)):
            return
        at_table = self._outside_play(day).get(tray.table, [])
        retimed = {
            fix.target for fix in at_table if isinstance(fix, RecordCorrected) and fix.to_time
        }
        openers = [
            e for e in at_table if type(e) is tables.TableOpened and e.position not in retimed
        ]
        end = min((e.at for e in openers if e.at and e.at > start), default="9")
        for event in at_table:
            if isinstance(event, RecordCorrected):
                is_moved = bool(event.to_table) or start <= (event.to_time or "") < end
            else:
                is_placed = isinstance(event, cash.Sum | cash.MarkerTransferred)
                is_placed &= not isinstance(event, _TRAYS_AND_COUNTS)
                is_moved = is_placed and start <= (event.at or "") < end
            if is_moved:
                yield from (event.day, event.own_day)
                if isinstance(event, RecordCorrected):
                    yield event.time_day

    def _read_is_signed(self, day: str) -> bool:
        return bool(self._reader.in_streams([streams.sign_offs(day)]))

    def _read_is_any_signed_from(self, first: str) -> bool:
        return bool(self._reader.last_stream(streams.sign_offs(first), _END_OF_SIGN_OFFS))

    def _outside_play(self, day: str) -> dict[str, list[Event]]:
        if day < self._read_from:
            self._by_table, self._read_from = {}, day
            self._read_to = min(_position_before(self._ledger, day), self._end)
        pages, gone = (
            self._reader.pages(self._read_to, self._end, play=False),
            self._reader.taken_back(),
        )
        for event in (e for e in chain.from_iterable(pages) if e.position not in gone):
            moved_to = event.to_table if isinstance(event, RecordCorrected) else None
            for table in {event.table, moved_to or event.table}:
                self._by_table.setdefault(table, []).append(event)
        self._read_to = self._end
        return self._by_table


def entries_of(ledger: Ledger, user: str, day: str) -> Iterable[Event]:
    """What a user sent, from before a day on. Only one who has been a clerk can have entries."""
    for event in ledger.reader.in_streams([streams.ACCESS]):
        if not isinstance(event, access.UserAdded | access.RolesSet):
            continue
        if event.user == user and "clerk" in event.roles:
            after = max(event.position, _position_before(ledger, day))
            return ledger.reader.sent_by(sender_of(user), after, ledger.position)
    return ()


def require_independent(user: str, day: str, events: Iterable[Event]) -> None:
    """Refuse the sign-off of a day by a user who entered one of these events for it."""
    for event in events:
        is_entry = isinstance(event, PAPERWORK) or (
            event.table
            and event.starts_record
            and type(event) not in SIGNED_BY_USERS
            and not event.proof
        )
        own_day = event.day if isinstance(event, _TRAYS_AND_COUNTS) else event.own_day
        if is_entry and day in (event.day, own_day) and is_entered_by(event, user):
            raise Refusal(
                "own-act",
                "{user} entered record {record} of {day}, "
                "so another auditor must sign that day off",
                user=user,
                record=event.record,
                day=day,
            )


def _position_before(ledger: Ledger, day: str) -> int:
    return ledger.reader.recorded_by(add_days(day, -_DAYS_AHEAD), ledger.position)
