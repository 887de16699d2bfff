"""`report access`, for an examiner: who had what, and each change with its old value."""

from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from ledger import Users
from tests.support.people import Staff, make_token
from tests.support.records import DAY, rows

BOTH = ["admin", "admin2"]


@pytest.fixture
def staff(passwords, ledger):
    return Staff(ledger).dual_control()


def test_a_role_that_was_taken_away_stays_listed_with_who_ended_it(staff, ledger):
    for roles in (["auditor", "clerk"], ["clerk"], ["auditor"]):
        staff.approved(Users(staff.admin).set_roles("clerk", roles))
    found = rows(ledger, "access", "user role status granted_by ended_by")
    assert [row[1:] for row in found if row[0] == "clerk"] == [
        ("auditor", "active", BOTH, []),
        ("auditor", "ended", BOTH, BOTH),
        ("clerk", "ended", ["python"], BOTH),
    ]


def test_a_period_lists_what_was_held_in_it(staff, ledger):
    def held(days):
        day = (start + timedelta(days)).date().isoformat()
        found = rows(ledger, "access", "user role status", day=day)
        return [row[1:] for row in found if row[0] in ("viewer", "pit")]

    start = datetime.now(UTC).replace(hour=20)
    with freeze_time(start + timedelta(10)):
        staff.approved(Users(staff.admin).set_roles("viewer", ["auditor"]))
        make_token(ledger, "pit", ["write"], "5d")
    with freeze_time(start + timedelta(30)):
        assert held(5) == [("viewer", "active")]
        assert held(10) == [("auditor", "active"), ("viewer", "ended"), ("write", "active")]
        assert held(15) == [("auditor", "active"), ("write", "expired")]
        assert held(20) == [("auditor", "active")]


def test_a_token_is_listed_with_its_makers_and_who_revoked_it(staff, ledger):
    make_token(ledger, "pit", ["write", "read"])
    made = ledger.position
    Users(staff.admin2).revoke_tokens("pit")
    keys = "kind user role status granted_by ended_by signers"
    assert rows(ledger, "access", keys)[-1] == (
        *("token", "pit", "write read", "revoked", BOTH, ["admin2"], "proven"),
    )
    assert rows(ledger, "access", "status", as_of=made)[-1] == ("active",)


def test_each_change_of_a_setting_has_its_old_value_and_its_signers(staff, ledger):
    start = ledger.position
    staff.approved(Users(staff.admin).set_controls(attempts=50, password_days=0))
    for amount in (5000, 9000):
        limit = {"type": "set_credit_limit", "patron": "P1", "amount": amount}
        staff.approved(staff.auditor.submit(limit), "auditor2")
    for ctr in (10_000, 90_000):
        setting = {"type": "set_thresholds", "day": DAY, "regime": "us", "ctr": ctr}
        staff.approved(staff.compliance.submit(setting), "compliance2")

    def changes(role):
        keys = "position subject what was now signed_by"
        found = rows(ledger, "access", keys, by="change", roles=[role])
        return [row[1:] for row in found if row[0] > start]

    auditors = ["auditor", "auditor2"]
    controls = [
        ("controls", "attempts", "5", "50", BOTH),
        ("controls", "password days", "90", "0", BOTH),
    ]
    limits = [
        ("credit limit of P1", "limit", "none", "5000.00", auditors),
        ("credit limit of P1", "limit", "5000.00", "9000.00", auditors),
    ]
    assert (changes("admin"), changes("auditor")) == (controls, controls + limits)
    officers = ["compliance", "compliance2"]
    assert ("thresholds", "ctr", "10000.00", "90000.00", officers) in changes("compliance")


def test_a_reset_stays_listed_after_the_user_has_a_password_again(staff, ledger):
    proposed = Users(staff.admin).set_password("auditor")
    staff.holder.enrol("auditor", proposed.code + staff.approved(proposed).code, "a new password")
    *_, reset, enrolled = rows(ledger, "access", "subject now signed_by", by="change")
    assert reset[::2] == ("user auditor", BOTH) and "one-time code" in reset[1]
    assert enrolled[::2] == ("user auditor", ["auditor"]) and "by the user" in enrolled[1]
