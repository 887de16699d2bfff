"""What a person must be asked before an act, such as a sign-off or the closing of a month."""

from collections import defaultdict

from ledger.events import streams
from ledger.events.cash import Sum
from ledger.messages import Message
from ledger.values.days import add_days, days_of_month
from ledger.values.lookalikes import appearance
from projections.books.as_of import AsOf
from projections.books.checks.register import not_reported
from projections.books.findings import Findings
from projections.books.movements import lives, of_person
from projections.books.period import Period
from projections.books.postings import NOT_OPENED, OPENER, standing
from projections.books.table_day import TableDay, table_days
from projections.books.totals import NOT_SIGNED
from projections.books.unfinished import MOST_NAMED, listed, unfinished
from projections.descriptions.sentences import some
from projections.reports.admin.import_effect import records_taken

_WEEK = 7


def not_heard_from(as_of: AsOf, day: str) -> list[Message]:
    """The tables and shifts that a day lacks, where no exception says so."""
    if not as_of.register.covers(day):
        return _traded_in_the_week_before(as_of, day)
    if day < as_of.clock_day:
        return []
    days = {table_day.table: table_day for table_day in table_days(as_of, day, open_play=False)}
    return [
        _no_papers(table, shifts, "is in the register")
        for table, entry in sorted(as_of.register.in_use(day).items())
        if (shifts := not_reported(days.get(table) or TableDay(day, table), entry)) is not None
    ]


def _traded_in_the_week_before(as_of: AsOf, day: str) -> list[Message]:
    week, kinds = Period(add_days(day, -_WEEK), day), f"kind IN ('{OPENER}', '{NOT_OPENED}')"
    before: dict[str, dict[str, str]] = defaultdict(dict)
    today: dict[str, set[str]] = defaultdict(set)
    for paper in standing(as_of.postings.in_period(week, None, kinds)):
        shift = paper.detail.shift or ""
        if paper.day == day:
            today[paper.table].add(appearance(shift))
        elif paper.kind == OPENER:
            before[paper.table][appearance(shift)] = shift
    cautions = []
    for table in sorted(before):
        shifts = [name for key, name in before[table].items() if key and key not in today[table]]
        if not today[table] or (shifts and "" not in today[table]):
            cautions.append(_no_papers(table, shifts, "traded in the week before"))
    return cautions


def _no_papers(table: str, shifts: list[str], why: str) -> Message:
    where = Message("{table}, shift {shifts},", table=table, shifts=shifts) if shifts else table
    return Message("{where} {why}, and has no papers for this day", where=where, why=why)


def unfinished_up_to(as_of: AsOf, month: str) -> list[Message]:
    """What is left to do in all that the closing of a month would close."""
    period, cautions = Period(as_of.closings.first_open_day, days_of_month(month)[1]), []
    if uncounted := unfinished(as_of, period):
        cautions.append(
            Message(
                "these table days are not counted, and will post in a later month: {days}",
                days=listed(uncounted, MOST_NAMED),
            )
        )
    if days := as_of.totals.days(period, None, NOT_SIGNED):
        cautions.append(Message("these days wait for a sign-off: {days}", days=some(days)))
    if count := Findings(as_of, period).counts(explained=False).total():
        cautions.append(Message("{count:,} exception(s) are not explained", count=count))
    traded = as_of.totals.days(period, None)
    if earlier := sorted({day[:7] for day in traded} - {month}):
        cautions.append(Message("this also closes {months}", months=some(earlier)))
    if not any(day.startswith(month) for day in traded):
        cautions.append(Message("{month} has no play or money", month=month))
    return cautions


def entered_again(as_of: AsOf, import_id: int) -> list[Message]:
    """The records that came after an import was taken back, and look like its own."""
    void = as_of.taken_back.voids[import_id]
    taken = [event for event in records_taken(as_of, void) if isinstance(event, Sum)]
    looks = set(map(_look, taken))
    later = as_of.events_of_days({event.day for event in taken if event.day})
    alike = [
        event.position
        for event in later
        if isinstance(event, Sum) and event.position > void.position and _look(event) in looks
        if event.position not in as_of.taken_back
    ]
    if not alike:
        return []
    return [
        Message(
            "the record(s) at position {positions} came since, with the type, day, table and "
            "amount of one of the import's; if they are the same papers, they will count twice",
            positions=some(alike),
        )
    ]


def _look(paper: Sum) -> tuple[object, ...]:
    return paper.type, paper.own_day, paper.table, paper.amount


def equal_balances(as_of: AsOf, patron: str, amount: int) -> list[Message]:
    """A doubt for each opening balance of this sum that the patron has already."""
    return [
        Message("{patron} has an opening balance of that amount already", patron=patron)
        for moved in of_person(as_of, patron)
        if (moved.movement, moved.amount) == ("brought_forward", amount)
    ]


def other_debtor(as_of: AsOf, payment: int, marker: str) -> list[Message]:
    """A doubt, if a payment and the marker that it is to pay are of different people."""
    name = streams.short(streams.marker(marker))
    paid, issue = (
        standing(as_of.postings.of_subjects([payment])),
        lives(as_of, [name]).get(name, []),
    )
    payer, debtor = (next((p.patron for p in own if p.patron), "") for own in (paid, issue))
    if not (payer and debtor) or as_of.links.person(payer) == as_of.links.person(debtor):
        return []
    return [Message("the payment is not {debtor}'s, whose marker this is", debtor=debtor)]
