"""One person has one identity, and ids that look alike cannot hide a CTR."""

from pathlib import Path

import pytest

import projections
from tests.support.fincen import BATCH, answer_to, bsa
from tests.support.people import Staff, refused
from tests.support.records import DAY, WHY, rows

OTHER = {"last_name": "Xyzzy", "tax_number": "000-54-1234", "id_number": "FAKE1"}


@pytest.fixture
def two(house, enter, vault, details):
    """A is Quuxworthy and Z is Xyzzy. Each has 6,000 in."""
    vault.set({"A": details, "Z": details | OTHER})
    for patron in "AZ":
        enter("buy_in", amount="6000", patron=patron)


def last_names(pitledger):
    full = "--full", "--reason", "a test", "--format", "json"
    return [pitledger("patron", "show", id, *full).json()["last_name"] for id in "AZ"]


@pytest.mark.parametrize(("keep", "name"), [("A", "Quuxworthy"), ("Z", "Xyzzy")])
def test_a_link_shows_the_differences_and_files_under_the_choice(pitledger, house, two, keep, name):
    said = pitledger("link", "A", "Z", status=1).stderr
    assert "last_name (Q*** or X***), tax_number (***7391 or ***1234), id_number" in said
    assert "neither" in pitledger("link", "A", "Z", "--keep", "Q", status=1).stderr
    link = pitledger("link", "A", "Z", "--keep", keep, "--format", "json").json()["record"]
    assert last_names(pitledger) == [name] * 2 and f">{name}<" in pitledger(*BATCH).stdout
    pitledger("void", link, "--reason", "two people", "--signed", "a=E1", "--signed", "b=E2")
    assert last_names(pitledger) == ["Quuxworthy", "Xyzzy"]


@pytest.mark.parametrize("edited", "AZ")
@pytest.mark.parametrize("is_alike", [False, True])
def test_a_name_changed_on_either_id_amends_the_filing(
    pitledger, house, vault, details, two, edited, is_alike
):
    if is_alike:
        vault.set({"Z": details})
    pitledger("link", "A", "Z", *([] if is_alike else ["--keep", "A"]))
    Path("answer.xml").write_text(answer_to(pitledger(*BATCH).stdout))
    pitledger("ctr", "acknowledge", "answer.xml")
    pitledger("patron", "set", edited, "--last-name", "Plugh")
    assert rows(house, "filings", "status identity") == [("amend", "on file")]
    assert last_names(pitledger) == ["Plugh"] * 2 and ">Plugh<" in pitledger(*BATCH).stdout
    assert projections.verify(house).ok


def test_an_imported_link_files_under_neither_until_an_officer_chooses(
    pitledger, house, enter, two
):
    enter("link_patron", patron="A", same_as="Z")
    assert rows(house, "filings", "identity") == [("conflicting",)]
    assert ("conflicting", "Z") in rows(house, "todo", "code id")
    assert (
        "patron choose" in pitledger(*BATCH, "--allow-unknown", "--allow-warnings", status=1).stderr
    )
    for id, name in (("A", "Quuxworthy"), ("Z", "Xyzzy")):
        pitledger("patron", "choose", id)
        assert last_names(pitledger) == [name] * 2
    assert ">Xyzzy<" in pitledger(*BATCH).stdout


def test_a_third_id_conflicts_anew(pitledger, house, enter, vault, details, two):
    pitledger("link", "A", "Z", "--keep", "A")
    vault.set({"M": details | {"last_name": "Third"}})
    assert "identities of M and A differ" in pitledger("link", "M", "Z", status=1).stderr
    link = enter("link_patron", patron="M", same_as="Z")
    assert rows(house, "filings", "identity") == [("conflicting",)]
    enter("void", of=link, **WHY)
    pitledger("link", "M", "Z", "--keep", "Z")
    assert last_names(pitledger) == ["Quuxworthy"] * 2, "Z's identity was that of A by then"


def test_an_erased_identity_does_not_bring_back_one_that_was_set_aside(pitledger, house, two):
    pitledger("link", "A", "Z", "--keep", "A")
    pitledger("patron", "erase", "A", "--reason", "an order", "--override-retention")
    assert rows(house, "filings", "identity") == [("erased",)]
    assert "Z  set aside" in pitledger("patron", "list").stdout


def test_a_roster_does_not_undo_a_choice(pitledger, two):
    pitledger("link", "A", "Z", "--keep", "A")
    Path("same.csv").write_text("patron,last_name\nA,Quuxworthy\nZ,Xyzzy\n")
    assert "0 stored" in pitledger("patron", "load", "same.csv").stdout
    Path("both.csv").write_text("patron,last_name\nA,Quuxworthy\nZ,Plugh\n")
    assert "both.csv:3: an earlier row" in pitledger("patron", "load", "both.csv", status=1).stderr
    assert last_names(pitledger) == ["Quuxworthy"] * 2


def test_an_auditor_cannot_choose_or_learn_of_the_cages_patrons(passwords, house, enter, two):
    enter("cage", table=None, kind="chip_purchase", amount="5", patron="SECRET")
    submit, link = Staff(house).auditor.submit, {"type": "link_patron", "same_as": "Z"}
    said = refused(house, "bad-record", submit, link | {"patron": "A", "keep": "A"})
    assert "compliance officer" in said and "***" not in said
    assert "SECRET" not in refused(house, "unknown-reference", submit, link | {"patron": "SECRE"})
    refused(house, "unknown-reference", submit, link | {"patron": "SECRET"})


def test_an_id_that_no_record_names_is_refused_with_the_near_ones(pitledger, enter):
    for patron in ("K204", "K240", "P7"):
        enter("buy_in", amount="10", patron=patron)
    for command in (
        ("link", "K2O4", "P7"),
        ("link", "P7", "k204"),
        ("case", "open", "K 204", "--text", "x"),
    ):
        near = pitledger(*command, status=1).stderr.partition("did you mean")[2]
        assert "'K204'" in near and "P7" not in near


def lookalikes(ledger):
    return rows(ledger, "alerts", "patrons due", code="lookalike-ids")


def test_ids_that_look_alike_raise_an_alert_until_each_is_decided(pitledger, house, enter):
    for patron, amount in (("k204", 7000), ("K204", 8000), ("K204 ", 7000)):
        enter("buy_in", amount=amount, patron=patron)
    assert not rows(house, "ctr")
    assert lookalikes(house) == [(["K204", "k204", "K204 "], "2026-01-20")]
    [(alert,)] = rows(house, "alerts", "id", code="lookalike-ids")
    pitledger("case", "take", alert)
    pitledger("case", "close", 1, "--text", "nothing odd")
    assert ("lookalike-ids", "2026-01-20", True) in rows(house, "todo", "code due overdue")
    pitledger("patron", "differs", "K204", "k204", "--reason", "two cards")
    assert lookalikes(house)[0][0][:2] == ["K204", "K204 "], "these two are not decided"
    pitledger("link", "K204 ", "K204")
    assert lookalikes(house) == []
    assert rows(house, "ctr", "day patron cash_in") == [(DAY, "K204", "15000.00")]
    [(differs,)] = rows(house, "trail", "record", type="distinguish_patrons")
    pitledger("void", differs, "--reason", "one card", "--signed", "a=E1", "--signed", "b=E2")
    assert lookalikes(house) == [(["K204", "k204"], "2026-01-20")]
    assert projections.verify(house).ok


@pytest.mark.parametrize(
    ("amounts", "other_kind", "is_raised"),
    [
        (("5000", "5000"), "chip_purchase", False),
        (("5000", "5000.01"), "chip_purchase", True),
        (("12000", "1"), "chip_purchase", True),
        (("6000", "6000"), "chip_redemption", False),
        (("12000", "1"), "chip_redemption", False),
    ],
)
def test_the_alert_needs_cash_that_a_ctr_would_miss(house, enter, amounts, other_kind, is_raised):
    enter("cage", table=None, kind="chip_purchase", amount=amounts[0], patron="P7")
    enter("cage", table=None, kind=other_kind, amount=amounts[1], patron="P07")
    assert bool(lookalikes(house)) == is_raised


TWO = "--signed", "a=E1", "--signed", "b=E2"


@pytest.mark.parametrize("typed_under", "AB")
def test_details_entered_during_a_void_link_are_filed_only_once_confirmed(
    pitledger, house, enter, vault, details, typed_under
):
    vault.set({"A": details})
    enter("buy_in", amount="11000", patron="A")
    link = enter("link_patron", patron="A", same_as="B")
    vault.set({typed_under: {"last_name": "Xyzzy"}})
    assert rows(house, "ctr", "identity") == [("on file",)]
    enter("void", of=link, **WHY)
    assert ("unconfirmed", "A") in rows(house, "todo", "code id")
    vault.set({"A": {"last_name": "Quuxworthy"}})
    forced = *BATCH, "--allow-unknown", "--allow-warnings"
    assert "link that is void" in pitledger(*forced, status=1).stderr
    assert "link that is void" in pitledger("patron", "show", "A").stderr
    assert "confirmed" in pitledger("patron", "choose", "A").output
    vault.restore(vault.backup())
    assert ">Quuxworthy<" in pitledger(*BATCH).stdout and projections.verify(house).ok


def test_a_void_link_does_not_turn_a_filing_into_one_on_a_bystander(pitledger, house, enter, two):
    enter("buy_in", amount="5000", patron="A")
    link = enter("link_patron", patron="A", same_as="Z", keep="A")
    Path("answer.xml").write_text(answer_to(pitledger(*BATCH).stdout))
    pitledger("ctr", "acknowledge", "answer.xml")
    enter("void", of=link, **WHY)
    batch = pitledger(*BATCH)
    assert "Xyzzy" not in batch.stdout and "names the person of A" in batch.stderr
    pitledger("ctr", "filed", DAY, "Z", bsa(7), "--amends", bsa(1))
    assert rows(house, "filings", "patron status") == [("A", "written"), ("Z", "filed")]


def test_a_reason_may_not_name_the_people_of_its_act(pitledger, house, enter, two):
    cash = enter("buy_in", amount="10500")
    link = enter("link_patron", patron="Q", same_as="Z")
    enter("file_ctr", table=None, day=DAY, patron="A", bsa_id=bsa(1), position=house.position)
    position = house.position
    for command in (
        ("patron", "differs", "A", "Z", "--reason", "his number is 000-54-1234"),
        ("correct", cash, "--patron", "A", *TWO, "--reason", "Quuxworthy, by the camera"),
        ("void", link, *TWO, "--reason", "this is not Xyzzy"),
        ("ctr", "amend", bsa(1), "--reason", "Quuxworthy moved"),
    ):
        assert "stay in the log" in pitledger(*command, status=1).stderr
    assert house.position == position


def test_an_erasure_says_where_a_linked_ids_identity_is(pitledger, enter, two):
    enter("link_patron", patron="Q", same_as="Z")
    assert "kept under Z" in pitledger("patron", "erase", "Q", "--reason", "x", status=1).stderr


def test_a_second_persons_id_can_look_like_a_patrons(house, enter):
    enter("buy_in", amount="6000", patron="P8")
    enter(
        "name_party",
        table=None,
        of=enter("buy_in", amount="6000", patron="Q"),
        patron="p8",
        role="agent",
    )
    assert lookalikes(house) == [(["P8", "p8"], "2026-01-20")]


def test_ids_with_one_number_have_the_deadline_of_their_ctr(house, vault, details, two):
    vault.set({"Z": details})
    assert rows(house, "alerts", "due", code="same-identity") == [("2026-01-20",)]


def test_a_roster_passes_over_an_employer_and_what_a_ctr_cannot_hold(pitledger, house, vault):
    Path("ids.csv").write_text(
        "Patron,Last Name,Company Name,Gender,Email\n"
        "A,Alder,Acme,Other,none@\nB,Birch,,F,\nC,,Acme,,\n"
    )
    assert pitledger("patron", "load", "ids.csv").stderr.count("is not read in line 2") == 3
    held = [(who.company, who.gender, who.email) for who in vault.unlogged("ABC").values()]
    assert held == [("", "", ""), ("", "female", ""), ("Acme", "", "")]
