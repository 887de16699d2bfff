"""One table's gaming day: its postings and its play."""

from collections.abc import Collection, Iterable
from operator import attrgetter

from ledger.events import streams
from ledger.events.cage import BalanceBroughtForward
from ledger.events.money_kinds import MONEY_KINDS
from ledger.events.money_rows import Figure
from ledger.values.days import days_from
from projections.books.period import Period
from projections.books.placement import BookedOpening
from projections.books.postings import (
    CLOSER,
    COPY,
    COUNT,
    FREE_IN_DROP,
    GAP,
    OPENER,
    STAFF,
    Key,
    Posting,
)
from projections.books.snapshot import Snapshot
from projections.descriptions.finding import Finding, people
from projections.play.summary import ShoePlay, Summary
from projections.views.tables import one_of

Place = tuple[str, str]
"""A day and a table. Either may be "", for what has no date or is at no table."""
_AT_A_TABLE = frozenset({GAP, *(n for n, kind in MONEY_KINDS.items() if kind.place == "table")})
_FIGURES: dict[str, Figure] = {FREE_IN_DROP: "free_items"}
_FIGURES |= {name: kind.figure for name, kind in MONEY_KINDS.items() if kind.figure}
# A day that has only copies or opening balances has had no business.
_BUSINESS = {n for n, kind in MONEY_KINDS.items() if kind.event is not BalanceBroughtForward}
_BUSINESS -= {COPY}
_ISSUES = ["marker issued"]
_ISSUES += [n for n, kind in MONEY_KINDS.items() if kind.when.get("kind") == "credit_advance"]
_IN_DROP_BOX = frozenset(name for name, kind in MONEY_KINDS.items() if kind.in_drop_box)
_MAY_HAVE_SETS = frozenset({OPENER, CLOSER, "fill", "credit"})
_SERIAL = attrgetter("opener.serial")


class TableDay:
    """It keeps its sums as postings are added, so its takings can be asked for after each."""

    def __init__(self, day: str, table: str, postings: Iterable[Posting] = ()) -> None:
        self.day, self.table = day, table
        self.history: list[Posting] = []
        """Every posting, reversals too, in order."""
        self.plays: list[ShoePlay] = []
        self.shoes: dict[str, Summary] = {}
        """Those with play or a finding on this day, by stream."""
        self.is_signed = False
        self.totals: dict[Figure, int] = {}
        self.cash_in_box: dict[int, int] = {}
        """The currency that went into the drop box, by opening."""
        self.repaid_in_chips = 0
        self._has_papers_with_sets = False
        self._by_kind: dict[str, dict[Key, Posting]] = {}
        self._at_table = 0
        self._openings: list[BookedOpening] | None = None
        self.add(postings)

    def add(self, postings: Iterable[Posting]) -> None:
        for posting in postings:
            kind, amount = posting.kind, posting.amount
            self.history.append(posting)
            if posting.sign > 0:
                self._by_kind.setdefault(kind, {})[posting.subject, posting.part] = posting
            else:
                del self._by_kind[kind][posting.subject, posting.part]
            if kind in _AT_A_TABLE and not posting.is_void:
                self._at_table += posting.sign
            figure = _FIGURES.get(kind)
            if kind in _MAY_HAVE_SETS and ((detail := posting.detail).sets or detail.set_kind):
                self._has_papers_with_sets = True
                figure = None if detail.set_kind == "promotional" else figure
            if figure:
                self.totals[figure] = self.totals.get(figure, 0) + amount
            if kind in _IN_DROP_BOX:
                self.cash_in_box[posting.opening] = (
                    self.cash_in_box.get(posting.opening, 0) + amount
                )
            elif figure == "markers_repaid":
                self.repaid_in_chips += amount
            elif kind in (OPENER, CLOSER):
                self._openings = None

    @property
    def place(self) -> Place:
        return self.day, self.table

    @property
    def postings(self) -> list[Posting]:
        """The postings that are not reversed, void ones too, in the order of their subjects."""
        return self.of_kinds(self._by_kind)

    def of_kinds(self, kinds: Iterable[str]) -> list[Posting]:
        postings: dict[Key, Posting] = {}
        for kind in self._by_kind.keys() & kinds:
            postings |= self._by_kind[kind]
        return [postings[key] for key in sorted(postings)]

    def of_kind(self, kind: str) -> list[Posting]:
        postings = self._by_kind.get(kind)
        return [postings[key] for key in sorted(postings)] if postings else []

    @property
    def is_of_table(self) -> bool:
        """Whether a table opened, or has money or live play. Only then has it any takings."""
        return bool(self._at_table or self.plays_at_table)

    @property
    def has_records(self) -> bool:
        return bool(self._at_table or self.plays or self.of_kinds(_BUSINESS))

    @property
    def plays_at_table(self) -> list[ShoePlay]:
        """Its play, other than that of hand histories."""
        return [part for part in self.plays if part.opening] if self.plays else []

    @property
    def openings(self) -> list[BookedOpening]:
        """In order of time."""
        if self._openings is None:
            closers = {closer.opening: closer for closer in self.of_kind(CLOSER)}
            openings = (
                BookedOpening(opener, closers.get(opener.subject))
                for opener in self.of_kind(OPENER)
            )
            self._openings = sorted(openings, key=_SERIAL)
        return self._openings

    @property
    def is_open(self) -> bool:
        return any(opening.closer is None for opening in self.openings)

    @property
    def is_baccarat(self) -> bool:
        return any(opening.opener.detail.has_rules for opening in self.openings)

    @property
    def counts(self) -> list[Posting]:
        return [count for count in self.of_kind(COUNT) if not count.is_void]

    @property
    def credit_issued(self) -> list[Posting]:
        """Its markers of credit, from the table or from the cage, void ones too."""
        return [issue for issue in self.of_kinds(_ISSUES) if issue.movement]

    @property
    def has_bets(self) -> bool:
        return any(part.has_bets for part in self.plays_at_table)

    @property
    def has_sets(self) -> bool:
        """Whether any of its papers or bets may name a chip set."""
        return self._has_papers_with_sets or any(part.sets for part in self.plays)

    @property
    def has_unknown_play(self) -> bool:
        """Whether rounds went unrecorded, or a bet's result is not known."""
        return bool(self.of_kind(GAP)) or any(part.is_win_unknown for part in self.plays_at_table)

    @property
    def findings_in_play(self) -> list[Finding]:
        findings = (finding for summary in self.shoes.values() for finding in summary.findings)
        return [finding for finding in findings if (finding.day or "") == self.day]

    def staffing(self, opening: BookedOpening) -> list[Posting]:
        """An opening's opener, and each change of staff within it."""
        changes = (
            posting for posting in self.of_kind(STAFF) if posting.opening == opening.opener.subject
        )
        return [opening.opener, *(change for change in changes if opening.spans(change.at))]

    def staff_at(self, opener: int, at: str) -> tuple[str | None, str | None]:
        """The dealer and the supervisor of an opening at a time."""
        dealer = supervisor = None
        for opening in (booked for booked in self.openings if booked.opener.subject == opener):
            for change in (
                posting.detail for posting in self.staffing(opening) if posting.at <= at
            ):
                dealer, supervisor = change.dealer or dealer, change.supervisor or supervisor
        return dealer, supervisor

    def staff(self) -> list[str]:
        changes = [change.detail for opening in self.openings for change in self.staffing(opening)]
        return people(
            *(person for change in changes for person in (change.dealer, change.supervisor))
        )


def table_days(
    snapshot: Snapshot, day: str, tables: Collection[str] | None = None, *, open_play: bool = True
) -> list[TableDay]:
    """One day at these tables, by table. Without `open_play`, open tables lack their play."""
    if tables is None:
        postings = snapshot.postings.select("day = ?", day)
    else:
        conditions = one_of("table_name", tables)
        batches = (
            snapshot.postings.select(f"day = ? AND {condition}", day, *names)
            for condition, names in conditions
        )
        postings = [posting for batch in batches for posting in batch]
    by_table: dict[str, list[Posting]] = {}
    for posting in postings:
        by_table.setdefault(posting.table, []).append(posting)
    days = {table: TableDay(day, table, at_table) for table, at_table in by_table.items()}
    skipped = set() if open_play else {table for table in days if days[table].is_open}
    shoes = [
        stream
        for stream in snapshot.shoes_on(day)
        if (table := streams.table_of(stream)) not in skipped
        and (tables is None or table in tables)
    ]
    for stream, summary in snapshot.summaries(shoes):
        if (day or None) in summary.days():
            table = streams.table_of(stream)
            table_day = days.get(table) or days.setdefault(table, TableDay(day, table))
            table_day.shoes[stream] = summary
            table_day.plays += [part for part in summary.parts if (part.day or "") == day]
    is_signed = bool(day and days and snapshot.signings(Period(day, day)))
    for table_day in days.values():
        table_day.is_signed = is_signed
    return [days[table] for table in sorted(days)]


def with_empty(
    snapshot: Snapshot, day: str, days: list[TableDay], tables: set[str]
) -> list[TableDay]:
    """One day's `table_days`, and an empty one for each of these tables that they lack."""
    empty = [TableDay(day, table) for table in tables - {table_day.table for table_day in days}]
    is_signed = bool(day and empty and snapshot.signings(Period.of_day(day)))
    for table_day in empty:
        table_day.is_signed = is_signed
    return sorted([*days, *empty], key=attrgetter("table"))


def days_in(snapshot: Snapshot, period: Period) -> list[str]:
    """The days of a period that may have a posting or play, or owe papers, in order."""
    played = {day for under in snapshot.sealed_under(period) for day in snapshot.days_played(under)}
    owed = registered_days(snapshot, period)
    return sorted(d for d in {*snapshot.postings.days(period), *played, *owed} if period.holds(d))


def registered_days(snapshot: Snapshot, period: Period) -> list[str]:
    """The days of a period that the register covers, and that have begun."""
    if snapshot.register.first_day is None:
        return []
    first, last = (
        max(period.ends[0], snapshot.register.first_day),
        min(period.ends[1], snapshot.clock_day),
    )
    return days_from(first, last) if first <= last else []


def on_day(snapshot: Snapshot, day: str, table: str | None) -> list[TableDay]:
    """Like `table_days`, for one table or for all."""
    return table_days(snapshot, day, None if table is None else [table])
