"""Passwords, lock-out, expiry, and the record of who may do what."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

import projections
from ledger import Actor, Ledger, Refusal, Session, Users
from tests.support.people import PASSWORD, Staff, void
from tests.support.records import rows

NEW = "another good password"


@pytest.fixture
def staff(passwords, stored):
    return Staff(stored)


def refusal(ledger, user, password):
    with pytest.raises(Refusal) as raised:
        Session.sign_in(ledger, user, password)
    return raised.value.code


def later(**span):
    return freeze_time(datetime.now(UTC) + timedelta(**span))


def test_a_key_is_kept_under_argon2id_at_the_cost_that_rfc_9106_recommends(ledger):
    Users(Actor(ledger)).add("ann", ["viewer"], "caf\u00e9 au lait")
    [(locked,)] = ledger.database.query("SELECT locked_key FROM credentials")
    assert json.loads(locked)["cost"] == [65536, 3, 4]
    assert Session.sign_in(ledger, "ann", "cafe\u0301 au lait").roles == {"viewer"}
    assert "lait" not in locked + str(rows(ledger, "trail"))


def test_wrong_passwords_store_only_their_count_and_lock_the_user_out_for_a_while(staff, stored):
    before = stored.position
    assert [refusal(stored, "auditor", "no") for _ in range(4)] == ["wrong-password"] * 4
    assert staff.auditor.user == "auditor"
    assert [refusal(stored, "auditor", "no") for _ in range(5)] == ["wrong-password"] * 5
    assert {refusal(stored, "auditor", tried) for tried in ("no", PASSWORD)} == {"locked-out"}
    assert refusal(stored, "nobody", PASSWORD) == "wrong-password"
    assert (stored.position, staff.auditor2.user) == (before, "auditor2")
    with later(minutes=29):
        assert refusal(stored, "auditor", PASSWORD) == "locked-out"
    with later(minutes=31):
        assert staff.auditor.user == "auditor"


def test_a_reset_ends_a_lock_out_and_the_old_password(staff, stored):
    staff.holder.set_controls(attempts=1)
    old = staff.clerk
    refusal(stored, "clerk", "no")
    Users(staff.admin).set_password("clerk", NEW)
    assert Session.sign_in(stored, "clerk", NEW).roles == {"clerk"}
    assert refusal(stored, "clerk", PASSWORD) == "wrong-password"
    with pytest.raises(Refusal, match="bad-signature"):
        old.submit({"type": "buy_in", "table": "B1", "amount": 5})
    assert stored.database.query("SELECT count(*) FROM credentials") == [(8,)]


def test_an_expired_password_can_only_be_changed_and_that_needs_no_approval(
    staff, stored, on_stored, monkeypatch
):
    staff.dual_control()
    with later(days=89):
        on_stored("report", "drop", "--user", "viewer")
    with later(days=91):
        assert (
            "password-expired" in on_stored("report", "drop", "--user", "viewer", status=1).stderr
        )
        assert (
            "password-expired"
            in on_stored("user", "password", "clerk", "--user", "admin", status=1).stderr
        )
        assert (
            "present password" in on_stored("user", "password", "--user", "viewer", status=1).stderr
        )
        monkeypatch.setenv("PITLEDGER_NEW_PASSWORD", "short")
        assert "8 characters" in on_stored("user", "password", "--user", "viewer", status=1).stderr
        monkeypatch.setenv("PITLEDGER_NEW_PASSWORD", NEW)
        on_stored("user", "password", "--user", "viewer")
        assert Session.sign_in(stored, "viewer", NEW).roles == {"viewer"}


def test_passwords_are_asked_for_and_not_shown(passwords, house, pitledger, monkeypatch):
    monkeypatch.delenv("PITLEDGER_PASSWORD")
    monkeypatch.delenv("PITLEDGER_NEW_PASSWORD")
    added = pitledger("user", "add", "ann", "--role", "viewer,clerk", input=f"{NEW}\n{NEW}\n")
    listed = pitledger("user", "list", "--user", "ann", "--format", "json", input=f"{NEW}\n")
    assert listed.json() == [{"user": "ann", "roles": ["clerk", "viewer"], "status": "active"}]
    assert NEW not in added.output + listed.output


@pytest.mark.parametrize("id", ["Auditor", "a b", "a:b", "a\n", "", "-a", "аuditor", "a" * 65])
def test_an_id_that_could_pass_for_another_is_refused(passwords, ledger, id):
    with pytest.raises(Refusal):
        Staff(ledger).holder.add(id, ["viewer"], PASSWORD)
    assert ledger.database.query("SELECT count(*) FROM credentials") == [(8,)]


def test_the_access_report_says_since_when_and_on_whose_word(staff, stored):
    def clerk(**options):
        keys = "user role status granted_by signers position"
        return [row[1:] for row in rows(stored, "access", keys, **options) if row[0] == "clerk"]

    staff.dual_control()
    grant = Users(staff.admin).set_roles("clerk", ["clerk", "viewer"])
    at = staff.admin2.approve(grant.proposal).position
    Users(staff.admin2).disable("clerk")
    assert clerk() == [
        ("clerk", "disabled", ["python"], "stated", 3),
        ("viewer", "disabled", ["admin", "admin2"], "proven", at),
    ]
    assert clerk(as_of=grant.proposal) == [("clerk", "active", ["python"], "stated", 3)]
    assert refusal(stored, "clerk", PASSWORD) == "user-disabled"
    staff.admin.approve(Users(staff.admin2).enable("clerk").proposal)
    assert staff.clerk.roles == {"clerk", "viewer"}


def test_the_keys_holder_recovers_an_administrator_and_verify_warns_for_ever(
    staff, stored, on_stored
):
    staff.dual_control()
    on_stored("user", "recover", "auditor", "--reason", "both left")
    assert staff.auditor.roles == {"admin"}
    on_stored("export", "out")
    for verdict in (projections.verify(stored), projections.verify_bundle("out")):
        assert verdict.ok and "auditor an administrator" in verdict.warnings[0]


def test_users_move_with_a_backup(staff, stored, on_stored, pitledger, new_db, key):
    entered = staff.clerk.submit({"type": "buy_in", "table": "B1", "amount": 5})
    proposal = staff.auditor.submit(void(entered.record)).proposal
    on_stored("user", "backup", "users.json")
    Users(staff.viewer).set_password("viewer", NEW)
    on_stored("export", "out")
    moved = "--db", new_db("sqlite"), "--key", key
    pitledger(*moved, "restore", "out")
    assert "user restore" in pitledger(*moved, "user", "list", "--user", "clerk", status=3).stderr
    said = pitledger(*moved, "user", "restore", "users.json").stdout
    assert "7 restored" in said and said.endswith("reset: viewer\n")
    pitledger(*moved, "approve", proposal, "--user", "auditor2")
    Ledger.create("other.db", timezone="UTC").close()
    assert (
        "another ledger"
        in pitledger("user", "restore", "users.json", "--db=other.db", status=1).stderr
    )


def test_a_released_ledger_takes_users_and_dual_control(passwords, frozen, pitledger, key):
    def run(line, **how):
        return pitledger("--db", frozen, "--key", key, *line.split(), **how)

    if "://" in str(frozen):
        assert "pitledger upgrade" in run("user add a --role auditor", status=3).stderr
        run("upgrade")
    run("key recover --reason none-kept")
    for line in ("user add a --role auditor", "user add b --role auditor"):
        run(line)
    run("controls --dual-control on")
    assert run("import day.jsonl --format json").json()["accepted"] == 0
    run("verify")
