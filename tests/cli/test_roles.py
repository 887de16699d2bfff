"""Every role against every act, by command, Python and HTTP."""

from itertools import count

import pytest

import projections
from ledger import Refusal, Users
from tests.support.people import PASSWORD, ROLES, Staff, void
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, rows

READERS = "viewer clerk auditor compliance surveillance"
MAY = {
    "void": "auditor",
    "correct": "auditor",
    "correct_round": "auditor",
    "spoil_slip": "auditor",
    "explain": "auditor",
    "close_day": "auditor",
    "link_patron": "auditor compliance",
    "set_thresholds": "compliance",
    **dict.fromkeys(
        ["fill", "open_table", "close_table", "count", "issue_marker", "cage"], "clerk"
    ),
    "approve a void": "auditor",
    "reject a void": "auditor",
    "approve thresholds": "compliance",
    "approve a grant": "admin",
    **dict.fromkeys(["read drop", "read exceptions", "read trail", "read replay"], READERS),
    **dict.fromkeys(["read ctr", "read mtl", "read filings", "read alerts"], "compliance"),
    **dict.fromkeys(["read access", "read approvals"], f"{READERS} admin"),
}
COMMANDS = {
    "void": "void {of} --reason r",
    "correct": "correct {of} --amount 7 --reason r",
    "correct_round": f"correct-round B1 {DAY} 1 1 --player 9H,KD --banker 2C,3S --reason r",
    "explain": "explain {code} {position} --reason r",
    "close_day": "sign-day {day} --yes",
    "link_patron": "link {patron} {same_as}",
    "set_thresholds": "ctr thresholds --day {day} --ctr {ctr} --mtl {mtl}",
}


class ByPython:
    def __init__(self, staff, **_):
        self.staff = staff

    def __call__(self, role, verb, what):
        session = getattr(self.staff, role)
        try:
            if verb != "read":
                getattr(session, verb)(what)
            elif what in ("trail", "replay"):
                getattr(projections, what)(session.ledger, roles=session.roles)
            else:
                projections.report(session.ledger, what, roles=session.roles)
        except Refusal as refusal:
            assert refusal.code == "missing-role"
            return False
        return True


class ByCommand:
    def __init__(self, pitledger, **_):
        self.run = pitledger

    def __call__(self, role, verb, what):
        line = f"{verb} {what}"
        if verb == "read":
            line = what if what in ("trail", "replay") else f"report {what}"
        elif verb == "submit":
            options = [f"--{name} {value}" for name, value in what.items() if name != "type"]
            line = COMMANDS.get(what["type"], f"enter {{type}} {' '.join(options)}").format(**what)
        done = self.run(*line.split(), "--user", role, status=None)
        assert (done.exit_code, "missing-role" in done.stderr) in ((0, False), (1, True))
        return done.exit_code == 0


class ByHttp:
    def __init__(self, staff, serve, **_):
        self.server = serve(staff.ledger.database.address, None)

    def __call__(self, role, verb, what):
        method, path = "POST", f"proposals/{what}/{verb}"
        if verb == "read":
            method, path = "GET", what if what in ("trail", "replay") else f"reports/{what}"
        elif verb == "submit":
            path = "acts?confirm=true"
        body, url = what if verb == "submit" else None, f"{self.server.url}/v1/{path}"
        answer = self.server.http.request(method, url, json=body, auth=(role, PASSWORD))
        assert (answer.status_code, answer.json().get("code")) in (
            (200, None),
            (403, "missing-role"),
        )
        return answer.status_code == 200


@pytest.mark.parametrize("way", [ByCommand, ByPython, ByHttp])
def test_each_role_can_do_its_own_acts_and_no_others(
    passwords, house, enter, pitledger, serve, way
):
    staff, numbers = Staff(house).dual_control(), count(1)
    attempt = way(staff=staff, pitledger=pitledger, serve=serve)
    enter.open().deal(1, BANKER_WINS)
    enter("close_table", amount=1)
    [(uncounted,)] = rows(house, "exceptions", "position", code="uncounted")

    def case(act):
        n, why = next(numbers), {"reason": "r"}
        limits = {"day": DAY, "ctr": 9000 + n, "mtl": 100}
        match act.split():
            case ["read", what]:
                return "read", what
            case [verb, "a", "void"]:
                return verb, staff.auditor2.submit(void(enter("buy_in", amount=5))).proposal
            case [verb, "thresholds"]:
                return verb, staff.compliance2.submit({"type": "set_thresholds", **limits}).proposal
            case [verb, "a", "grant"]:
                return verb, Users(staff.admin2).add(f"u{n}", ["viewer"]).proposal
        cards = dict(zip(("player", "banker"), PLAYER_WINS, strict=True))
        money = {"table": "B2", "amount": 5}
        for patron in ("P0", f"P{n}") if act == "link_patron" else ():
            enter("buy_in", amount=5, patron=patron)
        fields = {
            "void": {"of": enter("buy_in", amount=5), **why},
            "correct": {"of": enter("buy_in", amount=5), "amount": 7, **why},
            "correct_round": {"table": "B1", "day": DAY, "shoe": 1, "round": 1, **cards, **why},
            "spoil_slip": {"kind": "credit", "slip": n, **why},
            "explain": {"code": "uncounted", "position": uncounted, **why},
            "close_day": {"day": DAY},
            "link_patron": {"patron": f"P{n}", "same_as": "P0"},
            "set_thresholds": limits,
            "fill": {"slip": n, **money},
            "count": {"day": "2026-02-01", **money},
            "issue_marker": {"marker": n, "patron": "P1", **money},
            "cage": {"kind": "deposit", "amount": 5},
        }
        return "submit", {"type": act, **fields.get(act, money)}

    for act, allowed in MAY.items():
        for role in ROLES:
            verb, what = case(act)
            before, may = house.position, role in allowed.split()
            assert attempt(role, verb, what) == may, (role, act)
            assert (house.position > before) == (may and verb != "read"), (role, act)
    assert projections.verify(house).problems == []


@pytest.mark.parametrize(
    ("line", "allowed"),
    [
        ("import -", "clerk"),
        ("user add new-{role} --role viewer", "admin"),
        ("user roles compliance2 --role viewer", "admin"),
        ("user password compliance2", "admin"),
        ("user disable compliance2", "admin"),
        ("user backup {role}.json", "admin"),
        ("controls --attempts 9", "admin"),
        ("token create pit --scope read", "admin"),
        ("patron list", "compliance"),
        ("export out-{role}", "compliance"),
        ("prove 1", "compliance"),
        ("feed", READERS),
    ],
)
def test_the_other_commands_need_their_roles(passwords, house, pitledger, line, allowed):
    Staff(house)
    for role in ROLES:
        may = role in allowed.split()
        done = pitledger(*line.format(role=role).split(), "--user", role, status=1 - may, input="")
        assert ("missing-role" in done.stderr) != may


def test_a_clerks_import_cannot_hold_a_void(passwords, house, enter, pitledger):
    Staff(house)
    enter.make("void", of=enter("buy_in", amount=5), reason="r", signed={"a": "E1", "b": "E2"})
    done = pitledger("import", "-", "--user", "clerk", input=enter.jsonl(), status=1)
    assert "missing-role" in done.stderr


def test_only_compliance_sees_the_cages_cash_even_inside_a_signature(passwords, house, pitledger):
    staff = Staff(house).dual_control()
    cash = staff.clerk.submit({"type": "cage", "kind": "wager", "amount": 40404, "patron": "P9"})
    staff.clerk.submit({"type": "cage", "kind": "wager", "amount": 1, "patron": "P8"})
    staff.compliance.submit({"type": "link_patron", "patron": "P9", "same_as": "P8"})
    staff.auditor.submit(void(cash.record))

    def sees(role, *command):
        shown = pitledger(*command, "--user", role, "--format", "json").stdout
        return "40404" in shown or '"P9' in shown or "P9 " in shown

    assert [role for role in ROLES[:-1] if sees(role, "trail")] == ["compliance"]
    assert [role for role in ROLES if sees(role, "report", "approvals")] == [
        "auditor",
        "compliance",
    ]
