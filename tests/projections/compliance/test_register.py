import pytest
from freezegun import freeze_time

import projections
from ledger import Ledger, Refusal
from tests.support.records import DAY, WHY, Script, rows

FIRST, SECOND, THIRD = (f"3100000000000{n}" for n in (1, 2, 3))


def file(send, patron="A", bsa_id=FIRST, **fields):
    fields = {"position": send.ledger.position} | fields
    return send("file_ctr", day=DAY, patron=patron, bsa_id=bsa_id, **fields)


def register(ledger):
    return rows(ledger, "filings", "patron status bsa_id")


def test_a_ctr_is_due_for_fifteen_days_by_the_time_of_the_last_event():
    with freeze_time("2026-01-21T07:59:00Z") as clock, Ledger.scratch("America/Los_Angeles") as own:
        send = Script(own)
        send("buy_in", amount="12000", patron="A")
        clock.move_to("2026-01-21T08:01:00Z")
        assert rows(own, "filings", "status due") == [("due", "2026-01-20")]
        send("buy_in", amount="1", patron="B")
        assert rows(own, "filings", "status due") == [("overdue", "2026-01-20")]


@pytest.mark.parametrize(
    ("type", "fields", "why"),
    [
        ("buy_in", {"amount": "50", "patron": "A"}, "late entry (event 6)"),
        ("void", {"of": "r2", **WHY}, "void (event 3)"),
        ("void", {"of": "r1", **WHY}, "void (event 2); it is no longer over the threshold"),
        ("correct", {"of": "r2", "amount": "700", **WHY}, "correction (event 3)"),
        ("link_patron", {"patron": "B", "same_as": "A"}, "link (event 4)"),
        ("link_patron", {"patron": "A", "same_as": "B"}, "link (event 4)"),
        ("buy_in", {"amount": "50", "patron": "B"}, None),
        ("correct", {"of": "r2", "amount": "499.50", **WHY}, None),
    ],
)
def test_a_filing_needs_amending_when_what_it_said_has_changed(ledger, send, type, fields, why):
    for amount, patron in (("12000", "A"), ("500", "A"), ("900", "B")):
        send("buy_in", amount=amount, patron=patron)
    file(send)
    assert register(ledger) == [("A", "filed", FIRST)]
    send(type, **fields)
    assert rows(ledger, "filings", "status why") == [("amend" if why else "filed", why)]
    if why:
        file(send, rows(ledger, "filings")[0]["patron"], SECOND, amends=FIRST)
        assert rows(ledger, "filings", "status bsa_id amends") == [("filed", SECOND, FIRST)]
    assert projections.verify(ledger).ok


def test_an_entry_between_the_batch_and_its_receipt_is_not_missed(ledger, send):
    send("buy_in", amount="12000", patron="A")
    drawn = ledger.position
    send("buy_in", amount="100", patron="A")
    file(send, position=drawn)
    assert register(ledger) == [("A", "amend", FIRST)]


def test_linking_two_filed_patrons_reports_their_cash_once(ledger, send):
    for patron, bsa_id in (("A", FIRST), ("B", SECOND)):
        send("buy_in", amount="12000", patron=patron)
        file(send, patron, bsa_id)
    send("link_patron", patron="A", same_as="B")
    assert rows(ledger, "filings", "patron cash_in status") == [
        ("A", "0.00", "amend"),
        ("B", "24000.00", "amend"),
    ]
    assert rows(ledger, "ctr", "patron bsa_id") == [("B", SECOND)]
    assert "Filed, and no longer listed: A" in projections.report(ledger, "ctr").notes[0]
    file(send, "A", THIRD, amends=FIRST)
    assert register(ledger) == [("A", "filed", THIRD), ("B", "amend", SECOND)]


def test_completed_details_call_for_an_amendment(house, enter, vault, details):
    enter("buy_in", amount="12000", patron="A")
    vault.set({"A": details | {"tax_number": ""}})
    file(enter)
    vault.set({"A": details})
    assert register(house) == [("A", "amend", FIRST)]


def test_a_mistyped_filing_is_voided_once(ledger, send):
    send("buy_in", amount="12000", patron="A")
    send("void", of=(wrong := file(send)), **WHY)
    assert register(ledger) == [("A", "overdue", None)]
    with pytest.raises(Refusal, match="already-voided"):
        send("void", of=wrong, **WHY)
    assert projections.verify(ledger).ok


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"bsa_id": SECOND}, f"give `amends` {FIRST}"),
        ({"patron": "B"}, "recorded already"),
        ({"bsa_id": SECOND, "amends": THIRD}, "no standing filing"),
        ({"patron": "B", "bsa_id": SECOND, "position": 99}, "no position 99"),
        ({"bsa_id": "123"}, "write it like"),
    ],
)
def test_a_filing_that_does_not_fit_is_refused(send, fields, message):
    file(send)
    with pytest.raises(Refusal, match=message):
        file(send, **fields)


def test_a_filing_for_the_wrong_patron_does_not_pass_unseen(pitledger, house, enter):
    enter("buy_in", amount="12000", patron="A")
    said = pitledger("ctr", "filed", DAY, "a", FIRST, "--position", house.position, status=1).stderr
    assert "no CTR was due" in said
    record = file(enter, "a")
    assert f"void record {record}" in rows(house, "filings", patron="a")[0]["why"]
