"""What someone who has the database and the ledger's key still cannot do."""

from collections import Counter

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import projections
from ledger import Session, Users
from projections.verification import segments
from tests.support import outside_verifier
from tests.support.people import PASSWORD, Staff, make_token, void
from tests.support.posting import LiveTable
from tests.support.records import BANKER_WINS, DAY, WHY
from tests.support.tampering import lines_of, reseal


@pytest.fixture
def staff(passwords, house, enter):
    """Its log ends with a proposed correction of record r1 to 6.00."""
    staff = Staff(house).dual_control()
    staff.spare = enter("buy_in", id="spare", amount=9)
    fix = {"type": "correct", "of": enter("buy_in", amount=5), "amount": 6, "reason": "r"}
    staff.proposal = staff.auditor.submit(fix).proposal
    return staff


def approved(staff):
    staff.auditor2.approve(staff.proposal)
    return lines_of(staff.ledger)


def another_key(staff):
    *events, approval, act = approved(staff)
    forger = Session(staff.ledger, "auditor2", Ed25519PrivateKey.generate())
    approval["signature"] = forger._sign("approve", staff.proposal, events[-1]["content"])
    return [*events, approval, act]


def signed_by(user):
    def forge(staff):
        *events, approval, act = approved(staff)
        signature = getattr(staff, user)._sign("approve", staff.proposal, events[-1]["content"])
        act["signed"]["approver"] = user
        return [*events, approval | {"user": user, "signature": signature}, act]

    return forge


def used_again(staff):
    *events, approval, act = approved(staff)
    return [*events, approval, act, approval | {"record": "again"}, act | {"record": "more"}]


def act_repeated(staff):
    events = approved(staff)
    return [*events, events[-1] | {"record": "more"}]


def moved_to_another_proposal(staff):
    signature = approved(staff)[-2]["signature"]
    staff.auditor2.approve(staff.auditor.submit(void(staff.spare)).proposal)
    events = lines_of(staff.ledger)
    events[-2]["signature"] = signature
    return events


def withdrawn_and_proposed_again(staff):
    staff.auditor.reject(staff.proposal)
    events = lines_of(staff.ledger)
    return [*events, events[-2] | {"record": "again", "stream": f"proposal/{len(events) + 1:015}"}]


def disabled(user):
    def forge(staff):
        *events, approval, act = approved(staff)
        Users(staff.admin).disable(user)
        signing, disabling = lines_of(staff.ledger)[-2:]
        signing["stream"], disabling["proof"] = f"act/{len(events) + 1:015}", len(events) + 1
        return [*events, signing, disabling, approval, act]

    return forge


def act_changed(staff):
    *events, act = approved(staff)
    return [*events, act | {"amount": 600_000}]


def content_changed(staff):
    *events, proposal, approval, act = approved(staff)
    proposal["content"] = proposal["content"].replace('"amount":600', '"amount":600000')
    return [*events, proposal, approval, act | {"amount": 600_000}]


def approval_left_out(staff):
    *events, _, act = approved(staff)
    return [*events, act]


def act_left_out(staff):
    return approved(staff)[:-1]


def merely_stated(staff):
    *events, _, act = approved(staff)
    del act["proof"]
    return [*events, act]


def given_a_new_key(staff):
    events = lines_of(staff.ledger)
    reset = {"type": "user.password_reset.1", "record": "reset", "key": "A" * 43 + "="}
    return [*events, {k: v for k, v in events[2].items() if k != "roles"} | reset]


def enrolled_with_one_half(staff):
    """Whoever has the ledger's key and one half of a code signs with that half twice."""
    staff.enrol("new", ["auditor"])
    *events, enrolled = lines_of(staff.ledger)
    return [*events, enrolled | {"signatures": [enrolled["signatures"][0]] * 2}]


def enrolled_with_another_key(staff):
    staff.enrol("new", ["auditor"])
    *events, enrolled = lines_of(staff.ledger)
    return [*events, enrolled | {"key": "A" * 43 + "="}]


def approvers_half_replaced(staff):
    staff.approved(Users(staff.admin).add("new", ["auditor"]))
    *events, approval, act = lines_of(staff.ledger)
    own = act["halves"][0]
    return [*events, approval | {"half": own}, act | {"halves": [own, own]}]


def token_made_alone(staff):
    make_token(staff.ledger, "pit", ["write"])
    *events, _, _, made = lines_of(staff.ledger)
    del made["proof"]
    return [*events, made]


def renumbered(events):
    versions = Counter()
    for position, event in enumerate(events, 1):
        versions[event["stream"]] += 1
        yield event | {"position": position, "version": versions[event["stream"]]}


@pytest.mark.parametrize(
    ("forge", "words"),
    [
        (another_key, "auditor2 did not sign"),
        (signed_by("auditor"), "own-act"),
        (signed_by("viewer"), "missing-role"),
        (used_again, "was approved by auditor2"),
        (act_repeated, "a signature counts once"),
        (moved_to_another_proposal, "auditor2 did not sign"),
        (withdrawn_and_proposed_again, "not under the id of its act"),
        (disabled("auditor2"), "auditor2 is disabled"),
        (disabled("auditor"), "auditor has been disabled"),
        (act_changed, "amount 600000, where the rules give 600"),
        (content_changed, "auditor did not sign"),
        (approval_left_out, "a signature counts once"),
        (act_left_out, "does not follow"),
        (merely_stated, "approval-required"),
        (given_a_new_key, "approval-required"),
        (enrolled_with_one_half, "did not sign this key"),
        (enrolled_with_another_key, "did not sign this key"),
        (approvers_half_replaced, "admin2 did not sign"),
        (token_made_alone, "approval-required"),
    ],
)
def test_a_well_sealed_forgery_is_caught_here_and_outside(staff, house, tmp_path, forge, words):
    reseal(house, list(renumbered(forge(staff))))
    house.export(tmp_path / "out")
    for verdict in (projections.verify(house), projections.verify_bundle(tmp_path / "out")):
        assert {problem.kind for problem in verdict.problems} == {"rule"}
        assert words in verdict.problems[0].message
    with pytest.raises((AssertionError, InvalidSignature, KeyError)):
        outside_verifier.check(tmp_path / "out")


def test_a_signature_for_another_ledger_is_worth_nothing(staff):
    events = approved(staff)
    outside_verifier.check_people(events)
    events[0]["origin"] += "0"
    with pytest.raises(InvalidSignature):
        outside_verifier.check_people(events)


def test_honest_acts_of_every_kind_pass_here_and_outside(
    staff, house, enter, tmp_path, monkeypatch
):
    def by_two(role, type, **fields):
        proposal = getattr(staff, role).submit({"type": type, **fields}).proposal
        return getattr(staff, f"{role}2").approve(proposal).record

    def entered(type, **fields):
        return staff.clerk.submit(enter.make(type, **fields)).record

    why = {"reason": "r"}
    enter("staff", dealer="E3")
    opener = entered("open_table", chips={"100": 5}, rules={"commission_due": "marked"})
    enter("shuffle", shoe=1, decks=8)
    bet = enter("bet", round=1, on="banker", amount=100, patron="P1", tender="cash")
    enter.deal(1, BANKER_WINS)
    entered(
        "fill",
        slip=1,
        amount=5,
        request=entered("request", kind="fill", amount=5),
        signed=WHY["signed"],
    )
    entered("issue_marker", marker="M1", patron="P1", amount=5)
    by_two("auditor", "void", of=entered("transfer_marker", marker="M1"), **why)
    entered("collect_commission", amount=5, patron="P1")
    live = LiveTable(house)
    live.sent, live.clock = enter.sent, enter.clock
    late = [live("bet", round=1, on="tie", amount=5, tender="cash") for _ in range(2)]
    overpaid = live("cage", kind="marker_payment", marker="M1", amount=50)
    misdealt = live("bet", round=2, on="tie", amount=5)
    live.deal(2, (["2", "2"], ["2", "2"]))
    by_two("auditor", "correct", of=late[0], patron="P1", **why)
    by_two("auditor", "release", of=late[0], **why)
    by_two("auditor", "dismiss", of=late[1], **why)
    by_two("compliance", "dismiss", of=overpaid, **why)
    at_table = {"table": "B1", "at": live.sent[-1]["at"]}
    by_two("auditor", "payout", bet=misdealt, net=-5, **at_table)
    by_two("auditor", "void_round", round=2, shoe=1, day=DAY, **at_table, **why)
    by_two("auditor", "gap", **at_table, **why)
    by_two("auditor", "set_credit_limit", patron="P1", amount=5)
    enter.clock = live.clock
    entered("transfer_marker", marker="M1")
    by_two("auditor", "write_off", marker="M1", amount=1, **why)
    entered("close_table", amount=5)
    entered("count", day=DAY, amount=0)
    by_two("auditor", "correct", of=bet, tender="chips", **why)
    by_two("auditor", "correct", of=opener, to_time="2026-01-04T10:00", **why)
    unnamed, bought = (
        entered("buy_in", amount=5),
        entered("cage", kind="wager", amount=5, patron="P1"),
    )
    by_two("compliance", "correct", of=unnamed, patron="P2", **why)
    by_two("compliance", "correct", of=bought, amount=6, **why)
    party = staff.compliance.submit(
        {"type": "name_party", "of": bought, "patron": "P2", "role": "agent"}
    )
    for record in (
        party.record,
        by_two("compliance", "distinguish_patrons", patron="P1", other="P2", **why),
    ):
        by_two("compliance", "void", of=record, **why)
    by_two(
        "compliance",
        "void",
        of=by_two("compliance", "link_patron", patron="P1", same_as="P2"),
        **why,
    )
    staff.auditor.submit({"type": "close_day", "day": DAY})
    staff.auditor2.reject(staff.proposal, "no")
    late = staff.clerk.submit(enter.make("cage", kind="chip_purchase", amount=5, table=None))
    staff.approved(late, "compliance")
    staff.approved(staff.clerk.submit(enter.make("count", day=DAY, amount=1)), "auditor")
    reset = Users(staff.admin).set_password("clerk")
    staff.holder.enrol("clerk", staff.approved(reset).code + reset.code, PASSWORD)
    make_token(house, "pit", ["write"])
    Users(staff.admin).revoke_tokens("pit")
    Users(staff.admin).disable("admin2")
    staff.approved(Users(staff.admin).add("admin3", ["admin"]), "auditor")
    Users(staff.viewer).set_password("viewer", "another password")
    house.export(tmp_path / "out")
    assert outside_verifier.check(tmp_path / "out")[0] == house.position
    monkeypatch.setattr(segments, "_LONGEST", 3)
    assert projections.verify(house).problems == []
