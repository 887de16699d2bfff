"""A batch is kept, and its CTRs stay on the list until FinCEN has answered for them."""

from datetime import date
from pathlib import Path

import pytest
from freezegun import freeze_time

import projections
from cli.actions import ctr_batch
from cli.actions.ctr_batch import NotReady, batch_query, write_batch
from cli.actions.ctr_readiness import BatchChoices
from cli.simulator.identities import FILER
from ledger import Actor, Refusal
from ledger.identities import Vault
from tests.support.fincen import BATCH, bsa
from tests.support.fincen_checker import errors
from tests.support.people import Staff
from tests.support.records import DAY, WHY, Script, rows

SIGNED = "--signed", "a=E1", "--signed", "b=E2", "--reason", "it never left"


def statuses(ledger):
    return [status for (status,) in rows(ledger, "filings", "status")]


def to_do(ledger):
    return [row[1:] for row in rows(ledger, "todo", "kind id code overdue") if row[0] == "ctr"]


def test_a_ctr_is_written_then_sent_then_filed(pitledger, house, write, answer):
    batch = write("--patron", "A")
    assert statuses(house) == ["written", "overdue", "overdue"]
    assert to_do(house)[0] == ("A", "written", True)
    assert write().count("<fc2:Activity ") == 2, "A is in a batch already"
    pitledger("ctr", "sent", 1)
    assert statuses(house) == ["sent", "written", "written"]
    assert to_do(house)[0] == ("A", "sent", False)
    assert "already" in pitledger("ctr", "sent", 1, status=1).stderr
    assert "no batch 3" in pitledger("ctr", "sent", 3, status=1).stderr
    assert "to today" in pitledger("ctr", "sent", 2, "--sent", "2099-01-01", status=1).stderr
    assert rows(house, "batches", "batch status ctrs") == [(2, "written", 2), (1, "sent", 1)]
    answer(batch)
    assert rows(house, "batches", "batch", waiting=True) == [(2,)]
    assert projections.verify(house).ok


def test_a_lost_file_comes_again_and_can_take_a_later_date(pitledger, house, write, answer):
    with freeze_time("2026-01-10T20:00:00Z"):
        batch = write()
    with freeze_time("2026-01-25T20:00:00Z"):
        copy = pitledger("ctr", "save", 1)
        assert copy.stdout == batch and "is past" in copy.stderr
        later = pitledger("ctr", "save", 1, "--send-on", "today").stdout
        assert later == batch.replace("FilingDateText>20260110", "FilingDateText>20260125")
        assert errors(later.encode(), date(2026, 1, 25)) == set()
    answer(later)
    assert rows(house, "filings", "sent late") == [("2026-01-25", True)] * 3
    assert pitledger("ctr", "save", 1).stdout == later
    assert "stays" in pitledger("ctr", "save", 1, "--send-on", "today", status=2).stderr


def test_a_void_batch_frees_its_ctrs_and_its_late_answer_stops_the_next(
    pitledger, house, write, answer
):
    first = write()
    pitledger("void", rows(house, "batches", "record")[0][0], *SIGNED)
    assert statuses(house) == ["overdue"] * 3
    second = write()
    assert "batch 2, so void that" in answer(first)
    assert rows(house, "batches", "batch status", waiting=True) == [(2, "superseded")]
    assert "must not be sent" in pitledger("ctr", "save", 2, status=1).stderr
    assert f"A ({DAY}) was filed twice, as {bsa(1)}" in answer(second, first_id=4)


@pytest.mark.parametrize("is_sent", [False, True])
def test_a_ctr_that_changes_in_a_batch_says_so(pitledger, house, enter, vault, write, is_sent):
    write()
    if is_sent:
        pitledger("ctr", "sent", 1)
    enter("buy_in", amount="1", patron="A")
    vault.set({"B": {"last_name": "Quuxley"}, "C": {"city": "Elsewhere"}})
    said = f"it changed after it was {'sent' if is_sent else 'written'}: "
    a, b, c = (why for (why,) in rows(house, "filings", "why"))
    assert a.startswith(said + "late entry") and b.startswith(said + "the patron's name") and not c
    assert rows(house, "batches", "why") == [
        (f"changed since it was written: A ({DAY}), B ({DAY})",)
    ]


def test_two_linked_patrons_each_await_their_own_answer(house, enter, write, answer):
    of_a, of_b = write("--patron", "A"), write("--patron", "B")
    enter("link_patron", patron="A", same_as="B", keep="B")
    answer(of_b)
    assert rows(house, "filings", "patron status batch")[:2] == [
        ("A", "written", 1),
        ("B", "amend", None),
    ]
    answer(write("--patron", "B"), first_id=2)
    assert [id for id, *_ in to_do(house)] == ["A", "C"]
    answer(of_a, first_id=3)
    assert rows(house, "filings", "status cash_in")[:2] == [
        ("amend", "0.00"),
        ("filed", "24000.00"),
    ]


def test_a_typed_filing_needs_no_position(pitledger, house, enter, write):
    write("--patron", "A")
    write("--patron", "B")
    pitledger("ctr", "sent", 1)
    enter("buy_in", amount="1", patron="A")
    pitledger("ctr", "filed", DAY, "A", bsa(1))
    assert "not marked as sent" in pitledger("ctr", "filed", DAY, "B", bsa(2), status=1).stderr
    pitledger("ctr", "filed", DAY, "C", bsa(3))
    assert statuses(house) == ["amend", "written", "filed"]


def test_a_filing_that_is_typed_later_goes_by_the_day_it_was_sent(pitledger, house, enter):
    with freeze_time("2099-01-01T20:00:00Z"):
        enter("buy_in", amount="12000", patron="A")
    with freeze_time("2099-01-03T20:00:00Z"):
        enter("buy_in", amount="1", patron="A")
        pitledger("ctr", "filed", DAY, "A", bsa(1), "--sent", "2099-01-02")
    assert statuses(house) == ["amend"]


def test_a_bsa_id_is_of_one_filing_or_one_case(pitledger, house, enter, write, answer):
    batch = write()
    for case, patron in enumerate("AB", 1):
        pitledger("case", "open", patron, "--text", "a word")
        pitledger("case", "report", case, "--text", "a story")
    pitledger("case", "filed", 1, bsa(2))
    pitledger("case", "filed", 1, bsa(2))
    assert "of case 1" in pitledger("case", "filed", 2, bsa(2), status=1).stderr
    assert "of case 1" in pitledger("ctr", "filed", DAY, "A", bsa(2), "--yes", status=1).stderr
    assert "of case 1" in answer(batch, status=1)
    answer(batch, first_id=7)
    assert "that of a CTR" in pitledger("case", "filed", 2, bsa(7), status=1).stderr
    filing = {"patron": "D", "position": 1, "table": None}
    other_days = [
        enter.make("file_ctr", day=f"2026-01-0{n}", bsa_id=bsa(2), **filing) for n in (2, 3)
    ]
    with pytest.raises(Refusal, match="that of the filing for 2026-01-02"):
        house.submit(other_days)
    house.submit(other_days[1])
    assert "Case 1 has the BSA id of the CTR of D" in " ".join(
        pitledger("case", "list").stdout.split()
    )


def test_a_batch_is_encrypted_erased_by_person_and_backed_up(stored, details, key):
    stored.submit(FILER)
    vault, send, actor = Vault(stored), Script(stored), Actor(stored)
    vault.set({"A": details, "B": details | {"last_name": "Xyzzy", "tax_number": "000547392"}})
    for patron in "AB":
        send("buy_in", amount="12000", patron=patron)
    made, backup = write_batch(vault, batch_query({}), BatchChoices()), vault.backup()

    def saved():
        return actor.submit({"type": "save_batch", "batch": 1}).details["xml"]

    assert b"Xyzzy" in made.xml and b"Xyzzy" not in backup and saved() == made.xml.decode()
    stored.database.query("UPDATE batches SET sealed = ? WHERE part = 2", b"changed")
    with pytest.raises(Refusal, match="patron restore"):
        saved()
    assert vault.restore(backup).batches == 1 and saved() == made.xml.decode()
    vault.erase("B", "a court's order", override=True)
    assert vault.restore(backup).batches == 0
    assert stored.database.query("SELECT COUNT(*) FROM batches") == [(3,)]
    assert "Quuxworthy" in saved() and "Xyzzy" not in saved()


def test_an_answer_is_recorded_though_its_batchs_file_is_gone(house, write, answer):
    batch = write()
    house.database.query("DELETE FROM batches")
    answer(batch, errors={0: [("C26", "Quuxworthy has a bad ZIP code")]})
    assert rows(house, "filings", "status errors")[0] == ("filed", ["C26 Element"])


def test_a_damaged_identity_and_a_foreign_day_hold_no_other_back(pitledger, house, enter, write):
    house.database.query("UPDATE identities SET sealed = ? WHERE patron = ?", b"damaged", b"B")
    enter("set_thresholds", table=None, day="2026-01-07", regime="canada")
    enter.at("2026-01-07T12:00:00")("buy_in", amount="12000", patron="A")
    said = pitledger(*BATCH).stderr
    assert "holds 2 CTR(s)" in said and "B is damaged" in said and "its own regulator" in said


def test_what_does_not_fit_goes_into_the_next_batch(write, monkeypatch):
    monkeypatch.setattr(ctr_batch, "MOST_BYTES", 22_000)
    batches = write(), write()
    assert [batch.count("<fc2:Activity ") for batch in batches] == [2, 1]
    assert all(len(batch) <= 22_000 for batch in batches)


def test_two_officers_at_once_write_one_batch(house, vault, write, monkeypatch):
    plan = ctr_batch.plan_batch(vault, batch_query({}), BatchChoices())
    write()
    monkeypatch.setattr(ctr_batch, "plan_batch", lambda *_: plan)
    with pytest.raises(NotReady, match="another officer"):
        write_batch(vault, batch_query({}), BatchChoices())
    assert len(rows(house, "batches")) == 1


def test_unnamed_cash_is_filed_as_unknown_and_amended_once_it_is_linked(
    pitledger, house, enter, write, answer, checked
):
    cash = enter("cage", table=None, kind="chip_purchase", amount="12500")
    assert "came without" in pitledger("correct", "r1", "--unknown", *SIGNED, status=1).stderr
    pitledger("correct", cash, "--unknown", *SIGNED)
    [*_, (id, identity)] = rows(house, "filings", "patron identity")
    assert identity == "unknown" and to_do(house)[-1] == (id, "overdue", True)
    written = pitledger(*BATCH, "--patron", id)
    [activity] = checked(written)
    assert activity.findtext(".//{*}EntityLastNameUnknownIndicator") == "Y"
    answer(written.stdout)
    enter("void", of="r1", **WHY)
    pitledger("link", id, "A")
    amendment = write("--patron", "A")
    assert f">{bsa(1)}</fc2:EFilingPrior" in amendment and "Quuxworthy" in amendment
    assert not Path("batch.xml").read_text().count("Quuxworthy")


def test_a_batch_that_must_not_go_is_on_the_list_until_it_is_void(pitledger, house, write):
    write()
    pitledger("ctr", "filed", DAY, "A", bsa(1), "--yes")
    assert [row[:2] for row in to_do(house)] == [(id, "superseded") for id in ("B", "C", None)]
    pitledger("void", rows(house, "batches", "record")[0][0], *SIGNED)
    assert to_do(house) == [("B", "overdue", True), ("C", "overdue", True)]


def test_a_sent_batch_is_void_only_after_a_warning(pitledger, house, write):
    write()
    pitledger("ctr", "sent", 1)
    void = "void", rows(house, "batches", "record")[0][0], *SIGNED
    assert "files its 3 CTR(s) twice" in pitledger(*void, status=1).stderr
    pitledger(*void, "--yes")
    assert statuses(house) == ["overdue"] * 3


def test_a_filing_that_waits_for_approval_keeps_its_ctr_out(passwords, house, write):
    staff = Staff(house).dual_control()
    filing = {"type": "file_ctr", "day": DAY, "patron": "A", "bsa_id": bsa(1)}
    proposal = staff.compliance.submit(filing).proposal
    assert ("proposed", proposal) in rows(house, "todo", "code position")
    made = write_batch(Vault(house), batch_query({}), BatchChoices())
    assert [left.proposal for left in made.left_out] == [proposal]
    staff.compliance2.approve(proposal)
    assert statuses(house) == ["filed", "written", "written"]


def test_an_amendment_to_nothing_has_not_changed_since_it_was_written(house, enter, write, answer):
    answer(write())
    enter("link_patron", patron="A", same_as="B", keep="B")
    write()
    assert rows(house, "batches", "status why", waiting=True) == [("written", None)]


def test_fincens_errors_are_on_the_list_with_their_own_deadline(pitledger, house, write, answer):
    with freeze_time("2099-01-10T20:00:00Z"):
        answer(write("--patron", "A"), errors={0: [("C33", "TIN invalid")]})
        [row] = (row for row in rows(house, "todo", "code due message") if row[0] == "faulted")
        assert row[1] == "2099-02-09" and "C33" in row[2]
        assert "C33" in pitledger(*BATCH).stderr
