"""The loop: a batch is written, FinCEN answers it, and the register follows."""

import re

import pytest
from freezegun import freeze_time

import projections
from cli.actions.ctr_batch import plan_batch
from cli.actions.ctr_readiness import BatchChoices
from cli.readers.fincen import NamedFile, read_batch
from cli.render.fincen import document
from cli.simulator.identities import FILER
from ledger.events.compliance import BatchedCtr, BatchWritten
from projections.reports.query import PatronOptions
from tests.support.fincen import BATCH, answer_to, bsa
from tests.support.people import Staff
from tests.support.records import DAY, WHY, rows


def register(ledger, keys="patron status bsa_id"):
    return rows(ledger, "filings", keys)


def test_one_command_records_every_id_and_error(house, write, answer):
    batch = write()
    assert register(house) == [(patron, "written", None) for patron in "ABC"]
    errors = {0: [("C26", "A bad ZIP code")], 2: [("C57", "Bad"), ("C33", "A bad TIN")]}
    assert "3 BSA id(s) recorded. FinCEN wants 1 corrected." in answer(batch, errors=errors)
    # C33 is a primary error, and the others are not (pp. 72-74).
    assert register(house, "patron status bsa_id errors") == [
        ("A", "filed", bsa(1), ["C26 Element: A bad ZIP code"]),
        ("B", "filed", bsa(2), []),
        ("C", "amend", bsa(3), ["C57 Element: Bad", "C33 Element: A bad TIN"]),
    ]
    position = house.position
    assert "3 recorded before" in answer(batch, errors=errors)
    assert house.position == position
    again = write()
    assert f">{bsa(3)}</fc2:EFilingPriorDocumentNumber>" in again
    answer(again, first_id=4)
    assert register(house, "status bsa_id amends")[-1] == ("filed", bsa(4), bsa(3))
    assert projections.verify(house).ok


def test_each_answer_finds_its_own_batch(house, write, answer):
    batches = [write("--patron", patron) for patron in "ABC"]
    for number in (2, 0, 1):
        answer(batches[number], first_id=number + 1)
    assert register(house) == [(who, "filed", bsa(n)) for n, who in enumerate("ABC", 1)]
    assert rows(house, "batches", "status") == [("answered",)] * 3


def test_an_answer_to_another_batch_is_refused_whole(house, write, answer, shared):
    one, others = write("--patron", "A"), write()
    answer(one)
    position = house.position
    sample = (shared / "fincen/acknowledgement.xml").read_text()
    assert "answers no batch that this ledger keeps" in answer(others, text=sample, status=1)
    assert "does not answer" in answer(others, text=answer_to(one, 7), with_file=True, status=1)
    half = re.sub("<EFilingActivityXML .*?</EFilingActivityXML>", "", answer_to(others, 7), count=1)
    assert "does not answer batch 2" in answer(others, text=half, status=1)
    clashing = answer_to(others, 7).replace(bsa(8), bsa(1))
    assert f"is that of A on {DAY}" in answer(others, text=clashing, status=1)
    edited = others.replace("Zebulon", "Zeb")
    assert "has been edited" in answer(edited, first_id=7, with_file=True, status=1)
    assert house.position == position


def test_files_that_are_not_fincens_are_refused(house, write, answer, tmp_path):
    batch, position = write(), house.position
    whole = answer_to(batch)
    entity = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "batch.xml").as_uri()}">]>'
    for text, said in {
        whole.replace("\n", entity).replace(bsa(1), "&x;"): "DOCTYPE",
        whole[:-9]: "not whole XML",
        "": "not whole XML",
        whole.replace("UTF-8", "EBCDIC-X"): "not whole XML",
        batch: "not an acknowledgement",
        whole.replace('StatusCode="A"', 'StatusCode="R"'): "did not acknowledge",
        whole.replace(bsa(2), bsa(1)): "twice",
        whole.replace(bsa(2), "3.1E+13"): "no BSA id",
    }.items():
        assert "answer.xml: " in (output := answer(batch, text=text, status=1)) and said in output
    assert house.position == position


def test_files_may_be_saved_again_and_the_date_changed(house, write, answer):
    batch = write()
    date = batch.partition("FilingDateText>")[2][:8]
    saved = batch.replace(f">{date}<", ">20260119<").replace("\n", "\r\n").encode("utf-8-sig")
    answer(saved, text=answer_to(batch).replace("UTF-8", "UTF-16").encode("utf-16"), with_file=True)
    assert register(house, "sent late") == [("2026-01-19", False)] * 3


def test_an_error_that_quotes_a_patron_is_stored_without_it(house, write, answer):
    answer(write(), errors={0: [("C33", "000-54-7390 of QUUXWORTHY is invalid")]})
    assert register(house, "errors")[0] == (["C33 Element: ... of ... is invalid"],)


def test_a_test_batch_is_neither_sent_nor_filed(house, write, answer):
    house.submit(FILER | {"id": "test", "tcc": "TBSATEST"})
    assert "C26 Element" in answer(write(), errors={0: [("C26", "Bad")]}, with_file=True)
    assert register(house, "status") == [("overdue",)] * 3


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"last_name": "Quuxley"}, "amend"),
        ({"tax_number": "000-54-0001"}, "amend"),
        ({"birth_date": "1961-02-27"}, "amend"),
        ({"last_name": "QUUXWORTHY", "street": "8 Figment Lane", "id_number": "FAKE1"}, "filed"),
    ],
)
def test_who_the_patron_is_cannot_change_unseen(
    house, vault, details, write, answer, change, status
):
    batch = write()
    vault.set({"A": change})
    answer(batch)
    assert register(house, "status") == [(status,), ("filed",), ("filed",)]
    vault.set({"A": details | {"tax_number": "000547390"}})
    assert register(house, "status")[0] == ("filed",)


def test_details_that_come_after_an_unknown_filing_amend_it(house, enter, vault, write, answer):
    enter("buy_in", amount="12000", patron="D")
    answer(write("--allow-unknown"))
    vault.set({"D": {"last_name": "Found"}})
    assert register(house, "status why")[-1] == ("amend", "the patron's details have been added")
    answer(write("--allow-unknown"), first_id=5)
    vault.set({"D": {"city": "Reno"}})
    assert register(house, "status bsa_id")[-1] == ("amend", bsa(5))


@pytest.mark.parametrize(("change", "status"), [({}, "filed"), ({"first_name": "Zed"}, "amend")])
def test_a_link_amends_only_if_it_gives_another_identity(
    house, enter, vault, details, write, answer, change, status
):
    answer(write())
    vault.set({"Z": details | {"tax_number": "000547390", "id_number": "FAKE1"} | change})
    enter("link_patron", patron="A", same_as="Z")
    assert register(house)[-1] == ("Z", status, bsa(1))


def test_neither_a_link_nor_an_earlier_position_files_twice(pitledger, house, enter, write, answer):
    position, batch = house.position, write()
    enter("link_patron", patron="A", same_as="Z")
    assert "no CTR is due" in pitledger(*BATCH, "--skip-sent", status=1).stderr
    assert write("--as-of", position) == batch
    assert "no kept batch" in pitledger(*BATCH, "--as-of", position - 1, status=1).stderr
    answer(batch)
    assert register(house, "status") == [("filed",)] * 3


def test_an_officer_orders_an_amendment(pitledger, house, passwords, write, answer):
    Staff(house)
    answer(write(), "--user", "compliance")
    order = "ctr", "amend", bsa(2), "--reason", "The address was wrong", "--user"
    assert "role" in pitledger(*order, "auditor", status=1).stderr
    pitledger(*order, "compliance")
    [_, (status, why), _] = register(house, "status why")
    assert status == "amend" and why.endswith("The address was wrong")
    batch = write()
    pitledger(*order, "compliance")
    answer(batch, first_id=4)
    assert register(house)[1] == ("B", "amend", bsa(4)), "the second order came after the batch"
    assert "no standing filing" in pitledger(*order, "compliance", status=1).stderr
    assert projections.verify(house).ok


def test_silence_and_lateness_show(pitledger, house, enter, write, answer):
    batch = write()
    assert register(house, "late why") == [(None, None)] * 3
    pitledger("ctr", "sent", 1)
    assert register(house, "late why") == [(True, None)] * 3
    with freeze_time("2099-01-01"):
        enter("void", of="r3", **WHY)
        [(_, silent), _, (status, why)] = register(house, "status why")
    assert "no answer since" in silent
    assert status == "sent" and "changed after it was sent: void" in why
    answer(batch)
    assert register(house, "status late")[1:] == [("filed", True), ("amend", True)]


def test_a_filing_typed_with_a_later_position_goes_by_its_batch(pitledger, house, enter, write):
    write()
    pitledger("ctr", "sent", 1)
    enter("buy_in", amount="500", patron="A")
    for number, patron in enumerate("AB", 1):
        pitledger("ctr", "filed", DAY, patron, bsa(number), "--position", house.position)
    [(status, why), b, _] = register(house, "status why")
    assert (status, b) == ("amend", ("filed", None)) and why.startswith("late entry")
    signed = "--signed", "a=E1", "--signed", "b=E2", "--reason", "never left"
    pitledger("void", why.partition("void record ")[2].split()[0], *signed, "--yes")
    assert register(house, "status") == [("filed",), ("filed",), ("overdue",)]


def test_a_typed_filing_cannot_amend_anothers_or_share_its_id(
    pitledger, house, enter, write, answer
):
    answer(write())
    enter("buy_in", amount="12000", patron="A", at="2026-01-06T12:00:00")
    filed = "ctr", "filed", "--position", house.position
    said = pitledger(*filed, DAY, "A", bsa(4), "--amends", bsa(2), status=1).stderr
    assert "no standing filing of that day, patron and part" in said
    position, said = house.position, pitledger(*filed, "2026-01-06", "A", bsa(2), status=1).stderr
    assert f"is that of the filing for {DAY}" in said and house.position == position


def test_an_amendment_that_was_sent_counts_though_its_cause_is_undone(house, enter, write, answer):
    first = write("--patron", "A")
    answer(first)
    late = enter("buy_in", amount="500", patron="A")
    amendment = write("--patron", "A")
    enter("void", of=late, **WHY)
    assert register(house)[0] == ("A", "written", bsa(1))
    answer(amendment, first_id=2)
    assert register(house)[0] == ("A", "amend", bsa(2))
    assert "does not answer batch 3" in answer(write("--patron", "A"), first_id=1, status=1)


def test_two_batches_with_no_number_cannot_be_told_apart(pitledger, house, vault, write, answer):
    """As an earlier release wrote them: not kept, and each with the SeqNum 1."""
    files = []
    for patron in "AB":
        plan = plan_batch(vault, PatronOptions(patron=patron), BatchChoices())
        xml = document(plan.filer, plan.ready, plan.sent, 1).xml
        mark = vault.cipher.mark(read_batch(NamedFile("batch", xml)).content)
        written = BatchWritten(mark, plan.position, plan.sent, (BatchedCtr(DAY, patron),))
        with house.writer.appending() as work:
            house.issue(work, [written], "python")
        files.append(xml.decode())
    assert register(house, "status") == [("sent",), ("sent",), ("overdue",)]
    assert "--batch" in answer(files[0], status=1)
    assert "same SeqNums" in answer(files[0], with_file=True, status=1)
    pitledger("ctr", "filed", DAY, "B", bsa(2))
    answer(files[0], with_file=True)
    assert register(house)[:2] == [("A", "filed", bsa(1)), ("B", "filed", bsa(2))]
