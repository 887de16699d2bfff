"""A random walk of an officer's acts. FinCEN's side is played here, from the XML alone.

Files are lost, batches are rejected or sent late, answers come in any order and twice, and the cash
and the identities change all the while.
"""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from math import ceil
from xml.etree import ElementTree

import pytest
from freezegun import freeze_time

import projections
from cli.actions.acknowledge import acknowledge
from cli.actions.ctr_batch import NotReady, batch_query, write_batch
from cli.actions.ctr_readiness import BatchChoices
from cli.readers.fincen import NamedFile
from cli.simulator.identities import FILER
from ledger import Actor, Ledger, Refusal
from ledger.acting.desk import Desk
from ledger.identities import Vault
from tests.support.fincen import answer_to, bsa
from tests.support.fincen_checker import errors
from tests.support.records import WHY, rows

DAYS = "2026-01-05", "2026-01-06", "2026-01-07"
PEOPLE = "ABCD"


def text(node, name):
    return node.findtext(f".//{{*}}{name}")


class Fincen:
    """Each report is known by its day and its patron's document number, which never changes."""

    def __init__(self):
        self.reports, self.unread, self.answers, self.count = {}, [], [], 0

    def receive(self, xml, today):
        assert errors(xml, today) == set()
        keys = []
        self.unread.append((answer_to(xml.decode(), self.count + 1), keys))
        for activity in ElementTree.fromstring(xml).findall("{*}Activity"):
            person, day = activity.findall("{*}Party")[-1], text(activity, "TransactionDateText")
            number = person.findall(".//{*}PartyIdentificationNumberText")[-1].text
            key = f"{day[:4]}-{day[4:6]}-{day[6:]}", number[-1]
            last = self.reports.get(key, (None,))[0]
            assert text(activity, "EFilingPriorDocumentNumber") == last, f"{key} is filed twice"
            self.count += 1
            cash = int(text(activity, "TotalCashInReceiveAmountText"))
            self.reports[key] = bsa(self.count), cash, text(person, "RawEntityIndividualLastName")
            keys.append(key)


class Walk:
    def __init__(self, ledger, details, seed, clock):
        self.ledger, self.details, self.random, self.clock = (
            ledger,
            details,
            random.Random(seed),
            clock,
        )
        self.actor, self.vault, self.fincen = Actor(ledger), Vault(ledger), Fincen()
        self.cash, self.names, self.in_hand, self.unmarked = {}, {}, {}, set()
        self.done = Counter()
        ledger.submit(FILER)

    def act(self, type, **fields):
        return self.actor.submit({"type": type, **fields})

    def buy(self):
        day, who = self.random.choice(DAYS), self.random.choice([*PEOPLE, *PEOPLE, None])
        cents = self.random.choice([1_250_050, 600_000, 450_025] if who else [1_100_000])
        amount = f"{cents // 100}.{cents % 100:02}"
        made = self.act("cage", kind="chip_purchase", amount=amount, patron=who, at=f"{day}T12:00")
        self.cash[made.record] = day, who, cents

    def void_cash(self):
        if self.cash:
            self.act("void", of=(record := self.random.choice([*self.cash])), **WHY)
            del self.cash[record]

    def name_cash(self):
        for record, (day, who, cents) in [*self.cash.items()]:
            if who is None:
                self.cash[record] = day, (who := self.random.choice(PEOPLE)), cents
                self.act("correct", of=record, patron=who, **WHY)

    def identify(self, who=None):
        who = who or self.random.choice(PEOPLE)
        self.names[who] = self.random.choice(["Quux", "Quuxley"])
        numbers = {"tax_number": f"0005473{ord(who)}", "id_number": f"FAKE{who}"}
        self.vault.set({who: self.details | numbers | {"last_name": self.names[who]}})

    def write(self):
        whose = {"patron": self.random.choice([None, None, *PEOPLE])}
        try:
            made = write_batch(self.vault, batch_query(whose), BatchChoices())
        except NotReady:
            return
        # The file may never have reached the disk.
        self.in_hand[made.number] = self.random.choice([made.xml, None])

    def send(self):
        if self.in_hand:
            number, today = self.random.choice([*self.in_hand]), self.today()
            xml = self.in_hand.pop(number)
            if xml is None or f">{today:%Y%m%d}</fc2:FilingDate".encode() not in xml:
                xml = self.act("save_batch", batch=number, send_on="today").details["xml"].encode()
                self.done["saved again"] += 1
            self.fincen.receive(xml, today)
            self.unmarked.add(number)

    def mark(self):
        if self.unmarked:
            try:
                self.act("mark_sent", batch=self.unmarked.pop())
            except Refusal as refusal:
                assert "marked as sent already" in refusal.message, "its answer came first"

    def give_up(self):
        if self.in_hand:
            del self.in_hand[number := self.random.choice([*self.in_hand])]
            [row] = (row for row in rows(self.ledger, "batches") if row["batch"] == number)
            self.act("void", of={"id": row["record"], "source": row["source"]}, **WHY)

    def read_answer(self):
        unread, answers = self.fincen.unread, self.fincen.answers
        if unread:
            answers.append(unread.pop(self.random.randrange(len(unread)))[0])
        for answer in {*answers[-1:], *self.random.sample(answers, min(1, len(answers)))}:
            acknowledge(Desk(self.actor), NamedFile("answer.xml", answer.encode()))

    def wait(self):
        self.clock.tick(timedelta(days=1))

    def today(self):
        return datetime.now(UTC).date()

    def owed(self):
        """The reports that FinCEN lacks, or has wrong, by the rules alone."""
        sums = Counter()
        for day, who, cents in self.cash.values():
            sums[day, who] += cents
        owed = {key for key in sums if sums[key] > 1_000_000 and key not in self.fincen.reports}
        for key, (_, dollars, name) in self.fincen.reports.items():
            # A report that was amended to nothing has no cash for a new name to go with.
            if dollars != ceil(sums[key] / 100) or (dollars and name != self.names[key[1]]):
                owed.add(key)
        return owed

    def listed(self):
        todo = rows(self.ledger, "todo", "kind day id")
        return {(day, id) for kind, day, id in todo if kind == "ctr"}

    def check(self):
        unanswered = {key for _, keys in self.fincen.unread for key in keys}
        assert self.owed() | unanswered <= self.listed()


@pytest.mark.parametrize("seed", range(3))
def test_no_ctr_is_filed_twice_or_left_off_the_list(tmp_path, details, seed):
    with (
        freeze_time("2026-01-08T20:00:00Z") as clock,
        Ledger.create(tmp_path / "walk.db", timezone="America/Los_Angeles") as ledger,
    ):
        walk = Walk(ledger, details, seed, clock)
        often = walk.buy, walk.buy, walk.write, walk.write, walk.send, walk.identify
        seldom = (
            walk.void_cash,
            walk.name_cash,
            walk.mark,
            walk.give_up,
            walk.read_answer,
            walk.wait,
        )
        for _ in range(120):
            walk.random.choice([*often, *often, *seldom])()
            walk.check()
        walk.name_cash()
        for who in {*PEOPLE} - walk.names.keys():
            walk.identify(who)
        for _ in range(200):
            if not walk.listed():
                break
            for step in (walk.write, walk.send, walk.read_answer):
                step()
                walk.check()
        assert walk.listed() == walk.owed() == set()
        assert walk.fincen.count > len(walk.fincen.reports) > 4 and walk.done["saved again"]
        assert projections.verify(ledger).ok
