"""A simulated casino, as the table log that its tables would send."""

import heapq
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from itertools import count
from random import Random

from cli.simulator import vip
from cli.simulator.cheats import Cheats, WatchedTable
from cli.simulator.guests import Guests, Plan
from cli.simulator.table import Record, Table
from ledger.values.money import decimal_text

FIRST_DAY = date(2026, 1, 5)
# Tables open at 08:00 in Los Angeles. Openers name their day, so the log suits any time zone.
_OPENS = time(16, tzinfo=UTC)
_DAY_STARTS_BEFORE = timedelta(hours=2)
MOST_SHOES = 20
_RULES: list[Record] = [
    {},
    {"tie_pays": 7, "commission_step": "0.25", "commission_due": "marked"},
    {"variant": "no-commission"},
    {"variant": "ez"},
]
FAULTS = ("short-box", "skimmed-tray", "mispay", "unsigned-slip", "lost-slip")


def simulate(
    tables: int,
    days: int,
    seed: int,
    shoes: int = 2,
    start: date = FIRST_DAY,
    faults: bool = False,
    guests: Guests | None = None,
    cheats: Cheats | None = None,
    has_vip_table: bool = False,
) -> Iterator[Record]:
    """Records in order of time. With `faults`, each fault is planted once, on the last day."""
    slips = {"fill": count(1), "credit": count(1)}
    seat = partial(WatchedTable, cheats=cheats, shoes=shoes) if cheats else Table
    floor = [
        seat(f"B{n + 1}", _RULES[n % len(_RULES)], Random(f"{seed}/{n}"), slips)
        for n in range(tables)
    ]
    salon = vip.VipTable(Random(f"{seed}/vip"))
    if has_vip_table:
        yield vip.DEFINITION | {"at": f"{datetime.combine(start, _OPENS).isoformat()[:19]}Z"}
    for number in range(days):
        opens = datetime.combine(start + timedelta(number), _OPENS)
        if faults and number == days - 1:
            for place, fault in enumerate(FAULTS):
                floor[place % tables].faults.add(fault)
            salon.faults.update(vip.FAULTS)
        plan = guests.plans[number] if guests else Plan()
        logs = [table.day(opens, shoes, plan.visits.get(n, ())) for n, table in enumerate(floor)]
        if has_vip_table:
            logs.append(salon.shift(opens.date(), opens, shoes, number))
        yield from heapq.merge(
            deposits(plan, opens - _DAY_STARTS_BEFORE), *logs, key=lambda record: record["at"]
        )


def deposits(plan: Plan, day_starts: datetime) -> Iterator[Record]:
    for minutes, patron, cents in sorted(plan.deposits):
        at = (day_starts + timedelta(minutes=minutes)).isoformat()[:19] + "Z"
        cash = {"kind": "deposit", "patron": patron, "amount": decimal_text(cents, 2)}
        yield {"id": f"cage-{patron}-{at}", "type": "cage", "at": at} | cash
