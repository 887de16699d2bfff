"""The totals of the books: each table day's figures and findings, and each marker's term.

They follow from the postings and the shoes' summaries, and are stored only to save adding those up
again. Unlike a posting, a row here is replaced when what it rests on changes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count

from msgspec import Struct, field, json
from msgspec.structs import asdict, replace

from ledger.events import Event
from ledger.events.office import ExceptionExplained
from projections.books.checks.late import closed_month_findings, late_findings
from projections.books.checks.search import findings
from projections.books.checks.slips import gaps_reaching_back
from projections.books.checks.tolerances import tolerate
from projections.books.chip_sets import in_tray
from projections.books.commission import commission_assessed, commission_owed
from projections.books.late_entries import late_entries
from projections.books.movements import by_marker, change
from projections.books.period import Period
from projections.books.postings import QUARANTINED
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay, table_days, with_empty
from projections.books.takings import (
    Takings,
    game_of,
    has_every_bet,
    shift_of,
    shifts,
    spread,
    takings,
    uncounted,
    why_unfinished,
)
from projections.descriptions.finding import Finding
from projections.descriptions.sentences import signers
from projections.views.storage import decode_row
from projections.views.tables import Table

UNSETTLED = "9"
"""The last day of a marker that is still owed. It sorts after every day."""
NOT_SIGNED = "(signers IS NULL OR is_changed) AND (status <> '' OR is_changed)"
"""What selects the table days that wait for a sign-off: their first, or one after a change."""
_GIVING_UP = "written_off", "recovered"
_NO_TAKINGS = Takings(None, 0, 0, None, 0, None, 0, 0, 0, 0, None, None, None, "")


class DayTotals(Struct, gc=False):
    """One table's day, or one shift of it. What is at no table has a row with no `status`."""

    day: str
    table: str = field(name="table_name")
    n: int
    last_position: int
    """Of the last event that it rests on. It holds as of that position and later ones."""
    is_live: bool
    """Whether it can change with no new posting, so that readers work it out afresh."""
    has_records: bool
    is_day: bool
    is_shift: bool
    """A day that cannot be split has one row, which is both."""
    shift: str | None
    game: str | None
    pit: str | None
    unfinished: str | None
    """Why it is not counted."""
    signers: str | None
    """Whether the day's last sign-off is proven or stated."""
    is_changed: bool
    """Whether a record changed it after that sign-off."""
    first_adjustment: int
    """The position of the first record that changed it after its first sign-off, or 0."""
    has_every_bet: bool
    has_unknown_play: bool
    missing_boxes: str
    """As JSON: each shift that has closed and has no count."""
    commission_owed: str
    """As JSON: what it added to each account's marked commission. It is "" if nothing."""
    last_closer: int | None
    """That of its last opening, even if an earlier one has none."""
    opener: int | None
    fills: int
    credits: int
    closer: int | None
    cash_recorded: int
    cash_counted: int | None
    markers_issued: int
    markers_repaid: int
    repaid_in_chips: int
    drop: int = field(name="table_drop")
    win: int | None
    play_win: int | None
    variance: int | None
    status: str
    expected_win: int
    win_variance: int
    commission: int
    """What was assessed on its bets."""
    goodwill: int
    free_items: int
    rolling_opener: int
    rolling_fills: int
    rolling_credits: int
    rolling_closer: int
    turnover: int
    premium_win: int
    premium_drop: int


class StoredFinding(Struct, gc=False):
    day: str
    table: str = field(name="table_name")
    """That of the table day whose checks gave it."""
    n: int
    code: str
    position: int
    is_of_table: bool
    """Whether it is shown when its table is asked for."""
    is_of_floor: bool
    """Whether it is shown when no table is."""
    raised_after: str
    is_tolerated: bool
    is_explained: bool
    finding_json: str = field(name="finding")

    @property
    def finding(self) -> Finding:
        return decode_row(self.finding_json.encode(), Finding)


class MarkerTerm(Struct, gc=False):
    """From a marker's first movement until it is paid or written off, or its front money is met."""

    marker: str
    first_position: int
    last_position: int
    first_day: str
    last_moved: str
    last_day: str
    is_unpaid: bool
    """Whether its payments come to less or more than was issued."""


DAY_TOTALS = Table("table_days", DayTotals)
FINDINGS = Table("findings", StoredFinding)
MARKER_TERMS = Table("marker_terms", MarkerTerm)


def is_explained(finding: Finding, answer: Event | None) -> bool:
    """Whether `answer` is an explanation that came after every event behind the finding."""
    last = max(finding.positions or [finding.position])
    return isinstance(answer, ExceptionExplained) and answer.position > last


def answers_to(snapshot: Snapshot, raised: list[Finding]) -> list[Event | None]:
    """For each finding, its last explanation or the void of that."""
    names = [finding.name.stream for finding in raised]
    answers = {event.stream: event for event in snapshot.reader.in_streams(set(names))}
    return [answers.get(name) for name in names]


def totals_of_day(
    snapshot: Snapshot, day: str, tables: Collection[str] | None, *, to_store: bool
) -> tuple[list[DayTotals], list[StoredFinding]]:
    """One day's totals and findings, at some tables or at all.

    With `to_store`, a live table's row lacks its findings and its open play.
    """
    days = table_days(snapshot, day, tables, open_play=not to_store)
    signings = snapshot.signings(Period.of_day(day)).get(day, [])
    earlier_gaps = list(gaps_reaching_back(snapshot, day)) if tables is None or "" in tables else []
    closing = snapshot.closings.of(day)
    owing = {table for table in snapshot.register.in_use(day) if day <= snapshot.clock_day}
    if endings := [ending.position for ending in (*signings, closing) if ending]:
        owing |= {table for _, table in snapshot.register.loosenings(day, min(endings))}
    empty = (owing if tables is None else owing & {*tables}) | ({""} if earlier_gaps else set())
    days = with_empty(snapshot, day, days, empty)
    figures = {table_day.table: takings(table_day) for table_day in days if table_day.is_of_table}
    checked = [table_day for table_day in days if not (to_store and _is_live(table_day))]
    late = late_entries(snapshot, checked, signings[0].position) if signings else []
    raised = list(findings(snapshot, checked, figures))
    if earlier_gaps and days[0] in checked:
        raised += [(days[0], finding) for finding in earlier_gaps]
    if closing:
        raised += closed_month_findings(snapshot, checked, closing)
    tolerate(snapshot, raised)
    if late:
        raised += late_findings(snapshot, late, signings[-1])
    adjustments: dict[str, list[int]] = defaultdict(list)
    for table_day, record in late:
        adjustments[table_day.table].append(record.position)
    signing = signings[-1] if signings else None
    rows = [
        row
        for table_day in days
        for row in _rows(
            snapshot, table_day, figures.get(table_day.table), signing, adjustments[table_day.table]
        )
    ]
    return rows, _stored(snapshot, raised)


def _is_live(day: TableDay) -> bool:
    """Play goes on at an open table, and any later record can mend a quarantined one."""
    return day.is_open or bool(day.of_kind(QUARANTINED))


def _stored(snapshot: Snapshot, raised: list[tuple[TableDay, Finding]]) -> list[StoredFinding]:
    raised = sorted(raised, key=lambda pair: pair[0].table)
    numbers: dict[str, Iterator[int]] = defaultdict(count)
    return [
        StoredFinding(
            day=day.day,
            table=day.table,
            n=next(numbers[day.table]),
            code=finding.code,
            position=finding.position,
            is_of_table=bool(finding.table),
            is_of_floor=not finding.is_repeat,
            raised_after=finding.raised_after,
            is_tolerated=finding.is_tolerated,
            is_explained=is_explained(finding, answer),
            finding_json=json.encode(finding).decode(),
        )
        for (day, finding), answer in zip(
            raised, answers_to(snapshot, [f for _, f in raised]), strict=True
        )
    ]


def _rows(
    snapshot: Snapshot,
    day: TableDay,
    figures: Takings | None,
    signing: Event | None,
    adjustments: list[int],
) -> Iterator[DayTotals]:
    """`signing` is the day's last sign-off. `adjustments` are the records after its first."""
    signed_at = signing.position if signing else 0
    last_posted = day.history[-1].position if day.history else 0
    # A link decides whose credit limits are adjustments of a marker's day.
    issues = day.credit_issued if signing else []
    linked = (snapshot.links.last_changed(issue.patron) for issue in issues)
    unfinished = why_unfinished(figures) if figures else None
    boxes = (
        [shift_of(opening) for opening in uncounted(day) if opening.closer] if unfinished else []
    )
    owed, closer = commission_owed(day), day.openings[-1].closer if day.openings else None
    split = shifts(day) if figures else {None: day}
    is_split = day not in split.values()
    expected_win, win_variance = spread(day)
    entry = snapshot.register.entry(day.table, day.day)
    whole = DayTotals(
        day=day.day,
        table=day.table,
        n=0,
        last_position=max(
            signed_at,
            last_posted,
            snapshot.register.last_changed(day.table, day.day),
            *adjustments,
            *linked,
            *(s.last for s in day.shoes.values()),
        ),
        is_live=_is_live(day),
        has_records=day.has_records,
        is_day=True,
        is_shift=not is_split,
        shift=None if is_split else next(iter(split)),
        game=game_of(day.openings[0], entry) if day.openings else None,
        pit=entry.pit if entry else None,
        unfinished=unfinished,
        signers=signers(signing) if signing else None,
        is_changed=bool(adjustments) and adjustments[-1] > signed_at,
        first_adjustment=adjustments[0] if adjustments else 0,
        has_every_bet=figures is None or has_every_bet(day, figures),
        has_unknown_play=day.has_unknown_play,
        missing_boxes=json.encode([*dict.fromkeys(boxes)]).decode(),
        commission_owed=json.encode(owed).decode() if owed else "",
        last_closer=in_tray(closer) if closer else None,
        expected_win=expected_win,
        win_variance=win_variance,
        commission=commission_assessed(day),
        **asdict(figures or _NO_TAKINGS),
    )
    yield whole
    for n, (shift, part) in enumerate(split.items() if is_split else (), 1):
        expected_win, win_variance = spread(part)
        of_shift = replace(whole, n=n, is_day=False, is_shift=True, shift=shift, commission_owed="")
        yield replace(
            of_shift,
            expected_win=expected_win,
            win_variance=win_variance,
            commission=commission_assessed(part),
            **asdict(takings(part, day)),
        )


def terms_of(snapshot: Snapshot, markers: Collection[str]) -> list[MarkerTerm]:
    postings = snapshot.postings.of_markers(markers)
    last = {posting.marker: posting.position for posting in postings}
    first = {posting.marker: posting.position for posting in reversed(postings)}
    terms, lives = [], by_marker(postings)
    for marker in sorted(last):
        if not (life := lives.get(marker)):
            # It was taken back. A reader of an earlier position still finds it by this row.
            terms.append(MarkerTerm(marker, first[marker], last[marker], UNSETTLED, "", "", False))
            continue
        days, nature = [movement.day for movement in life], life[0].nature
        in_pit, owed = sum(change(m, "pit") for m in life), sum(map(change, life))
        is_settled = not in_pit and (nature == "front_money" or not owed)
        is_unpaid = bool(sum(change(m) for m in life if m.movement not in _GIVING_UP))
        ends = max(days) if is_settled else UNSETTLED
        terms.append(
            MarkerTerm(marker, first[marker], last[marker], min(days), max(days), ends, is_unpaid)
        )
    return terms
