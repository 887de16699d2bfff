"""The desk off its main path, as two officers would use it."""

import re
from html import unescape

import pytest

from ledger.identities import Vault
from ledger.values.days import now
from tests.support.browsing import Visitor
from tests.support.fincen import answer_to, bsa
from tests.support.people import PASSWORD
from tests.support.records import Script, rows

LATER = "2026-01-20"


@pytest.fixture(scope="module")
def cash(office):
    send = Script(office.ledger, None, f"{LATER}T10:00:00")
    send.sent += [None] * 500
    return lambda patron, amount: send("cage", kind="chip_purchase", amount=amount, patron=patron)


@pytest.fixture
def officer(office):
    return Visitor(office, "compliance")


def follow(user, page, text):
    found = re.search(rf'href="([^"]+)"[^>]*>\s*{text}\s*<', page.response.text)
    assert found, page.text
    return user.get(unescape(found[1]))


def approve(office):
    second = Visitor(office, "compliance2")
    page = second.get(f"/approvals/{office.ledger.position}")
    assert "carried out" in second.send(page, 1, step="approve", password=PASSWORD).text


def register(office, keys):
    return rows(office.ledger, "filings", keys, day=LATER)


def test_two_officers_name_unnamed_cash_or_file_it_as_unknown(office, officer, cash):
    cash(None, "12500")
    form = follow(officer, officer.get("/todo"), "Name its patron")
    officer.sign(officer.send(form, patron="N1", reason="From the camera"))
    assert register(office, "patron") == [(None,)]
    approve(office)
    assert register(office, "patron") == [("N1",)]
    cash(None, "13000")
    cash(None, "14000")
    each = follow(officer, officer.get("/compliance"), "Name each patron")
    form = follow(officer, each, "File it as unknown")
    officer.sign(officer.send(form, reason="Left before we could ask"))
    approve(office)
    assert ("unknown", "13000.00") in register(office, "identity cash_in")

    plan = officer.get(f"/compliance/batch?day={LATER}")
    assert "Not ready 2" in plan.text and "Ready 1" in plan.text
    written = officer.send(plan, password=PASSWORD)
    assert "holds 1 CTR" in written.text and "N1 has no identity" in written.text
    desk = officer.get("/compliance")
    again = officer.send(follow(officer, desk, "Save it"), password=PASSWORD)
    file = re.compile('href="data:[^"]+"')
    assert file.findall(again.response.text) == file.findall(written.response.text)
    assert (
        "marked as sent"
        in officer.send(follow(officer, again, "Mark as sent"), password=PASSWORD).text
    )
    assert ("sent", "13000.00") in register(office, "status cash_in")


def test_an_officer_corrects_no_more_of_a_tables_cash_than_its_patron(office, officer):
    send = Script(office.ledger, "B1", "2026-01-06T11:00:00")
    send("buy_in", id="nameless", amount="10500")
    [(position,)] = rows(office.ledger, "trail", "position", record="nameless")
    form = officer.get(f"/acts/correct?of={position}")
    assert {"patron", "unknown"} <= {own.get("name") for _, own in form.tags}
    assert "amount" not in dict(form.form()[1])
    act = {"type": "correct", "of": "nameless", "patron": "N2", "amount": "1", "reason": "less"}
    answer = office.http.post(f"{office.url}/v1/acts", json=act, auth=("compliance", PASSWORD))
    assert answer.status_code == 403


def test_look_alike_ids_are_linked_from_their_alert(office, officer, cash, details):
    other = details | {"last_name": "Xyzzy", "tax_number": "000541234", "id_number": "FAKE1"}
    Vault(office.ledger).set({"K204": details, "K204 ": other})
    for patron in ("K204", "K204 "):
        cash(patron, "7000")
    desk = officer.get("/compliance")
    assert "Due if ids are one person 1" in desk.text
    assert (
        "look alike" in follow(officer, officer.get(f"/compliance?day={LATER}"), "Take it up").text
    )
    form = follow(officer, desk, "Link them")
    assert "Last name X*** Q***" in form.text and dict(form.form()[1])["patron"] == "'K204 '"
    assert officer.send(form).marked == ["keep"]
    officer.sign(officer.send(form, keep="K204 "))
    approve(office)
    assert "X***" in officer.get("/identity?patron=K204").text
    assert ("K204", "14000.00") in register(office, "patron cash_in")

    assert "K204" in officer.get("/search?q=xyzzy").text
    assert "K204" not in Visitor(office, "auditor").get("/search?q=xyzzy").text
    written = officer.send(
        officer.get(f"/compliance/batch?day={LATER}&patron=K204"), password=PASSWORD
    )
    assert "holds 1 CTR" in written.text
    [(number,), *_] = rows(office.ledger, "batches", "batch")
    save = {"type": "save_batch", "batch": number}
    xml = office.http.post(
        f"{office.url}/v1/acts", json=save, auth=("compliance", PASSWORD)
    ).json()["xml"]
    files = {"answer": ("answer.xml", answer_to(xml, 5))}
    assert (
        "1 BSA id"
        in officer.send(officer.get("/compliance/answer"), files=files, password=PASSWORD).text
    )
    assert officer.get(f"/search?q={bsa(5)}").path == "/reports/filings"
    assert "Nothing that your" in Visitor(office, "auditor").get(f"/search?q={bsa(5)}").text


@pytest.mark.parametrize(
    ("address", "name"), [("/case/report?id=1", "text"), ("/identity/set?patron=P1", "last_name")]
)
def test_what_was_typed_comes_back_after_signing_in_and_is_in_no_address(office, address, name):
    user, text = Visitor(office, "compliance"), "Narwhal & <b>"
    form, position = user.get(address), office.ledger.position
    office.ledger.database.query("UPDATE sessions SET ends_at = ?", now())
    asked = user.send(form, password=PASSWORD, **{name: text})
    assert "Sign in" in asked.text and PASSWORD not in asked.response.text
    wrong = user.send(asked, user="compliance", password="not the password")
    back = user.send(wrong, user="compliance", password=PASSWORD)
    assert dict(back.form()[1])[name] == text and office.ledger.position == position
    assert "Narwhal" not in str([back.response.url, asked.response.url, office.log()])
    user.send(back, password=PASSWORD)
    assert office.ledger.position > position


def test_settings_open_with_the_values_in_force(officer):
    filer = dict(officer.get("/acts/set_filer").form()[1])
    assert (filer["tcc"], filer["city"]) == ("PDEMO000", "Nowhere")
    thresholds = officer.get("/acts/set_thresholds")
    assert "more than 10,000.00 is reported within 15 calendar days" in thresholds.text
    typed = dict(thresholds.form()[1])
    assert (typed["ctr"], typed["mtl"], typed["due_days"]) == ("10000.00", "3000.00", "")


def test_an_identity_shows_all_its_faults_and_what_a_filing_needs(officer):
    form = officer.get("/identity/set?patron=NEW")
    assert "Last name *" in form.text and "Middle name *" not in form.text
    typed = {"birth_date": "2999-01-01", "country": "Narnia", "tax_number": "12"}
    assert set(officer.send(form, **typed).marked) == {*typed, "password"}


def test_the_desk_and_a_patron_with_only_cage_cash(officer, cash):
    assert "/compliance" in officer.get("/table?table=B1&day=2026-01-05").links
    desk = officer.get("/compliance")
    assert "all days" in desk.text and "Multiple transaction log" not in desk.text
    assert "Case 1 To report" in officer.get("/cases").text
    cash("CAGE1", "50")
    cash("CAGE2", "50")
    page = officer.get("/patron?id=CAGE1&period=all").text
    assert "50.00" in page and not re.search("Nothing was found|Did you mean|no rows", page)
    assert "position" not in dict(officer.get("/acts/file_ctr").form()[1])


def test_what_one_officer_typed_does_not_come_back_to_another(office, officer):
    form = officer.get("/identity/set?patron=P1")
    office.ledger.database.query("UPDATE sessions SET ends_at = ?", now())
    asked = officer.send(form, last_name="Narwhal")
    assert "Narwhal" not in officer.send(asked, user="compliance2", password=PASSWORD).response.text


def test_both_signers_see_what_a_threshold_would_end(office, officer, cash):
    cash("LOW", "10001")
    review = officer.send(officer.get("/acts/set_thresholds"), day=LATER, regime="us", ctr="100000")
    officer.sign(review)
    proposal = f"/approvals/{office.ledger.position}"
    for page in (review, Visitor(office, "compliance2").get(proposal)):
        assert "threshold is 10,000" in page.text and re.search("Ends.*LOW", page.text)
    officer.send(officer.get(proposal), 1, step="reject", password=PASSWORD)


def test_a_mistyped_patron_and_a_companys_agent(office, officer, cash):
    cash("ACME1", "10001")
    cash(None, "10002")
    form = officer.get(f"/acts/correct?of={office.ledger.position}&only=patron")
    assert "amount" not in dict(form.form()[1])
    assert "did you mean 'ACME1'?" in officer.send(form, patron="ACME11", reason="x").text
    Vault(office.ledger).set({"ACME1": {"company": "Acme"}})
    plan = officer.get(f"/compliance/batch?day={LATER}")
    assert "Their part" in follow(officer, plan, "Name a second person").text


def test_a_link_of_two_identities_is_voided_from_their_page(office, officer, cash):
    cash("Y1", "5")
    cash("Y2", "5")
    own = ({"last_name": name} for name in ("Ash", "Oak"))
    link = {"type": "link_patron", "patron": "Y1", "same_as": "Y2"}
    assert office.http.post(
        f"{office.url}/v1/acts", json=link, auth=("compliance", PASSWORD)
    ).is_success
    Vault(office.ledger).set(dict(zip(("Y1", "Y2"), own, strict=True)))
    second = Visitor(office, "compliance2")
    [(proposal,)] = rows(office.ledger, "approvals", "proposal")[-1:]
    page = second.get(f"/approvals/{proposal}")
    assert "Last name A*** O***" in page.text
    second.send(page, 1, step="approve", password=PASSWORD)
    form = follow(officer, officer.get("/identity?patron=Y2"), "Void the link of Y1")
    assert "Y1 is the same person as Y2" in form.text


def test_a_form_that_acted_before_its_session_ended_does_not_come_back(office, officer):
    form = officer.get("/case/note?id=1")
    officer.send(form, text="Once only", password=PASSWORD)
    position = office.ledger.position
    office.ledger.database.query("UPDATE sessions SET ends_at = ?", now())
    asked = officer.send(form, text="Once only", password=PASSWORD)
    back = officer.send(asked, user="compliance", password=PASSWORD)
    assert "done=" in str(back.response.url) and office.ledger.position == position
