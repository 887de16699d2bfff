"""The stored CTRs and alerts never miss a change, and what waits costs only its own rows."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest

import projections
from cli.actions.ctr_batch import BatchChoices, write_batch
from cli.render import as_bytes
from cli.simulator.identities import FILER
from ledger import Actor, Ledger, Refusal
from ledger.errors import ReadOnly
from ledger.events import streams
from ledger.identities import Vault
from ledger.signing.merkle import BLOCK
from ledger.values.days import add_days
from projections.compliance import day_reader
from projections.compliance.day_view import ComplianceDays
from projections.reports.query import PatronOptions
from projections.verification.books_check import BOOKS_CHECKS
from projections.views.runner import advance
from projections.views.storage import DELETED, View, delete_all_views
from tests.support.floors import cases, stored_floor
from tests.support.records import DAY, WHY, Script, rows

DAYS = "2023-03-01", "2023-03-02", "2023-03-06", "2026-01-01"
PATRONS = "A", "B", "C", "a"


class Office:
    """Enters cash on days years apart, files it, and changes all that a filing rests on."""

    def __init__(self, ledger, vault, details, seed):
        self.ledger, self.vault, self.details = ledger, vault, details
        self.send, self.pick = Script(ledger, None), Random(seed).choice
        self.cash, self.voidable, self.filings, self.open_tables = [], [], [], []
        ledger.submit(FILER)

    def step(self):
        often = [self._cash, self._cash, self._file] * 3
        sometimes = [self._correct, self._void, self._identity, self._link, self._batch] * 2
        seldom = [self._table, self._thresholds, self._order, self._differ, self._choose]
        seldom += [self._party, self._party, self._sent, self._sent]
        with suppress(Refusal):
            self.pick(often + sometimes + seldom if self.cash else [self._cash])()

    def _time(self):
        return f"{self.pick(DAYS)}T{self.pick(['06:30', '12:00', '12:20'])}:00"

    def _amount(self):
        return self.pick([400, 5000, 9500, 9500, 12_000])

    def _cash(self):
        kind = self.pick(["chip_purchase", "chip_purchase", "chip_redemption", "exchange_in"])
        fields = {"patron": self.pick([None, *PATRONS]), "tender": self.pick([None] * 5 + ["wire"])}
        self.cash.append(
            self.send("cage", kind=kind, amount=self._amount(), at=self._time(), **fields)
        )

    def _correct(self):
        changes = (
            {"amount": self._amount()},
            {"patron": self.pick(PATRONS)},
            {"to_time": self._time()},
        )
        self.send("correct", of=self.pick(self.cash), **self.pick(changes), **WHY)

    def _void(self):
        batches = self.ledger.reader.under(streams.BATCHES)
        of_batches = [{"source": batch.source, "id": batch.record} for batch in batches]
        self.send("void", of=self.pick(self.cash[-1:] + self.voidable[-4:] + of_batches), **WHY)

    def _file(self):
        if waiting := [row for row in rows(self.ledger, "filings", waiting=True) if row["patron"]]:
            row, bsa_id = self.pick(waiting), f"31{self.ledger.position:012}"
            fields = {key: row[key] for key in ("day", "patron", "part")}
            fields |= {"position": self.ledger.position, "amends": row["bsa_id"]}
            self.voidable.append(self.send("file_ctr", bsa_id=bsa_id, **fields))
            self.filings.append({"day": row["day"], "bsa_id": bsa_id})

    def _order(self):
        if self.filings:
            self.voidable.append(self.send("amend_ctr", reason="a typo", **self.pick(self.filings)))

    def _batch(self):
        choices = BatchChoices(allow_unknown=True, allow_warnings=True)
        write_batch(self.vault, PatronOptions(day=self.pick(DAYS)), choices)

    def _sent(self):
        for number, status in rows(self.ledger, "batches", "batch status")[:1]:
            if status == "written":
                Actor(self.ledger).submit({"type": "mark_sent", "batch": number})

    def _party(self):
        second = {"patron": self.pick(PATRONS), "role": self.pick(["agent", "principal"])}
        self.voidable.append(self.send("name_party", of=self.pick(self.cash), **second))

    def _differ(self):
        self.voidable.append(self.send("distinguish_patrons", patron="A", other="a", reason="two"))

    def _choose(self):
        Actor(self.ledger).submit({"type": "choose_identity", "patron": self.pick(PATRONS)})

    def _identity(self):
        name = {"last_name": self.pick(["Quux", "Zork"])}
        self.vault.set({self.pick(PATRONS): self.pick([name, self.details | name])})

    def _link(self):
        ids = {"patron": self.pick(PATRONS), "same_as": self.pick(PATRONS)}
        self.voidable.append(self.send("link_patron", **ids))

    def _thresholds(self):
        limits = [{"ctr": ctr, "mtl": 3000} for ctr in (9000, 10_000, 20_000)]
        self.send(
            "set_thresholds", day=self.pick(DAYS), **self.pick([*limits, {"regime": "canada"}])
        )

    def _table(self):
        if self.open_tables:
            self.send("close_table", amount=1, **self.open_tables.pop())
        else:
            self.open_tables.append({"table": f"B{self.ledger.position}", "at": self._time()})
            self.send("open_table", amount=1, **self.open_tables[-1])


def answers(ledger, position, patron="A"):
    questions = [(name, {}) for name in ("ctr", "mtl", "filings", "alerts")]
    questions += [("filings", {"waiting": True}), ("history", {"patron": patron})]
    reports = (projections.report(ledger, name, as_of=position, **own) for name, own in questions)
    return [as_bytes(report, "json") for report in reports]


def faults(ledger, after=0):
    return [problem for check in BOOKS_CHECKS for problem in check(ledger.log, after)]


def view_of(ledger):
    return View(ledger.database, ComplianceDays.name)


def check_wherever_the_view_has_reached(ledger, asked, patron, monkeypatch):
    def refuse(view):
        raise ReadOnly("this is a standby")

    delete_all_views(ledger.database)
    right = answers(ledger, asked, patron)
    delete_all_views(ledger.database)
    for reached in (0, asked // 2, asked - 5, asked + 5, ledger.position):
        advance(ComplianceDays, ledger.reader, view_of(ledger), reached)
        with monkeypatch.context() as patch:
            patch.setattr(View, "require_writable", refuse)
            assert answers(ledger, asked, patron) == right, reached
    monkeypatch.setattr(day_reader, "MOST_EVENTS_BETWEEN", 0)
    assert answers(ledger, asked, patron) == right


@pytest.mark.parametrize("seed", [6])
def test_what_waits_is_never_missed(stored, details, seed, monkeypatch):
    office, seen = Office(stored, Vault(stored), details, seed), set()
    for _ in range(120):
        before = stored.position
        office.step()
        register = rows(stored, "filings")
        waiting = [row for row in register if row["status"] not in ("filed", "withdrawn")]
        assert rows(stored, "filings", waiting=True) == waiting
        assert view_of(stored).position() == stored.position
        assert faults(stored) == faults(stored, before) == []
        seen.update(row["status"] for row in register)
    assert seen >= {"overdue", "sent", "filed", "amend", "withdrawn"} and rows(stored, "alerts")
    assert projections.verify(stored).ok
    check_wherever_the_view_has_reached(stored, stored.position * 3 // 4, "A", monkeypatch)


@pytest.fixture(params=cases(sqlite="vip-5 long-3", postgres="unruly-5"))
def floor(request):
    with stored_floor(request) as ledger:
        yield ledger


def test_a_disordered_floor_gives_the_same_days_in_any_steps(floor, monkeypatch):
    delete_all_views(floor.database)
    random, position = Random(floor.position), 0
    while position < floor.position:
        position = min(floor.position, position + random.choice([1, 2, floor.position // 20]))
        advance(ComplianceDays, floor.reader, view_of(floor), position)
        assert faults(floor) == []
    check_wherever_the_view_has_reached(floor, floor.position * 3 // 4, "P1", monkeypatch)


def test_chips_that_come_back_the_next_day_change_the_stored_day_before(ledger, send):
    send.open("50000")
    send("buy_in", amount="6000", patron="A")
    send("bet", round=1, on="player", amount="2000", patron="A")
    send("deal", round=1, player=["9H", "KD"], banker=["2C", "3S"])
    send("close_table", amount="42000")
    send("cage", table=None, kind="deposit", amount="1", patron="B")
    assert rows(ledger, "alerts", "code day") == [("chip-walking", DAY)]
    send.at(f"{add_days(DAY, 1)}T12:00:00")
    send("cage", table=None, kind="chip_redemption", amount="8000", patron="A")
    assert rows(ledger, "alerts") == []


@pytest.mark.parametrize(
    ("name", "row"),
    [
        (f"waiting/{DAY}", DELETED),
        (f"waiting/{DAY}", (0, b"[]")),
        (f"open/{DAY}", (0, b"")),
        ("alerts/2020-01-01", (0, b"[]")),
        ("proposed", (0, b"[]")),
    ],
)
def test_verify_finds_an_edited_row(stored, name, row):
    Script(stored, None)("cage", kind="deposit", amount=12_000, patron="A")
    projections.catch_up(stored)
    view_of(stored).put({name: row})
    [problem] = projections.verify(stored).problems
    assert f"compliance.4 differs from the events at `{name.replace('/', ' ')}`" in problem.message


def filed_days(ledger, count):
    """Each day has ten CTRs. All are filed, but for one on the first day."""
    send = Script(ledger, None)
    for number in range(count):
        send.at(f"{(day := add_days('2025-01-01', number))}T12:00:00")
        for patron in (f"P{number}-{n}" for n in range(10)):
            send("cage", kind="deposit", amount=12_000, patron=patron)
            if patron != "P0-0":
                filing = {"bsa_id": f"31{ledger.position:012}", "position": ledger.position}
                send("file_ctr", day=day, patron=patron, **filing)
    projections.catch_up(ledger)
    return send


def rows_read(ledger, monkeypatch, job):
    """How many events, postings and rows of views a job reads from the database."""
    counts, kind = Counter(), type(ledger.database)
    query = kind.query

    def counting(db, sql, *parameters):
        found = query(db, sql, *parameters)
        for table in ("events", "postings", "views"):
            counts[table] += len(found) if f"FROM {table}" in sql else 0
        return found

    with monkeypatch.context() as patch:
        patch.setattr(kind, "query", counting)
        job()
    return counts


def costs(days, monkeypatch):
    with Ledger.scratch("America/Los_Angeles") as ledger:
        send = filed_days(ledger, days)

        def waiting():
            assert rows(ledger, "filings", "patron", waiting=True) == [("P0-0",)]

        def late_cash():
            send("cage", kind="deposit", amount=5, patron="P1-1", at="2025-01-02T13:00:00")
            assert rows(ledger, "filings", "status", waiting=True) == [("overdue",), ("amend",)]

        def history():
            assert len(rows(ledger, "history", patron="P2-2")) == 2

        return [rows_read(ledger, monkeypatch, job) for job in (waiting, late_cash, history)]


def test_what_waits_costs_no_more_events_or_postings_in_an_older_ledger(monkeypatch):
    for young, old in zip(costs(10, monkeypatch), costs(40, monkeypatch), strict=True):
        assert old["postings"] == young["postings"]
        # The root of the log takes up to a block of events.
        assert old["events"] <= young["events"] + BLOCK
        # The notes take a key and a row for each day.
        assert old["views"] <= young["views"] + 2 * 30


def test_a_chain_of_links_is_listed_in_full_and_not_stored_in_full(stored):
    send, size = Script(None, None), 150
    for n in range(size):
        send("cage", kind="chip_purchase", amount=10_001, patron=f"P{n:03}")
        send("link_patron", patron=f"P{n:03}", same_as=f"P{n + 1:03}")
    stored.submit(send.sent)
    assert rows(stored, "filings", "patron status cash_in") == [
        *((f"P{n:03}", "withdrawn", f"{10_001 * (n + 1)}.00") for n in range(size)),
        (f"P{size}", "overdue", f"{10_001 * size}.00"),
    ]
    [(longest,)] = stored.database.query("SELECT max(length(data)) FROM views")
    assert longest < 1000 * size
    assert projections.verify(stored).ok
