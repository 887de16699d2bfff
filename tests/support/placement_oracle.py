"""Works out where each amount of money belongs, from the log's JSON lines alone.

It imports nothing of ours, and keeps nothing from one position to the next. It is meant to be read
beside "Gaming days" in `docs/records.md`, `docs/mending.md` and `docs/live-tables.md`.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

# What each type of event states an amount of.
STATES = {
    "table.opened.1": "opener",
    "table.closed.1": "closer",
    "box.counted.1": "count",
    "buy_in.taken.1": "buy-in",
    "slip.written.1": "slip",
    "chips.requested.1": "request",
    "marker.issued.1": "marker",
    "marker.repaid.1": "repayment",
    "marker.transferred.1": "transfer",
    "marker.written_off.1": "write-off",
    "commission.cleared.1": "commission",
    "cage.cash.1": "cage",
    "bet.placed.1": "bet",
    "record.held.1": "held",
}
# The events after which an amount no longer counts, each with its field that names the amount.
ENDS = {
    "record.voided.1": "target",
    "hold.released.1": "target",
    "hold.dismissed.1": "target",
    "hold.replaced.1": "target",
    "bet.cancelled.1": "bet",
}
FIGURES = "fills", "credits", "cash_recorded", "cash_counted", "markers_issued", "markers_repaid"


class Placed(NamedTuple):
    day: str
    table: str
    """Empty if it has none."""
    opening: int
    """The position of the opener, or 0."""
    value: int
    """In minor units. It is 0 once the amount is void."""
    what: str
    figures: tuple[str, ...]
    """Those of its table's day that it adds to."""


@dataclass
class Paper:
    """One amount, as its corrections leave it. `line` is the event as it was sealed."""

    line: dict
    what: str
    position: int
    at: str
    table: str
    amount: int
    tender: str | None
    stated_day: str | None
    is_void: bool = False
    closer: "Paper | None" = None

    @property
    def value(self):
        return 0 if self.is_void else self.amount


def place(lines, position=None):
    """Each amount's place and value as of a position, under the position of its own event."""
    log = Log(lines[:position])
    return {
        paper.position: Placed(*log.where(paper), log.value(paper), paper.what, figures_of(paper))
        for paper in log.papers.values()
        if paper.what != "bet" or paper.tender == "cash"
    }


def table_days(placed):
    """The figures that are not 0, by day, table and name."""
    sums = Counter()
    for one in placed.values():
        for figure in one.figures:
            sums[one.day, one.table, figure] += one.value
    return {key: total for key, total in sums.items() if total}


def figures_of(paper):
    match paper.what:
        case "slip":
            return ("fills",) if paper.line["kind"] == "fill" else ("credits",)
        case "buy-in" | "bet":
            return ("cash_recorded",)
        case "held" if is_at_a_table(paper):
            # Its cash is in the box, but it pays no marker.
            return ("cash_recorded",)
        case "count":
            return ("cash_counted",)
        case "marker":
            return ("markers_issued",)
        case "repayment" if paper.tender == "cash":
            return "markers_repaid", "cash_recorded"
        case "repayment":
            return ("markers_repaid",)
    return ()


def is_at_a_table(paper):
    if paper.what == "held":
        return "kind" in paper.line and not paper.line.get("at_cage")
    return paper.what not in ("cage", "write-off")


@cache
def gaming_day(at, timezone, day_starts):
    """The last day that had started, on the property's clock, by an instant."""
    moment, zone = datetime.fromisoformat(at), ZoneInfo(timezone)
    day = moment.date() + timedelta(1)
    while datetime.fromisoformat(f"{day}T{day_starts}").replace(tzinfo=zone) > moment:
        day -= timedelta(1)
    return day.isoformat()


def days_apart(one, other):
    return abs(date.fromisoformat(one) - date.fromisoformat(other)).days


class Log:
    def __init__(self, lines):
        self.clock = lines[0]["timezone"], lines[0]["day_starts"]
        self.papers = {}
        self.in_stream = defaultdict(list)
        self.days_had = defaultdict(list)
        """For each opener, every day that it has had, with the position from which it had it."""
        for line in lines:
            if line["type"] in STATES:
                self.enter(line)
            elif line["type"] == "record.corrected.1" and line["target"] in self.papers:
                self.correct(self.papers[line["target"]], line)
            elif line["type"] in ENDS and line[ENDS[line["type"]]] in self.papers:
                self.papers[line[ENDS[line["type"]]]].is_void = True
        self.openers = defaultdict(list)
        """Each table's, in order of time and then of arrival."""
        for opener in sorted(map(self.papers.get, self.days_had), key=lambda o: (o.at, o.position)):
            self.openers[opener.table].append(opener)

    def enter(self, line):
        paper = Paper(
            line,
            STATES[line["type"]],
            line["position"],
            line["at"],
            line.get("table", ""),
            line.get("amount", 0),
            line.get("tender"),
            line.get("for_day"),
        )
        self.papers[paper.position] = paper
        self.in_stream[line["stream"]].append(paper)
        if paper.what == "opener":
            self.days_had[paper.position].append((paper.position, self.day_of(paper)))
        elif paper.what == "closer":
            self.opener_of(paper).closer = paper

    def correct(self, paper, fix):
        """A later correction wins, field by field."""
        paper.amount = fix.get("amount", paper.amount)
        paper.table = fix.get("to_table", paper.table)
        paper.tender = fix.get("tender", paper.tender)
        if "to_time" in fix:
            paper.at = fix["to_time"]
            # An opener's day that is far from its right time was mistyped along with the time.
            stated = paper.what == "opener" and paper.stated_day
            if stated and days_apart(stated, self.own_day(paper)) > 1:
                paper.stated_day = None
        paper.stated_day = fix.get("to_day", paper.stated_day)
        if "closer_time" in fix:
            paper.closer.at = fix["closer_time"]
        if paper.what == "opener":
            self.days_had[paper.position].append((fix["position"], self.day_of(paper)))

    def own_day(self, paper):
        return gaming_day(paper.at, *self.clock)

    def day_of(self, paper):
        """Of an opener or a count: the day that it states, or else that of its time."""
        return paper.stated_day or self.own_day(paper)

    def opener_of(self, closer):
        return self.in_stream[closer.line["stream"]][0]

    def where(self, paper):
        """Its day, its table and its opener's position."""
        if paper.what == "count":
            opener, day = None, self.day_of(paper)
        elif not is_at_a_table(paper):
            # It joins no opening, even if it names a table. A hold keeps the day that it was given.
            opener, day = None, paper.line["day"] if paper.what == "held" else self.own_day(paper)
        elif paper.what in ("opener", "closer"):
            opener = self.opener_of(paper)
            day = self.day_of(opener)
        elif paper.line.get("round"):
            # A bet stays with its round whatever its time, and so does one that is held.
            dealt_in = self.dealt_in(paper)
            opener = dealt_in or self.open_at(paper)
            day = self.day_of(dealt_in) if dealt_in else paper.line["day"]
            if opener and self.day_of(opener) != day:
                opener = None
        else:
            opener = self.open_at(paper)
            day = self.day_of(opener) if opener else self.own_day(paper)
        return day, paper.table, opener.position if opener else 0

    def open_at(self, paper):
        """The opener of the opening that spans an amount's time, both ends included."""
        openers = self.openers[paper.table]
        # An opening ends when the next begins, even if it has no closer or a later one.
        begun = [o for o in openers if o.at < paper.at][-1:]
        begun += [o for o in openers if o.at == paper.at]
        spanning = [o for o in begun if not o.closer or paper.at <= o.closer.at]
        # With no closer, an opener that came after the amount takes it only within 24 hours.
        spanning = [
            o
            for o in spanning
            if o.closer
            or o.position < paper.position
            or datetime.fromisoformat(paper.at) - datetime.fromisoformat(o.at) <= timedelta(1)
        ]
        # At the instant of a handover, it is the last that the ledger knew when the amount came.
        known = [o for o in spanning if o.position < paper.position]
        return (known or spanning or [None])[-1]

    def dealt_in(self, bet):
        """The opener of the opening that took a bet: one that had the bet's day when it came."""
        sealed_under, around = bet.line["day"], self.open_at(bet)
        if "placed" in bet.line and around and self.day_of(around) == sealed_under:
            # Play that the ledger placed can have come before its opener.
            return around
        could_have = [
            opener
            for opener in self.openers[bet.table]
            if self.day_then(opener, bet.position) == sealed_under
        ]
        return around if any(o is around for o in could_have) else (could_have or [None])[-1]

    def day_then(self, opener, position):
        """An opener's day at an earlier position. None if it had not come."""
        had = [day for since, day in self.days_had[opener.position] if since < position]
        return had[-1] if had else None

    def value(self, paper):
        """A transfer is of its marker, less what was paid at a table or before the transfer."""
        if paper.what != "transfer" or paper.is_void:
            return paper.value
        balance = 0
        for other in self.in_stream[paper.line["stream"]]:
            is_earlier = (other.at, other.position) < (paper.at, paper.position)
            if other.what == "marker":
                balance += other.value
            elif other.what == "repayment" or (other.what == "cage" and is_earlier):
                balance -= other.value
        return balance
