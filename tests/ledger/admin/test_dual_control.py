"""Dual control comes on by itself, and no administrator can get round it alone."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

import projections
from ledger import Actor, Ledger, Refusal, Session, Users
from ledger.admin.credentials import current_access
from ledger.aggregates.access import Access
from tests.support.people import PASSWORD, Staff, refused
from tests.support.records import WHY, Script

NEW = "known to the user alone"


@pytest.fixture
def staff(passwords, ledger):
    yield Staff(ledger).dual_control()
    assert projections.verify(ledger).problems == []


def is_on(ledger):
    return current_access(ledger).has_dual_control


@pytest.mark.parametrize("how", ["add", "roles", "enable", "recover"])
def test_the_second_administrator_turns_it_on(passwords, ledger, how):
    users = Users(Actor(ledger))
    users.add("b", ["admin" if how == "enable" else "viewer"], PASSWORD)
    users.add("spare", ["viewer"], PASSWORD)
    with pytest.MonkeyPatch.context() as patch:
        # Only an earlier release could leave a ledger so.
        patch.setattr(Access, "is_due_dual_control", False)
        users.add("a", ["admin"], PASSWORD)
        if how == "enable":
            users.disable("b")
    assert not is_on(ledger)
    {
        "add": lambda: users.add("c", ["admin"], PASSWORD),
        "roles": lambda: users.set_roles("b", ["admin"]),
        "enable": lambda: users.enable("b"),
        "recover": lambda: users.recover("b", PASSWORD, "lost"),
    }[how]()
    assert is_on(ledger) and projections.verify(ledger).ok


def test_asking_for_it_once_it_is_on_changes_nothing(passwords, house, pitledger):
    pitledger("user", "add", "a", "--role", "admin")
    assert "dual control is now on" in pitledger("user", "add", "b", "--role", "admin").stderr
    before = house.position
    pitledger("controls", "--dual-control", "on")
    assert house.position == before


def test_it_stays_off_once_two_have_turned_it_off_and_verify_names_each_period(staff, ledger):
    on = ledger.position
    off = staff.approved(Users(staff.admin).set_controls(dual_control="off")).position
    staff.holder.add("admin3", ["admin"], PASSWORD)
    periods = projections.verify(ledger).dual_control_off
    assert [(one.position, one.end_position) for one in periods] == [(1, on), (off, None)]
    again = staff.holder.set_controls(dual_control="on").position
    assert projections.verify(ledger).dual_control_off[-1].end_position == again


@pytest.fixture
def released(passwords, stored, monkeypatch):
    """Two administrators, and dual control never set."""
    with monkeypatch.context() as patch:
        patch.setattr(Access, "is_due_dual_control", False)
        Staff(stored).dual_control()
    stored.database.query("DROP TABLE guesses")
    return stored


def test_an_upgrade_turns_it_on(released, on_stored):
    assert "Dual control is now on" in on_stored("upgrade").stdout
    assert is_on(released) and "is up to date" in on_stored("upgrade").stdout
    assert projections.verify(released).ok


def test_so_does_the_first_write_to_a_ledger_that_was_only_restored(released, pitledger, key):
    released.export("bundle")
    pitledger("restore", "bundle")
    shutil.copy(key, "pitledger.db.key")
    with Ledger.open("pitledger.db") as restored:
        send = Script(restored)
        assert not is_on(restored)
        with pytest.raises(Refusal, match="approval-required"):
            send("spoil_slip", kind="fill", slip=1, **WHY)
        assert is_on(restored) and projections.verify(restored).ok


def test_a_lost_key_can_still_be_recovered_before_it_is_on(
    passwords, house, pitledger, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(Access, "is_due_dual_control", False)
        Staff(house).dual_control()
    house.keys.path.unlink()
    pitledger("key", "recover", "--reason", "lost")
    assert is_on(house) and projections.verify(house).ok


def test_no_administrator_may_give_a_password(staff, ledger):
    admin = Users(staff.admin)
    refused(ledger, "approval-required", admin.add, "new", ["auditor"], NEW)
    refused(ledger, "approval-required", admin.set_password, "auditor", NEW)


@pytest.mark.parametrize("user", ["new", "auditor"])
def test_a_user_enrols_once_with_both_halves_and_with_nothing_less(staff, ledger, user):
    admin, enrol = Users(staff.admin), staff.holder.enrol
    proposed = admin.add(user, ["auditor"]) if user == "new" else admin.set_password(user)
    refused(ledger, "wrong-code", enrol, user, proposed.code, NEW)
    first, second = proposed.code, staff.approved(proposed).code
    for password in (PASSWORD, first, second, first + second, ""):
        refused(ledger, "wrong-password", Session.sign_in, ledger, user, password)
    for code in (first, second, first + first, second + second, first + second[:-1], ""):
        refused(ledger, "wrong-code", enrol, user, code, NEW)
    refused(ledger, "wrong-code", enrol, "clerk", first + second, NEW)
    refused(ledger, "bad-record", enrol, user, first + second, "short")
    enrol(user, f" {second.lower()}\n{first.replace('-', ' ').replace('0', 'O')} ", NEW)
    assert Session.sign_in(ledger, user, NEW).roles == {"auditor"}
    refused(ledger, "wrong-code", enrol, user, first + second, "another password")
    stored = str([*ledger.events(), ledger.database.query("SELECT * FROM credentials")])
    assert not any(half.replace("-", "") in stored.replace("-", "") for half in (first, second))


def test_a_code_lasts_seven_days_and_ends_with_the_next_reset(staff, ledger):
    def new_code():
        proposed = Users(staff.admin).set_password("clerk")
        return proposed.code + staff.approved(proposed).code

    old, code = new_code(), new_code()
    refused(ledger, "wrong-code", staff.holder.enrol, "clerk", old, NEW)
    with freeze_time(datetime.now(UTC) + timedelta(days=7, minutes=1)):
        assert "7 days" in refused(ledger, "wrong-code", staff.holder.enrol, "clerk", code, NEW)
    with freeze_time(datetime.now(UTC) + timedelta(days=6)):
        staff.holder.enrol("clerk", code, NEW)


def test_the_commands_give_each_person_their_half(passwords, house, pitledger, monkeypatch):
    Staff(house).dual_control()
    as_json = "--format", "json"
    proposed = pitledger(
        "user", "add", "new", "--role", "clerk", "--user", "admin", *as_json
    ).json()
    said = pitledger("approve", proposed["proposal"], "--user", "admin2").stdout
    assert proposed["code_half"] not in said and "enrolling" in pitledger("user", "list").stdout
    second = said.split("code is ")[1].split()[0]
    monkeypatch.delenv("PITLEDGER_NEW_PASSWORD")
    typed = pitledger(
        "user", "enrol", "new", input=f"{proposed['code_half']} {second}\n{NEW}\n{NEW}\n"
    )
    assert second not in typed.output and Session.sign_in(house, "new", NEW).roles == {"clerk"}


def test_the_last_administrator_cannot_be_removed(passwords, ledger):
    staff = Staff(ledger)
    for who in (staff.holder, Users(staff.admin)):
        assert "last administrator" in refused(ledger, "bad-record", who.disable, "admin")
        refused(ledger, "bad-record", who.set_roles, "admin", ["auditor"])
    Users(staff.dual_control().admin).disable("admin2")
    refused(ledger, "bad-record", Users(staff.admin).disable, "admin")


@pytest.mark.parametrize("approver", ["auditor", "compliance"])
def test_a_lone_administrator_gets_a_second_with_another_offices_approval(staff, ledger, approver):
    admin = Users(staff.admin)
    admin.disable("admin2")
    for other in (
        admin.add("puppet", ["auditor"]),
        admin.add("both", ["admin", "auditor"]),
        admin.set_roles("admin", ["admin", "auditor"]),
        admin.set_password("clerk"),
        admin.set_controls(dual_control="off"),
        admin.make_token("pit", ["write"])[1],
    ):
        refused(ledger, "missing-role", staff.approved, other, approver)
    own = admin.set_roles(approver, [approver, "admin"])
    refused(ledger, "own-act", staff.approved, own, approver)
    proposed = admin.add("admin3", ["admin"])
    refused(ledger, "missing-role", staff.approved, proposed, "clerk")
    code = proposed.code + staff.approved(proposed, approver).code
    refused(ledger, "bad-record", admin.disable, "admin")
    staff.holder.enrol("admin3", code, PASSWORD)
    refused(ledger, "missing-role", staff.approved, admin.add("admin4", ["admin"]), approver)


def test_one_of_two_administrators_who_forgets_a_password_gets_a_new_code(staff, ledger):
    proposed = Users(staff.admin).set_password("admin2")
    staff.holder.enrol("admin2", proposed.code + staff.approved(proposed, "auditor").code, NEW)
    assert Session.sign_in(ledger, "admin2", NEW).roles == {"admin"}


def test_an_identity_that_must_be_kept_is_erased_only_by_two(passwords, house, vault, pitledger):
    def erase(*user, **how):
        return pitledger(
            "patron", "erase", "P1", "--reason=r", "--override-retention", *user, **how
        )

    def allow():
        assert "Proposed" in erase("--user", "compliance").stdout and vault.patrons() == ["P1"]
        staff.compliance2.approve(house.position)

    staff = Staff(house).dual_control()
    vault.set({"P1": {"city": "Reno"}})
    assert "approval-required" in erase(status=1).stderr
    allow()
    vault.set({"P1": {"city": "Elko"}})
    allow()
    erase("--user", "compliance")
    assert vault.patrons() == [] and projections.verify(house).ok


def test_nor_does_one_officer_lose_it_by_clearing_or_overwriting_it(house, vault, pitledger):
    vault.set({"P1": {"last_name": "Quuxworthy", "city": "Reno"}})
    pitledger("patron", "set", "P1", "--last-name", "")
    pitledger("patron", "set", "P1", "--city", "Junk")
    assert "Quuxworthy" not in pitledger("patron", "show", "P1").stdout
    said = pitledger("patron", "show", "P1", "--full", "--reason", "r").stdout
    assert "last name was Quuxworthy until" in said and "city was Reno until" in said
