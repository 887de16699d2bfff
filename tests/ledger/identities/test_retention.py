"""The vault itself keeps an identity for five years from the person's last money or filing."""

import pytest
from freezegun import freeze_time

from ledger import Ledger, Refusal
from ledger.identities import Vault
from tests.support.records import WHY, Script

# The identity is set on the first of these days, and each case happens on the second.
FROM_SETTING, FROM_CASE = "2020-01-01", "2021-03-01"
WHO = 'A "庄"'
BUY_IN = "buy_in", {"id": "x", "amount": 5, "patron": WHO}
OTHERS = "buy_in", {"id": "x", "amount": 5, "patron": f"{WHO}2"}
BET = {"id": "b", "round": 1, "on": "tie", "amount": 5, "patron": WHO}
MARKER = "issue_marker", {"marker": "M", "amount": 5, "patron": WHO}
IN_CHIPS = "repay_marker", {"marker": "M", "amount": 5, "tender": "chips"}
TO_CAGE = "transfer_marker", {"marker": "M"}
FRONT_MONEY = "issue_marker", MARKER[1] | {"kind": "front_money"}


def by_wire(kind, amount=5, **more):
    return "cage", {"kind": kind, "amount": amount, "patron": WHO, "tender": "wire", **more}


CASES = {
    "nothing": ([], FROM_SETTING),
    "a buy-in": ([BUY_IN], FROM_CASE),
    "another's buy-in": ([OTHERS], FROM_SETTING),
    "a void buy-in": ([BUY_IN, ("void", {"of": "x", **WHY})], FROM_SETTING),
    "corrected to them": ([OTHERS, ("correct", {"of": "x", "patron": WHO, **WHY})], FROM_CASE),
    "corrected away": ([BUY_IN, ("correct", {"of": "x", "patron": "B", **WHY})], FROM_SETTING),
    "an alias": ([OTHERS, ("link_patron", {"patron": WHO, "same_as": f"{WHO}2"})], FROM_CASE),
    "the cage": ([("cage", {"kind": "withdrawal", "amount": 5, "patron": WHO})], FROM_CASE),
    "a bet in chips": ([("bet", BET)], FROM_SETTING),
    "a bet in cash": ([("bet", BET | {"tender": "cash"})], FROM_CASE),
    "a cancelled one": (
        [("bet", BET | {"tender": "cash"}), ("cancel_bet", {"bet": "b"})],
        FROM_SETTING,
    ),
    "repaid in chips": ([MARKER, IN_CHIPS], FROM_CASE),
    "repaid by wire": ([MARKER, TO_CAGE, by_wire("marker_payment", marker="M")], FROM_CASE),
    "written off": (
        [MARKER, TO_CAGE, ("write_off", {"marker": "M", "amount": 5, **WHY})],
        FROM_CASE,
    ),
    "a void marker": (
        [(MARKER[0], MARKER[1] | {"id": "x"}), ("void", {"of": "x", **WHY})],
        FROM_SETTING,
    ),
    "a deposit that was withdrawn": ([by_wire("deposit"), by_wire("withdrawal")], FROM_CASE),
    "a deposit that was played": ([by_wire("deposit"), FRONT_MONEY], FROM_CASE),
    "a wire out": ([by_wire("funds_transfer_out")], FROM_CASE),
    "repaid in cash": (
        [MARKER, ("repay_marker", {"marker": "M", "amount": 5, "tender": "cash"})],
        FROM_CASE,
    ),
    "a filing": (
        [("file_ctr", {"day": "2016-02-20", "patron": WHO, "bsa_id": "1" * 14, "position": 1})],
        FROM_CASE,
    ),
    "seven years": (
        [("set_thresholds", {"day": "2014-01-01", "ctr": 9, "mtl": 3, "retention_years": 7})],
        "2022-01-01",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_vault_refuses_to_erase_until_retention_is_over(db, key, details, case):
    records, last_day = CASES[case]
    with (
        freeze_time("2015-01-01T12:00:00Z") as clock,
        Ledger.create(db, key, timezone="UTC") as ledger,
    ):
        vault = Vault(ledger)
        vault.set({WHO: details})
        send = Script(ledger, start="2016-03-01T12:00:00").open()
        for type, fields in records:
            send(type, **fields)
        clock.move_to(f"{last_day}T12:00:00Z")
        with pytest.raises(Refusal, match=f"kept until {last_day}") as raised:
            vault.erase(WHO, "asked to")
        assert (raised.value.cause, vault.patrons()) == ("still-retained", [WHO])
        clock.tick(24 * 3600)
        vault.erase(WHO, "asked to")
        assert vault.patrons() == []


OPEN_ACCOUNTS = {
    "a marker": ([MARKER], "owes 5.00"),
    "part of one": ([MARKER, TO_CAGE, by_wire("marker_payment", 2, marker="M")], "owes 3.00"),
    "an alias's marker": (
        [
            (MARKER[0], MARKER[1] | {"patron": "B"}),
            ("link_patron", {"patron": WHO, "same_as": "B"}),
        ],
        "owes 5.00",
    ),
    "a deposit": ([by_wire("deposit"), by_wire("withdrawal", 1)], "has 4.00 on deposit"),
    "front money paid back": ([by_wire("deposit"), FRONT_MONEY, IN_CHIPS], "has 5.00 on deposit"),
    "a marker beside a deposit": ([MARKER, by_wire("deposit")], "owes 5.00 on markers and has 5"),
}


@pytest.mark.parametrize("case", OPEN_ACCOUNTS)
def test_an_identity_is_kept_for_as_long_as_a_debt_or_a_deposit_is_open(tmp_path, details, case):
    records, cause = OPEN_ACCOUNTS[case]
    with (
        freeze_time("2015-01-01T12:00:00Z") as clock,
        Ledger.create(tmp_path / "l.db", timezone="UTC") as ledger,
    ):
        vault = Vault(ledger)
        vault.set({WHO: details})
        send = Script(ledger, start="2016-03-01T12:00:00").open()
        for type, fields in records:
            send(type, **fields)
        clock.move_to("2040-01-01T12:00:00Z")
        with pytest.raises(Refusal, match=cause):
            vault.erase(WHO, "asked to")
        assert vault.patrons() == [WHO]


@pytest.mark.parametrize("case", ["a buy-in", "an alias"])
def test_what_another_writer_adds_just_before_the_erasure_counts(
    db, key, details, case, monkeypatch
):
    *earlier, (type, fields) = CASES[case][0]
    with (
        freeze_time("2015-01-01T12:00:00Z") as clock,
        Ledger.create(db, key, timezone="UTC") as ledger,
        Ledger.open(db, key) as other,
    ):
        vault = Vault(ledger)
        vault.set({WHO: details})
        send = Script(other, start="2016-03-01T12:00:00").open()
        for record in earlier:
            send(record[0], **record[1])
        appending = ledger.writer.appending

        def losing_the_race():
            send(type, **fields)
            return appending()

        monkeypatch.setattr(ledger.writer, "appending", losing_the_race)
        clock.move_to("2020-06-01T12:00:00Z")
        with pytest.raises(Refusal, match=f"kept until {FROM_CASE}"):
            vault.erase(WHO, "asked to")
        assert vault.patrons() == [WHO]
