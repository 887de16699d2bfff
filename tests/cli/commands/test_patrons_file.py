"""Finding a person, their history, and two ids with one number."""

import pytest

import projections
from ledger import Ledger
from ledger.identities import Vault
from tests.support.fincen import bsa
from tests.support.records import BANKER_WINS, DAY, WHY, rows

OTHER = {"last_name": "Núñez-O'Hara", "first_name": "Ana María", "tax_number": "000-11-2233"}


def matches(ledger, **options):
    return rows(ledger, "alerts", "patrons", code="same-identity", **options)


def test_a_person_is_found_by_name_or_number(pitledger, vault, details):
    vault.set({"A": details, "B": OTHER | {"id_number": "1234567(8)", "phone": "+853 2812 3456"}})
    vault.set({"C": {"last_name": "陳", "first_name": "大文", "phone": "787-555-0142"}})
    for text, found in {
        "陳大文": "C",
        "+1 787 555 0142": "C",
        "quux": "A",
        "maria NUNEZ": "B",
        "ohara": "",
        "Nunez-OHara ana": "",
        "núñez-o'hara, ana": "B",
        "000-54-7391": "A",
        "2233": "B",
        "1234567(8)": "B",
        "2812 3456": "B",
        "zebulon nunez": "",
        "391": "",
        "b": "B",
    }.items():
        result = pitledger("patron", "find", "--format", "json", text)
        assert "".join(row["patron"] for row in result.json()) == found, text
        assert "Quuxworthy" not in result.output


def test_expiry_and_phone_are_loaded_from_a_file(pitledger, vault, tmp_path):
    (tmp_path / "p.csv").write_text(
        "Patron,DOB,Expiration Date,Phone,ID No\nA,25/12/61,03/04/31,1-702-555-0142,A123456(7)\n"
    )
    pitledger("patron", "load", "p.csv")
    who = vault.read(["A"], "a test")["A"]
    assert (who.id_expiry, who.phone, who.id_number) == ("2031-04-03", "7025550142", "A1234567")
    assert "expired" in pitledger("patron", "set", "A", "--id-expiry", "2020-01-01").stderr


def test_addresses_abroad_are_loaded_as_people_write_them(pitledger, vault, tmp_path):
    (tmp_path / "p.csv").write_text(
        "patron,state,country,tax_number\nA,Guam,Guam,\nB,Kowloon,Hong Kong,\n"
        "C,Ontario,Canada,046 454 286\n"
    )
    assert (
        "C: a `tax_number` of nine digits is filed as an SSN"
        in pitledger("patron", "load", "p.csv").stderr
    )
    found = [(who.state, who.country) for who in vault.read([*"ABC"], "a test").values()]
    assert found == [("GU", "GU"), ("", "HK"), ("ON", "CA")]


def test_two_ids_with_one_number_do_not_hide_a_ctr(pitledger, house, enter, vault, details):
    vault.set({"A": details})
    assert (
        "A and B have a tax number"
        in pitledger("patron", "set", "B", "--tax-number", "000547391").stderr
    )
    for patron in "AB":
        enter("buy_in", amount="7000", patron=patron)
    [alert] = rows(house, "alerts", day=DAY)
    assert (alert["code"], alert["day"], alert["patrons"]) == ("same-identity", DAY, ["A", "B"])
    assert f"14,000.00 in on {DAY}, which calls for a CTR" in alert["message"]
    assert f"{alert['message']}." in projections.report(house, "ctr", day=DAY).notes
    assert alert["id"] == rows(house, "alerts", day="today")[0]["id"]
    assert matches(house, day="2026-01-06") == []
    link = enter("link_patron", patron="B", same_as="A")
    assert (matches(house), rows(house, "ctr", "patron cash_in")) == ([], [("A", "14000.00")])
    enter("void", of=link, **WHY)
    assert matches(house) == [(["A", "B"],)]
    vault.set({"B": {"tax_number": "000547392"}})
    assert matches(house) == []
    assert not any("547391" in str(event) for event in house.events())


@pytest.mark.parametrize(
    ("one", "other", "found"),
    [
        ({"id_number": "X77-1", "id_country": "US"}, {"id_number": "x771"}, True),
        (
            {"id_number": "X771", "id_country": "US"},
            {"id_number": "X771", "id_country": "FR"},
            False,
        ),
        ({"tax_number": "999999999"}, {"tax_number": "999999999"}, False),
        ({"id_number": "NONE"}, {"id_number": "NONE"}, False),
        ({"last_name": "Lee"}, {"last_name": "Lee"}, False),
    ],
)
def test_what_counts_as_one_number(house, vault, one, other, found):
    vault.set({"A": one, "B": other})
    assert bool(matches(house)) == found


def test_an_erased_id_leaves_its_match(house, vault, details):
    vault.set(dict.fromkeys("ABC", details))
    vault.erase("B", "asked", override=True)
    assert matches(house) == [(["A", "C"],)]
    assert projections.verify(house).ok


def test_a_released_ledger_says_so_until_its_identities_are_compared(frozen, pitledger, key):
    place = "--db", frozen, "--key", key
    assert "have not been compared" in pitledger(*place, "upgrade").stderr
    assert "pitledger upgrade" in pitledger(*place, "report", "alerts").stdout
    pitledger(*place, "key", "recover", "--reason", "the fixture keeps no signing key")
    pitledger(*place, "upgrade", "--identity-key", "identity.key")
    assert "pitledger upgrade" not in pitledger(*place, "report", "alerts").stdout
    with Ledger.open(frozen, key) as ledger:
        vault = Vault(ledger, key.with_name("identity.key"))
        for fields, status in (({"city": "Elsewhere"}, "filed"), ({"last_name": "New"}, "amend")):
            vault.set({"P1": fields})
            assert rows(ledger, "filings", "status") == [(status,)]


def test_one_history_holds_all_that_a_person_did(house, enter):
    enter.open()("buy_in", amount="9000", patron="A")
    enter("correct", of=enter("buy_in", amount="300", patron="X"), amount="3000", patron="B", **WHY)
    enter("issue_marker", marker="M1", amount="500", patron="A")
    enter("repay_marker", marker="M1", amount="200", tender="cash")
    enter("bet", round=1, on="player", amount="100", patron="B")
    enter.deal(1, BANKER_WINS)
    enter("void", of=enter("cage", kind="deposit", amount="1", patron="A"), **WHY)
    enter("cage", kind="chip_redemption", amount="12000", patron="A")
    enter("buy_in", amount="777", patron="X")
    enter("link_patron", patron="B", same_as="A")
    enter("file_ctr", day=DAY, patron="A", bsa_id=bsa(1), position=house.position)
    found = rows(house, "history", "kind cash_in cash_out what", patron="B")
    assert [row[:3] for row in found] == [
        ("cash", "9000.00", None),
        ("cash", "3000.00", None),
        ("marker", None, None),
        ("marker", "200.00", None),
        ("money", None, None),
        ("cash", None, "12000.00"),
        ("link", None, None),
        *((kind, None, None) for kind in ("play", "alert", "filing")),
    ]
    said = " ".join(row[3] for row in found)
    assert all(text in said for text in ("(void)", "lost 100.00", "minimal-gaming", bsa(1)))
    assert rows(house, "history") == []
