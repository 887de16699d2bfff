"""Checks history against the rules: each record is decided again and must give the same events.

A refusal's words are never compared. A hold must be refused again with its sealed `code`, and its
`rule` is taken as it was sealed, so a message can be reworded without condemning history.
"""

from collections.abc import Iterator
from itertools import zip_longest

from msgspec.structs import replace

from ledger.decisions.handlers import decide
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Damaged, Refusal
from ledger.events import Event
from ledger.events.access import ActApproved, ActSigned
from ledger.events.base import record_key, successor_key
from ledger.evidence.problems import VerifyProblem
from ledger.records.commands import command_of
from ledger.store.application import LedgerApplication
from ledger.store.log import Log
from ledger.values.money import Currency

# What the rules or a projection raise on an event that decodes, but that no rule could have made.
IMPOSSIBLE_EVENT_ERRORS = (
    Damaged,
    LookupError,
    ValueError,
    ArithmeticError,
    TypeError,
    AttributeError,
)
_LAST_SIGNATURES = frozenset((ActSigned, ActApproved))


class RuleCheck:
    """Decides records again from any position, with aggregates loaded as they were there."""

    def __init__(self, log: Log, currency: Currency, after: int) -> None:
        # The ids of the records that it decides are compared with the index as it is stored.
        self._stored = Log(log.db, log.horizon)
        # The rules see the log only as far as it has been checked.
        self._checked = log.until(after)
        self.work = UnitOfWork(LedgerApplication(log=self._checked), currency)
        self.work.position = after
        self.records = 0
        # After a check: the events of whole records. `work` has the aggregates as those left them.
        self.checked: list[Event] = []
        self._ids: dict[bytes, int] = {}
        # Those whose id an earlier record of the same page had, until it was taken back.
        self._again: list[tuple[bytes, int]] = []
        self._waiting: list[Event] = []
        # The position of an act's last signature, if that was the last record.
        self._signed_at = 0

    def check(self, events: list[Event]) -> Iterator[VerifyProblem]:
        """Check the next events. Those of an incomplete record are kept for the next call."""
        events, work, start = self._waiting + events, self.work, 0
        pending, count, ids = work.events, len(events), self._ids
        while start < count:
            first = events[start]
            end = start + (first.events if first.events > 0 else 1)
            if end > count:
                break
            record, start, mark = events[start:end], end, len(pending)
            key = record_key(first.source, first.record)
            if ids.setdefault(key, first.position) != first.position:
                if ids[key] in work.taken_back:
                    self._again.append((key, first.position))
                else:
                    yield VerifyProblem("rule", first.position, "this record's id is used twice")
            if self._signed_at and not first.proof:
                yield self._not_carried_out()
            self._signed_at = first.position if type(first) in _LAST_SIGNATURES else 0
            self.records, work.recorded_at = self.records + 1, first.recorded_at
            try:
                work.known[key] = decide(work, command_of(record))
                if pending[mark:] == record:
                    continue
                yield _difference(record, pending[mark:])
            except Refusal as refusal:
                yield VerifyProblem(
                    "rule", first.position, f"the rules refuse this record: {refusal}"
                )
            except IMPOSSIBLE_EVENT_ERRORS:
                yield VerifyProblem("rule", first.position, "no rule could have made this event")
            work.forget()
            work.position = self._checked.horizon = record[-1].position
        self.checked, self._waiting = events[:start], events[start:]

    def end_page(self) -> Iterator[VerifyProblem]:
        """Look up the ids of the records that were checked since the last call, and free memory."""
        work, ids, self._ids = self.work, self._ids, {}
        work.saved(work.collect_events())
        self._checked.horizon = work.position
        again, self._again = self._again, []
        if again or self._stored.positions(list(ids)) != ids:
            for wrong in sorted(self._not_indexed([*ids.items(), *again]))[:1]:
                yield VerifyProblem(
                    "index", wrong, "the index of record ids does not lead to this record"
                )

    def _not_indexed(self, waiting: list[tuple[bytes, int]]) -> Iterator[int]:
        """A key may lead to its record through earlier ones that were taken back before it came."""
        taken_back = self.work.taken_back
        while waiting:
            indexed, wanted, waiting = self._stored.positions([k for k, _ in waiting]), waiting, []
            for key, position in wanted:
                if (holder := indexed.get(key, 0)) == position:
                    continue
                if (cause := taken_back.cause_of(holder)) and cause.position < position:
                    waiting.append((successor_key(holder), position))
                else:
                    yield position

    def _not_carried_out(self) -> VerifyProblem:
        return VerifyProblem(
            "rule", self._signed_at, "the act that was signed here does not follow"
        )

    def finish(self) -> Iterator[VerifyProblem]:
        if self._signed_at:
            yield self._not_carried_out()
        if self._waiting:
            yield VerifyProblem(
                "rule", self._waiting[0].position, "this record lacks its last events"
            )


def _difference(stored: list[Event], due: list[Event]) -> VerifyProblem:
    # A wrong count on the first event is only a symptom of what differs further on.
    count, due = due[0].events, [replace(due[0], events=stored[0].events), *due[1:]]
    pairs = zip_longest(stored, due)
    was, should = next(((a, b) for a, b in pairs if a != b), (stored[0], due[0]))
    if was is None:
        return VerifyProblem(
            "rule", stored[-1].position, f"the rules also call for {should.type} here"
        )
    if should is None or type(was) is not type(should):
        wanted = should.type if should else "nothing"
        return VerifyProblem(
            "rule", was.position, f"this is {was.type}, where the rules give {wanted}"
        )
    faults = [
        f"{name} {getattr(was, name)}, where the rules give {getattr(should, name)}"
        for name in was.__struct_fields__
        if getattr(was, name) != getattr(should, name)
    ] or [f"{was.events} events, where the rules give {count}"]
    return VerifyProblem("rule", was.position, f"this {was.type} has {'; and '.join(faults[:3])}")
