from contextlib import suppress
from random import Random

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


def test_a_ctr_is_due_for_fifteen_days_by_the_clock_unless_a_position_is_given():
    with freeze_time("2026-01-21T07:59:00Z") as clock, Ledger.scratch("America/Los_Angeles") as own:
        send = Script(own)
        send("buy_in", amount="12000", patron="A")
        assert rows(own, "filings", "status due") == [("due", "2026-01-20")]
        clock.move_to("2026-01-21T08:01:00Z")
        assert rows(own, "filings", "status due", as_of=own.position) == [("due", "2026-01-20")]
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
    assert (
        "Filed or in a batch, and no longer listed: A" in projections.report(ledger, "ctr").notes[0]
    )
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


def withdrawn(ledger, keys="patron cash_in who why"):
    found = rows(ledger, "filings", f"status {keys}")
    return [row[1:] for row in found if row[0] == "withdrawn"]


@pytest.mark.parametrize(
    ("type", "fields", "who", "why"),
    [
        ("void", {"of": "r2", **WHY}, ["E4", "E9"], "void (event 4): a reason"),
        ("correct", {"of": "r1", "amount": "4000", **WHY}, ["E4", "E9"], "correction (event 4)"),
        ("correct", {"of": "r1", "patron": "B", **WHY}, ["E4", "E9"], "correction (event 4)"),
        ("correct", {"of": "r1", "to_time": "2026-01-06T12:00", **WHY}, ["E4", "E9"], "correction"),
        ("link_patron", {"patron": "A", "same_as": "B", "by": "E7"}, ["E7"], "reported under B"),
        ("set_thresholds", {"day": "2026-01-01", "ctr": "12000", "mtl": "1"}, ["python"], "back"),
    ],
)
def test_a_ctr_that_ceases_to_be_due_is_withdrawn(ledger, send, type, fields, who, why):
    send("buy_in", amount="6000", patron="A")
    send("buy_in", amount="6000", patron="A")
    assert withdrawn(ledger) == []
    send(type, **fields)
    [(*row, said)] = withdrawn(ledger)
    assert row == ["A", "12000.00", who] and why in said
    assert rows(ledger, "filings", day=DAY, patron="A")[0]["status"] == "withdrawn"
    assert "A" not in [patron for (patron,) in rows(ledger, "ctr", "patron")]
    assert rows(ledger, "filings", "status", as_of=3) == [("overdue",)]
    total = projections.report(ledger, "filings").totals["cash_in"]
    assert total == (12000 if type == "link_patron" else 0)


def test_an_unlinking_a_cancelled_bet_and_a_markers_new_patron_withdraw_too(ledger, send):
    send.open()("buy_in", amount="7000", patron="A")
    send("buy_in", amount="7000", patron="B")
    send("void", of=send("link_patron", patron="A", same_as="B"), **WHY)
    bet = send("bet", round=1, on="banker", amount="11000", tender="cash", patron="C")
    send("cancel_bet", bet=bet)
    marker = send("issue_marker", marker="M", amount="20000", patron="D")
    send.at("2026-01-09T12:00:00")("repay_marker", marker="M", amount="20000", tender="cash")
    send("correct", of=marker, patron="E", **WHY)
    assert [
        (patron, why.partition(" (")[0]) for patron, why in withdrawn(ledger, "patron why")
    ] == [
        ("B", "void of a link"),
        ("C", "cancelled bet"),
        ("D", "correction"),
    ]


def test_what_is_still_reported_or_was_never_due_is_not_withdrawn(ledger, send):
    send("correct", of=send("buy_in", amount="12000"), patron="A", **WHY)
    send("void", of=send("buy_in", amount="12000", patron="B"), **WHY)
    send("buy_in", amount="13000", patron="B")
    for _ in "12":
        send("void", of=send("buy_in", amount="6000", patron="C"), **WHY)
    assert register(ledger) == [("A", "overdue", None), ("B", "overdue", None)]


@pytest.mark.parametrize("seed", [0, 2, 3])
def test_the_register_keeps_everyone_who_was_ever_due(ledger, send, seed):
    """The slow way: look at who is due after every record."""
    random, ever, made = Random(seed), set(), []
    for _ in range(40):
        one, other = random.sample("ABCDE", 2)
        amount, of = str(random.randrange(2000, 9000)), random.choice(made or ["none"])
        type, fields = random.choice(
            [("buy_in", {"amount": amount, "patron": one})] * 4
            + [
                ("void", {"of": of, **WHY}),
                ("correct", {"of": of, "amount": amount, "patron": one, **WHY}),
                ("link_patron", {"patron": one, "same_as": other}),
                ("set_thresholds", {"day": DAY, "ctr": str(3 * int(amount)), "mtl": "1"}),
            ]
        )
        with suppress(Refusal):
            made.append(send(type, **fields))
        due = {patron for (patron,) in rows(ledger, "ctr", "patron")}
        ever |= due
        assert {patron for (patron,) in withdrawn(ledger, "patron")} == ever - due
    assert ever - due


def test_a_whole_days_filing_says_when_the_rules_call_for_parts(house, enter):
    enter("buy_in", amount="12000", patron="A")
    enter("cage", kind="chip_redemption", amount="11000", tender="check", patron="A")
    file(enter)
    enter("set_thresholds", day=DAY, regime="canada")
    [(status, why)] = rows(house, "filings", "status why")
    assert status == "amend" and why.startswith("the thresholds changed;") and "(in, out)" in why
