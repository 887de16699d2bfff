"""Each party and field of pp. 87-100 of FinCEN's guide, as the checker judges them."""

import re

import pytest

import projections
from cli.simulator.identities import FILER
from tests.support.fincen import BATCH, texts, today
from tests.support.fincen_checker import errors
from tests.support.records import WHY, rows

OWN, AGENT, PRINCIPAL = "50", "17", "23"
COMPANY = {
    "company": "Acme Junkets Inc",
    "other_name": "Lucky Tours",
    "street": "9 Figment Lane",
    "city": "Nowhere",
    "state": "NV",
    "zip": "00000",
    "country": "US",
    "tax_number": "00-0000099",
    "naics": "561520",
}
MORE = {
    "suffix": "Jr.",
    "gender": "M",
    "other_name": "Zeb Quux",
    "email": "zeb@example.com",
    "player_account": "77-001",
    "deposit_account": "D 5",
    "credit_account": "C9",
}


def people(activity):
    """Each person's code, last name, cash in and cash out."""
    names = "ActivityPartyTypeCode RawEntityIndividualLastName IndividualEntityCashInAmountText"
    names = [*names.split(), "IndividualEntityCashOutAmountText"]
    parties = activity.findall("{*}Party")[5:]
    return [tuple(party.findtext(f".//{{*}}{name}") for name in names) for party in parties]


@pytest.fixture
def cash(enter, vault, details):
    """Enters the cage's cash, and perhaps its second person. Each id's last name is the id."""
    own = {
        id: {"last_name": id, "tax_number": f"0005473{ord(id)}", "id_number": f"F{id}1"}
        for id in "ABR"
    }
    vault.set({id: details | own[id] for id in own} | {"C": COMPANY})

    def cash(patron, amount, kind="chip_purchase", **second):
        record = enter("cage", table=None, kind=kind, amount=amount, patron=patron)
        for role, id in second.items():
            return enter("name_party", table=None, of=record, patron=id, role=role)
        return record

    return cash


@pytest.fixture
def full(pitledger, house, vault, cash):
    """A batch with every field and party."""
    house.submit(FILER | {"id": "again", "trade_name": "The Sage"})
    vault.set({"A": MORE, "R": {"gender": "female"}})
    cash("A", "6000", "deposit")
    cash("A", "6000")
    cash("A", "11000", "credit_advance")
    cash("C", "15000.50", agent="R")
    return pitledger(*BATCH)


def test_all_that_is_known_is_filed(full, checked):
    of_a, of_company = checked(full)
    casino, *_, a = of_a.findall("{*}Party")[2:]
    assert texts(casino, "RawPartyFullName") == [FILER["name"], "The Sage"]
    assert texts(of_a, "PartyNameTypeCode") == ["L", "L", "L", "DBA", "L", "L", "DBA", "L", "AKA"]
    assert texts(a, "RawIndividualNameSuffixText") == ["Jr."]
    assert (texts(a, "MaleGenderIndicator"), texts(a, "UnknownGenderIndicator")) == (["Y"], [])
    assert texts(a, "ElectronicAddressText") == ["zeb@example.com"]
    sides = texts(a, "PartyAccountAssociationTypeCode")
    assert [*zip(texts(a, "AccountNumberText"), sides, strict=True)] == [
        *(("77001", "8"), ("D5", "8")),
        *(("77001", "9"), ("C9", "9")),
    ]
    assert people(of_company) == [
        (AGENT, "R", "15001", None),
        (PRINCIPAL, "Acme Junkets Inc", "15001", None),
    ]
    agent, company = of_company.findall("{*}Party")[5:]
    assert texts(agent, "FemaleGenderIndicator") == ["Y"]
    assert texts(company, "PartyAsEntityOrganizationIndicator") == ["Y"]
    assert texts(company, "PartyIdentificationTypeCode") == ["2"]


def test_the_checker_catches_faults_in_the_new_parties(full):
    entity = "<fc2:PartyAsEntityOrganizationIndicator>Y</fc2:PartyAsEntityOrganizationIndicator>"
    planted = [
        ("C2", "(?<=ActivityPartyTypeCode>)17", "23"),
        ("A2", "(<fc2:MultipleTransactions.*)", rf"\1{entity}"),
        ("A1 C11 C37", entity, ""),
        ("A20", r"(000000099<.*\s*<[^>]*>)2", r"\g<1>1"),
        ("A1", "<fc2:MaleGender.*", ""),
        ("C43", "example.com", "example"),
        ("A22", ">D5<", ">D-5<"),
        ("A22", "561520", "56"),
        ("A6", r'(?<=Activity SeqNum=")\d+', "1"),
    ]
    for codes, old, new in planted:
        assert errors(re.sub(old, new, full.stdout).encode(), today()) == {*codes.split()}, old


def test_cash_counts_for_whoever_handled_it(pitledger, house, cash, checked):
    cash("A", "6000", agent="R")
    assert not rows(house, "ctr")
    cash("R", "6000", principal="B")
    assert rows(house, "filings", "patron cash_in others") == [("R", "12000.00", ["A", "B"])]
    [activity] = checked(pitledger(*BATCH))
    assert people(activity) == [
        (AGENT, "R", "12000", None),
        (PRINCIPAL, "A", "6000", None),
        (PRINCIPAL, "B", "6000", None),
    ]
    assert texts(activity, "MultipleTransactionsPersonsIndividualsIndicator") == ["Y"]
    assert projections.verify(house).ok


def test_cash_counts_for_whom_it_was_handled(pitledger, cash, checked):
    cash("A", "6000")
    cash("R", "5000", principal="A")
    cash("R", "100", "chip_redemption")
    [activity] = checked(pitledger(*BATCH))
    assert people(activity) == [
        (OWN, "A", "6000", None),
        (AGENT, "R", "5000", None),
        (PRINCIPAL, "A", "5000", None),
    ]


def test_a_second_person_amends_a_filing(pitledger, house, enter, vault, cash, answer):
    record = cash("A", "12000")
    answer(pitledger(*BATCH).stdout)
    assert (
        "own patron" in pitledger("ctr", "party", record, "A", "--role", "agent", status=1).stderr
    )
    party = enter("name_party", table=None, of=record, patron="N", role="agent")
    assert (
        "already names N"
        in pitledger("ctr", "party", record, "R", "--role", "agent", status=1).stderr
    )
    [(status, why)] = rows(house, "filings", "status why")
    assert status == "amend" and "who conducted" in why
    assert ("no identity", "N") in rows(house, "todo", "code id")
    answer(pitledger(*BATCH, "--allow-unknown").stdout, first_id=2)
    assert rows(house, "filings", "status") == [("filed",)]
    vault.set({"N": {"last_name": "Found"}})
    assert rows(house, "filings", "why") == [("N's details have been added",)]
    answer(pitledger(*BATCH, "--allow-unknown").stdout, first_id=3)
    enter("void", of=party, **WHY)
    assert rows(house, "filings", "status") == [("amend",)]
    assert projections.verify(house).ok


def test_a_company_cannot_handle_cash(pitledger, cash, checked):
    cash("C", "12000")
    cash("A", "12000", agent="C")
    said = pitledger(*BATCH, status=1).stderr
    assert "name who handled its cash" in said and "only a person can handle cash" in said
    written = pitledger(*BATCH, "--allow-unknown", "--patron", "C", "--day", "2026-01-05", status=1)
    assert "only a person" in written.stderr


def test_a_company_whose_agent_is_not_known(pitledger, cash, checked):
    cash("C", "12000")
    [activity] = checked(pitledger(*BATCH, "--allow-unknown"))
    assert [person[:2] for person in people(activity)] == [
        (AGENT, None),
        (PRINCIPAL, COMPANY["company"]),
    ]
    assert (
        "empty for a company"
        in pitledger("patron", "set", "C", "--first-name", "X", status=1).stderr
    )


@pytest.mark.parametrize("name", ["王", "Иванов", "김", "Ｗａｎｇ", "Wang 😀"])
def test_a_name_in_another_script_keeps_its_ctr_back(pitledger, cash, checked, name):
    assert "Latin letters" in pitledger("patron", "set", "A", "--last-name", name).stderr
    cash("A", "12000")
    assert "A12" in pitledger(*BATCH, status=1).stderr
    pitledger("patron", "set", "A", "--last-name", "Núñez-Þórsson", "--other-name", name)
    [activity] = checked(pitledger(*BATCH))
    assert texts(activity, "RawEntityIndividualLastName") == ["Núñez-Þórsson"]
    assert pitledger("patron", "find", name).stdout.startswith("A ")


@pytest.mark.parametrize(("same_as", "status"), [("A", "amend"), ("R2", "filed")])
def test_a_link_amends_a_filing_only_if_it_changes_who_took_part(
    pitledger, house, enter, cash, answer, same_as, status
):
    cash("A", "16000", agent="R")
    answer(pitledger(*BATCH).stdout)
    enter("link_patron", patron="R", same_as=same_as, keep="A" if same_as == "A" else "R")
    assert rows(house, "filings", "status") == [(status,)]
