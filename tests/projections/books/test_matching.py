"""The pit's slips and markers beside the cage's copies of them."""

from datetime import datetime, timedelta
from itertools import count, product
from random import Random

import pytest

import projections
from cli.actions.certificate import certificate
from cli.simulator import simulate
from ledger import Ledger, Refusal
from projections.books.as_of import ledger_as_of
from tests.support.people import Staff, refused
from tests.support.records import DAY, PLAYER_WINS, SLIP, TWO, WHY, Script, rows

NEXT = "2026-01-06"
KINDS = "fill", "credit", "marker"
FAULTS = {
    ("pit", "invented"): "no-cage-copy",
    ("pit", "missing"): "no-pit-copy",
    ("cage", "invented"): "no-pit-copy",
    ("cage", "missing"): "no-cage-copy",
    **dict.fromkeys(product(("pit", "cage"), ("amount", "table", "number")), "copy-mismatch"),
    **dict.fromkeys([("cage", "day"), ("pit", "day")], "copy-mismatch"),
    ("cage", "twice"): "copy-mismatch",
}


class PaperFloor:
    """Three tables' three days on paper. The cage has its own list of what it sent and took."""

    def __init__(self, seed):
        self.random, self.days = Random(seed), [DAY, NEXT, "2026-01-07"]
        self.tables, self.papers, self.others = ["B1", "B2", "MB 3"], [], []
        for day, table in product(self.days, self.tables):
            start = datetime.fromisoformat(f"{day}T07:00")
            closes, at = start + timedelta(hours=22), {"table": table}
            self.others += [
                at | {"type": "open_table", "at": start, "amount": 9000, "every_bet": False},
                at | {"type": "close_table", "at": closes, "amount": 9000},
                at | {"type": "count", "at": closes + timedelta(hours=3), "amount": 80, "day": day},
            ]
            for kind in self.random.choices(KINDS, k=self.random.randint(1, 4)):
                at = start + timedelta(minutes=self.random.randint(1, 21 * 60))
                amount = self.random.choice([500, 1000, 1000, 2500])
                self.papers.append({"kind": kind, "at": at, "table": table, "amount": amount})
        self.papers += [self.papers[n] | {"kind": kind} for n, kind in enumerate(KINDS * 2)]
        self.papers.sort(key=lambda paper: paper["at"])
        numbers = {kind: count(self.random.randint(3, 900)) for kind in KINDS}
        for paper in self.papers:
            paper["number"] = next(numbers[paper["kind"]])
        self.sides = {side: [dict(paper) for paper in self.papers] for side in ("pit", "cage")}
        for copy in self.sides["cage"]:
            copy["at"] += timedelta(minutes=self.random.randint(-20, 20))

    def plant(self, side, fault, kind):
        papers = self.sides[side]
        paper = self.random.choice([paper for paper in papers[1:] if paper["kind"] == kind])
        last = max(other["number"] for other in papers if other["kind"] == kind)
        unused = last + self.random.choice([1, 1, 7, 5000])
        if fault == "missing":
            papers.remove(paper)
        elif fault in ("invented", "twice"):
            papers.append(paper | ({"number": unused, "amount": 750} if fault != "twice" else {}))
        else:
            paper |= {
                "amount": {"amount": paper["amount"] + self.random.choice([1, 9000])},
                "table": {"table": next(t for t in self.tables if t != paper["table"])},
                "number": {"number": unused},
                "day": {"at": paper["at"] + timedelta(days=1 if paper["at"].day == 5 else -1)},
            }[fault]

    def send(self, ledger):
        """The cage's copies come before the pit's, after them, or among them."""
        records = [("pit", record) for record in self.others]
        for paper in self.sides["pit"]:
            stated = {name: paper[name] for name in ("at", "table", "amount")}
            if paper["kind"] == "marker":
                marker = {"marker": f"M-{paper['number']}", "table": paper["table"]}
                later = {"type": "transfer_marker", "at": paper["at"] + timedelta(minutes=30)}
                issue = stated | {"type": "issue_marker", "patron": "P1"}
                records += [("pit", issue | marker), ("pit", marker | later)]
            else:
                slip = {"type": paper["kind"], "slip": paper["number"], "signed": SLIP}
                records.append(("pit", stated | slip))
        for copy in self.sides["cage"]:
            number = f"M-{copy['number']}" if copy["kind"] == "marker" else copy["number"]
            records.append(("cage", copy | {"type": "cage_copy", "number": number}))
        delay = {"pit": timedelta(), "cage": timedelta(hours=self.random.choice([-90, 0, 0, 90]))}
        records.sort(key=lambda sent: sent[1]["at"] + delay[sent[0]])
        if self.random.random() < 0.5:
            entry = {"type": "set_table", "day": DAY, "game": "baccarat", "at": f"{DAY}T06:00"}
            ledger.submit([entry | {"id": table, "table": table} for table in self.tables])
            shut = {"type": "set_table", "day": "2026-01-08", "in_use": False}
            ledger.submit([entry | shut | {"id": f"-{t}", "table": t} for t in self.tables])
        for number, (side, record) in enumerate(records):
            ledger.submit(record | {"id": number, "at": record["at"].isoformat()}, sender=side)
            if self.random.random() < 0.03:
                projections.catch_up(ledger)


def exceptions_of(floor):
    with Ledger.scratch() as ledger:
        floor.send(ledger)
        return rows(ledger, "exceptions", "code"), rows(ledger, "matching", "status")


@pytest.mark.parametrize("seed", range(5))
def test_an_honest_floor_raises_nothing(seed):
    floor = PaperFloor(seed)
    assert exceptions_of(floor) == ([], [("matched",)] * len(floor.papers))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("side", "fault"), FAULTS)
def test_each_fault_on_either_side_raises_exactly_one_exception(side, fault, kind, seed=0):
    floor = PaperFloor(f"{seed} {side} {fault} {kind}")
    floor.plant(side, fault, kind)
    assert exceptions_of(floor)[0] == [(FAULTS[side, fault],)]


def at_tables_with_bets(seed, fault=None):
    """The simulator's tables ask for each slip, and their cards give their win."""
    random, records = Random(seed), list(simulate(2, 2, seed, shoes=2))
    slips = [record for record in records if record["type"] in ("fill", "credit")]
    copies = [
        {name: slip[name] for name in ("id", "at", "table", "amount")}
        | {"type": "cage_copy", "kind": slip["type"].removeprefix("issue_"), "source": "cage"}
        | {"number": slip.get("slip") or slip["marker"]}
        for slip in (*slips, *(record for record in records if record["type"] == "issue_marker"))
    ]
    slip = random.choice(slips)
    if fault == "missing":
        records.remove(slip)
    elif fault == "invented":
        invented = {"id": "invented", "slip": 77, "amount": "750", "request": None}
        records.append({name: value for name, value in (slip | invented).items() if value})
    elif fault:
        other = "B1" if slip["table"] == "B2" else "B2"
        slip |= {fault: {"amount": "1234", "table": other, "slip": 77}[fault]}
    with Ledger.scratch("America/Los_Angeles") as ledger:
        ledger.submit(records, sender="pit")
        ledger.submit(copies, sender="cage")
        return rows(ledger, "exceptions", "code")


@pytest.mark.parametrize("fault", [None, "missing", "invented", "amount", "table", "slip"])
def test_a_wrong_slip_is_one_exception_at_a_table_that_sends_its_bets_too(fault, seed=17):
    code = FAULTS.get(("pit", fault), "copy-mismatch")
    assert at_tables_with_bets(seed, fault) == ([(code,)] if fault else [])


def test_a_variance_that_the_copies_do_not_account_for_stays(ledger, send):
    send.open()("fill", slip=1, amount=500, signed=SLIP)
    copy(send, amount=50)
    send("bet", round=1, on="banker", amount=100)
    send.deal(1, PLAYER_WINS)
    closer = send("close_table", amount=1150)
    send("count", day=DAY, amount=0)
    assert rows(ledger, "exceptions", "code amount") == [("copy-mismatch", "-450.00")]
    send("correct", of=closer, amount=1149, **WHY)
    assert {*rows(ledger, "exceptions", "code")} == {("copy-mismatch",), ("win-variance",)}


def a_day(send, day=DAY, slip=1, is_counted=True):
    send.at(f"{day}T10:00")("open_table", amount=100, every_bet=False)
    send("fill", id=f"fill{slip}", slip=slip, amount=500, signed=SLIP)
    send("close_table", amount=100)
    if is_counted:
        send("count", day=day, amount=0)


def copy(send, number=1, **changes):
    return send("cage_copy", **{"kind": "fill", "number": number, "amount": 500} | changes)


def test_a_missing_copy_is_raised_once_the_day_is_counted_and_not_before_the_first(ledger, send):
    a_day(send)
    assert rows(ledger, "matching", "status") == [("not seen",)]
    a_day(send, NEXT, 2, is_counted=False)
    copy(send, 3, amount=40)
    assert rows(ledger, "matching", "number status") == [
        ("1", "not seen"),
        ("2", "waiting"),
        ("3", "waiting"),
    ]
    assert rows(ledger, "exceptions", "code") == [("uncounted",)]
    assert f"not seen before {NEXT}" in " ".join(projections.report(ledger, "matching").notes)
    send("count", day=NEXT, amount=0)
    assert rows(ledger, "exceptions", "code day difference") == [
        ("no-cage-copy", NEXT, "-500.00"),
        ("no-pit-copy", NEXT, "-40.00"),
    ]


def test_copies_that_differ_are_raised_at_once_and_either_can_be_mended(ledger, send):
    a_day(send, is_counted=False)
    wrong = copy(send, amount=5000)
    assert rows(ledger, "exceptions", "expected actual", code="copy-mismatch") == [
        ("5000.00", "500.00")
    ]
    assert rows(ledger, "drop", "fills") == [("500.00",)]
    for record, amount, status in ((wrong, 600, "differs"), ("fill1", 600, "matched")):
        send("correct", of=record, amount=amount, **WHY)
        assert rows(ledger, "matching", "status") == [(status,)]
    send("void", of=wrong, **WHY)
    copy(send, "0001", amount=600)
    assert rows(ledger, "matching", "status") == [("matched",)]


def test_a_copy_of_a_void_slip_is_raised(ledger, send):
    a_day(send)
    copy(send)
    send("void", of="fill1", **WHY)
    [(code, message)] = rows(ledger, "exceptions", "code message")
    assert code == "no-pit-copy" and "which the pit has as void" in message


def test_a_markers_copy_may_be_of_the_balance_that_came_to_the_cage(ledger, send):
    send("open_table", amount=100, every_bet=False)
    for marker in "AB":
        send("issue_marker", marker=marker, patron="P1", amount=900)
        send("repay_marker", marker=marker, amount=200, tender="chips")
        send("transfer_marker", marker=marker)
    copy(send, "A", kind="marker", amount=700)
    copy(send, "A", kind="marker", amount=900)
    copy(send, "B", kind="marker", amount=200)
    assert rows(ledger, "matching", "number status") == [("A", "matched"), ("B", "differs")]


def test_nobody_enters_both_copies(passwords, house):
    staff, at = Staff(house), {"table": "B1", "at": f"{DAY}T11:00", "amount": 500}
    staff.holder.add("cashier", ["clerk"], "correct horse battery")
    pits, cages = at | {"type": "fill", "signed": SLIP}, at | {"type": "cage_copy", "kind": "fill"}
    staff.clerk.submit(pits | {"slip": 1})
    refused(house, "own-act", staff.clerk.submit, cages | {"number": 1})
    staff.cashier.submit(cages | {"number": 1})
    staff.cashier.submit(cages | {"number": 2})
    refused(house, "own-act", staff.cashier.submit, pits | {"slip": 2})
    staff.holder.set_roles("clerk", ["clerk", "auditor"])
    [(record,)] = rows(house, "trail", "record", type="cage_copy", limit=1)
    fix = {"type": "correct", "of": record, "amount": 5, "reason": "a reason"}
    refused(house, "own-act", staff.clerk.submit, fix)
    house.submit(pits | {"id": "posted", "slip": 3, "by": "E7"})
    with pytest.raises(Refusal, match="same person"):
        house.submit(cages | {"id": "also", "number": 3, "by": "e7"})


def test_a_system_that_sends_the_cages_copy_first_does_not_match_itself(ledger):
    send = Script(None)
    send("open_table", amount=100, every_bet=False)
    copy(send)
    send("fill", slip=1, amount=500, signed=SLIP)
    ledger.submit(send.sent, sender="both")
    assert rows(ledger, "matching", "status") == [("one hand",)]
    assert rows(ledger, "exceptions", code="no-cage-copy")


def test_the_certificate_has_the_match_as_it_was_signed(ledger, send):
    def facts():
        with ledger_as_of(ledger) as as_of:
            return dict(certificate(as_of, DAY).facts)["match_with_the_cage"]

    a_day(send)
    send("close_day", day=DAY, signed=TWO)
    copy(send, at=f"{DAY}T10:05")
    assert facts().startswith("The cage's side was not seen") and "has changed since" in facts()
    assert rows(ledger, "days", "status") == [("signed",)]
    send("close_day", day=DAY, signed=TWO)
    assert "agree with the cage's copy: 1 of 1" in facts()
