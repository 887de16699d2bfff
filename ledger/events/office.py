"""Events of the back office and of the ledger itself."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from ledger.baccarat.drawing import Hand, Winner
from ledger.errors import Code
from ledger.events import streams
from ledger.events.base import Event, EventWithMappings, Signed, Total

ExceptionCode = Literal[
    "win-variance",
    "cash-variance",
    "not-reported",
    "counted-twice",
    "back-dated",
    "misdeal",
    "held",
    "refused",
    "mispay",
    "opener-mismatch",
    "uncounted-set",
    "turnover-mismatch",
    "rebate-mismatch",
    "over-rebate-cap",
    "request-mismatch",
    "copy-mismatch",
    "no-cage-copy",
    "no-pit-copy",
    "future-time",
    "wrong-clock",
    "inferred-shoe",
    "commitment-mismatch",
    "slip-gap",
    "marker-gap",
    "over-credit-limit",
    "overdrawn",
    "late-marker",
    "missing-signature",
    "open-request",
    "outside-limits",
    "uncounted",
    "unclosed",
    "no-opening",
    "unknown-table",
    "unmatched-marker",
    "gap",
    "unreconciled",
    "void-round",
    "irregularity",
    "round-gap",
    "past-cut-card",
    "quarantined",
    "late-entry",
    "closed-month",
]
NAMED_BY_DAY: ExceptionCode = "not-reported"
"""What was never sent has no event. So its `position` is that of a setting, for many days."""


class LedgerCreated(Event, tag="ledger.created.1", frozen=True):
    format: int
    name: str
    timezone: str
    day_starts: str
    currency: str
    places: int
    origin: str
    key: str


class KeyRotated(Event, tag="key.rotated.1", frozen=True):
    """`endorsement` is the old key's signed note naming `key` and the tree before this event."""

    key: str
    endorsement: str


class KeyRecovered(Event, tag="key.recovered.1", frozen=True):
    """A replacement for a lost key, which could not endorse it.

    `checkpoint` is the last one that the lost key signed.
    """

    key: str
    checkpoint: str
    reason: str


KeyEvent = LedgerCreated | KeyRotated | KeyRecovered


class DayClosed(EventWithMappings, tag="day.closed.1", frozen=True):
    for_day: str
    signed: Signed


class FindingName(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What tells an exception from all others. Only one that is `NAMED_BY_DAY` has a `day`."""

    code: ExceptionCode
    position: int
    day: str | None = None

    @classmethod
    def of(cls, code: ExceptionCode, position: int, day: str | None) -> "FindingName":
        return cls(code, position, day if code == NAMED_BY_DAY else None)

    @property
    def stream(self) -> str:
        """That of its explanations."""
        return streams.explanation(self.code, self.position, self.day)

    def __str__(self) -> str:
        return ":".join(filter(None, (self.code, str(self.position), self.day)))


class ExceptionExplained(EventWithMappings, tag="exception.explained.1", frozen=True):
    """Each of the `others` gets an event of its own, in the same record."""

    code: ExceptionCode
    target: int
    reason: str
    signed: Signed
    for_day: str | None = None
    others: tuple[FindingName, ...] = ()

    @property
    def findings(self) -> tuple[FindingName, ...]:
        return FindingName(self.code, self.target, self.for_day), *self.others


class RequestsRefused(EventWithMappings, tag="requests.refused.1", frozen=True):
    """A count of one sender's posts that were refused since the last such event."""

    for_day: str
    codes: Mapping[str, int]
    """How many requests were refused with each code."""
    records: int
    """How many records those requests had, none of which was stored."""


class RecordQuarantined(Event, tag="record.quarantined.1", frozen=True):
    """The place and hash of a line that cannot be held. Its text may have personal details.

    One with a `rule` is a misdraw. It keeps the cards as reported, which are evidence and not play.
    Older ledgers also have this event for records that the rules refused.
    """

    file: str
    line: int
    code: Code
    sha256: str
    refused_id: str | None = None
    refused_source: str = ""
    rule: str = ""
    """The rule that the deal broke, in the ledger's own words."""
    player: tuple[str, ...] = ()
    banker: tuple[str, ...] = ()
    winner: Winner | None = None
    """The winner that the record stated."""
    hand: Hand | None = None
    card: str | None = None
    """With `hand`, in place of `player` and `banker`, if the record was of a single card."""
    shoe: str | None = None
    shoe_stream: str | None = None
    """The stream of the shoe that was in play. A hand history's row has none."""
    round: int | None = None
    label: str | None = None
    """In place of `round`: a hand history's own name for it."""
    unfinished: int | None = None
    """An earlier round that still lacked a card when this record came."""
    for_day: str | None = None
    """The gaming day that the line stated, as a count does."""
    sheet: str = ""
    cause: str = ""
    field: str | None = None
    value: str | None = None
    """What stood in that field, only if it is a mistyped amount, and so can name nobody."""
    amount: Total | None = None
    """That of a line at a table, if it could be read. It counts for nothing."""
    refused_type: str | None = None
    """Its type of record, if that could be read."""
