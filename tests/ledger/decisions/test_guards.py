"""A guard refuses new records, and leaves history alone."""

import pytest

import projections
from ledger import Refusal
from ledger.decisions.guards import GUARDS
from ledger.events import cash
from tests.support.records import Script, rows


def needs_a_patron(work, command):
    if command.proposal.patron is None:
        raise Refusal("bad-record", "a buy-in needs a patron")


def test_a_new_guard_refuses_what_is_new_and_condemns_nothing_old(stored, on_stored, monkeypatch):
    send = Script(stored)
    send("buy_in", amount=1)
    monkeypatch.setitem(GUARDS, cash.BoughtIn, [needs_a_patron])

    assert stored.submit(send.sent).duplicates == 1
    on_stored("import", "-", input=send.jsonl())
    send("buy_in", amount=10, patron="A")
    with pytest.raises(Refusal, match="needs a patron"):
        send("buy_in", amount=100)
    assert (
        ":3: bad-record: a buy-in" in on_stored("import", "-", input=send.jsonl(), status=1).stderr
    )

    assert rows(stored, "drop", "drop") == [("11.00",)]
    assert projections.verify(stored).ok
    on_stored("export", "bundle")
    on_stored("verify", "--bundle", "bundle")
