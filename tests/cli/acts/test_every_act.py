"""Every act, right and wrong, through every interface, as every role."""

import re
from typing import NamedTuple

import pytest

from cli.actions.ctr_batch import write_batch
from cli.actions.ctr_readiness import BatchChoices
from cli.actions.journal_files import export_journal
from ledger import Session
from ledger.acts import ACTS
from ledger.admin.tokens import Tokens
from ledger.identities import Vault
from projections.descriptions.sentences import sentence
from projections.reports.query import PatronOptions
from tests.support.interfaces import DONE, ByCommand, ByForm, ByRoute, InPython
from tests.support.people import PASSWORD, ROLES, Staff, make_token
from tests.support.posting import LiveTable
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, SLIP, Script, rows
from tests.support.taking_back import imported

NEXT = "2026-01-06"
AT = {"table": "B2", "at": f"{NEXT}T12:00"}
ROUND = {"table": "B1", "day": DAY, "shoe": "1"}
PROGRAM = {"program": "T1", "at": AT["at"]}
WHY = {"reason": "a reason"}
BSA_ID = "31000012345678"
ONE, TWO = "recorded", "proposed"


class Trial(NamedTuple):
    roles: str
    """Who may do it, by the manual."""
    outcome: str
    """Under dual control."""
    right: dict
    says: str
    """A part of the sentence of what it records."""
    wrong: dict
    """What is changed to make it wrong."""
    code: str


def clerks(right, says, wrong, code="bad-record", outcome=ONE):
    return Trial("clerk", outcome, right, says, wrong, code)


def in_case(number, right, wrong=None, code="unknown-reference"):
    right, wrong = {"case": number, **right}, wrong or {"case": 99}
    return Trial("compliance", ONE, right, "An entry in a case was sealed", wrong, code)


def trials(at):
    """In an order in which each can be done. `at` has the positions and ids that some need."""
    gone = "unknown-reference"
    no_table, no_record, cents = {"table": "B9"}, {"of": "none"}, {"amount": "1.005"}
    note, nobody, no_import = {"text": "a note"}, {"user": "nobody"}, {"import_id": 9}
    return {
        "open_table": clerks(
            AT | {"at": f"{NEXT}T11:00", "chips": {"100": 500}}, "with 50000.00", cents
        ),
        "buy_in": clerks(AT | {"amount": "300", "patron": "P1"}, "300.00", {"at": "noon"}),
        "request": clerks(
            AT | {"kind": "fill", "amount": "70"}, "A fill of 70.00 was requested", cents
        ),
        "fill": clerks(
            AT | {"slip": 1, "amount": "200", "signed": SLIP},
            "200.00 on slip 1",
            {"request": "none"},
            gone,
        ),
        "credit": clerks(
            AT | {"slip": 1, "amount": "100", "signed": SLIP}, "A credit of 100.00", cents
        ),
        "acknowledge_request": clerks(
            {"at": AT["at"], "request": "asked"},
            "asked was acknowledged",
            {"request": "none"},
            gone,
        ),
        "decline_request": clerks(
            {"at": AT["at"], "request": "asked2"} | WHY,
            "declined: a reason",
            {"request": "none"},
            gone,
        ),
        "issue_marker": clerks(AT | {"marker": "M1", "patron": "P1", "amount": "900"}, "M1", cents),
        "repay_marker": clerks(
            AT | {"marker": "M1", "tender": "chips", "amount": "100"},
            "100.00",
            {"amount": "901"},
            "over-repayment",
            TWO,
        ),
        "transfer_marker": clerks(AT | {"marker": "M1"}, "M1", {"marker": "M9"}, gone),
        "collect_commission": clerks(
            {"table": "B3", "at": AT["at"], "patron": "P2", "amount": "2"},
            "2.00 was collected",
            cents,
        ),
        "waive_commission": clerks(
            {"table": "B3", "at": AT["at"], "patron": "P2", "amount": "3"}, "3.00 was waived", cents
        ),
        "cage": clerks(
            {"at": AT["at"], "kind": "chip_purchase", "amount": "40"}, "of 40.00", {"amount": "-4"}
        ),
        "pay_goodwill": clerks(AT | {"amount": "20"} | WHY, "Goodwill of 20.00", cents),
        "cage_copy": clerks(
            AT | {"kind": "fill", "number": "7", "amount": "200"},
            "copy of fill 7 says 200.00",
            {"number": "seven"},
        ),
        "apply_payment": Trial(
            "clerk auditor",
            TWO,
            {"of": "unnamed", "marker": "M1", "amount": "2"},
            "applied to marker M1",
            {"marker": "M9"},
            gone,
        ),
        "return_check": Trial(
            "clerk auditor", TWO, {"of": "check", "amount": "2"}, "of 2.00", no_record, gone
        ),
        "opening_balance": Trial(
            "clerk auditor",
            TWO,
            {"kind": "front_money", "patron": "P5", "amount": "70"},
            "balance of 70.00",
            cents,
            "bad-record",
        ),
        "set_free_items": Trial(
            "auditor", TWO, {"day": NEXT, "in_drop": True}, "part of", {"day": "soon"}, "bad-record"
        ),
        "define_chip_set": Trial(
            "auditor",
            TWO,
            {"name": "NN", "kind": "rolling"},
            "NN was defined",
            {"name": "cash"},
            "bad-record",
        ),
        "set_rebate_cap": Trial(
            "auditor", TWO, {"rate": "0.0125", "day": DAY}, "1.25%", {"rate": "2"}, "bad-record"
        ),
        "open_program": clerks(
            PROGRAM | {"patron": "K1", "basis": "turnover", "rate": "0.011"}, "1.1%", {"rate": "2"}
        ),
        "buy_rolling": clerks(PROGRAM | {"amount": "900", "tender": "wire"}, "900.00", cents),
        "return_rolling": clerks(
            PROGRAM | {"amount": "100"}, "100.00", {"amount": "901"}, "over-repayment"
        ),
        "settle_program": Trial(
            "clerk auditor", TWO, PROGRAM, "a rebate of 8.80", {"program": "T9"}, gone
        ),
        "change_rules": clerks(
            AT | {"rules": {"max": "750"}}, "maximum 750.00", no_table, "table-not-open"
        ),
        "close_table": clerks(
            AT | {"at": f"{NEXT}T13:00", "amount": "49000"}, "49000.00", no_table, "table-not-open"
        ),
        "count": clerks(
            AT | {"at": f"{NEXT}T14:00", "day": NEXT, "amount": "300"}, "300.00", {"day": "soon"}
        ),
        "not_opened": clerks(
            {"table": "B1", "at": AT["at"], "day": NEXT}, "B1 was marked as not", {"day": "soon"}
        ),
        "void": Trial("auditor", TWO, {"of": "twice"} | WHY, "twice was voided", no_record, gone),
        "correct": Trial(
            "auditor", TWO, {"of": "typo", "amount": "21"} | WHY, "21.00", no_record, gone
        ),
        "undo_void": Trial(
            "auditor", TWO, {"of": "twice"} | WHY, "record twice was undone", no_record, gone
        ),
        "void_import": Trial(
            "auditor",
            TWO,
            {"import_id": 1} | WHY,
            "Import 1, of a.jsonl, was taken",
            no_import,
            gone,
        ),
        "restore_import": Trial(
            "auditor", TWO, {"import_id": 1} | WHY, "was restored: a reason", no_import, gone
        ),
        "explain": Trial(
            "auditor",
            ONE,
            {"code": "misdeal", "position": at["misdeal"]} | WHY,
            "is explained: a reason",
            {"position": 1},
            gone,
        ),
        "spoil_slip": Trial(
            "auditor",
            TWO,
            {"kind": "fill", "slip": 2} | WHY,
            "slip 2 was spoiled",
            {"slip": -2},
            "bad-record",
        ),
        "correct_round": Trial(
            "auditor",
            TWO,
            ROUND | {"round": 1, "player": BANKER_WINS[0], "banker": BANKER_WINS[1]} | WHY,
            "Round 1",
            {"player": ["XX", "2H"]},
            "bad-record",
        ),
        "void_round": Trial(
            "auditor",
            TWO,
            ROUND | {"round": 2} | WHY,
            "Round 2 of shoe 1 was voided",
            {"shoe": "9"},
            gone,
        ),
        "payout": Trial(
            "auditor", TWO, {"bet": "won", "net": "-12"}, "-12.00", {"bet": "none"}, gone
        ),
        "gap": Trial(
            "auditor", TWO, AT | {"table": "B3"} | WHY, "a reason", no_table, "table-not-open"
        ),
        "release": Trial("auditor", TWO, {"of": "tardy"} | WHY, "tardy", no_record, gone),
        "dismiss": Trial("auditor", TWO, {"of": "tardy2"} | WHY, "tardy2", no_record, gone),
        "set_credit_limit": Trial(
            "auditor", TWO, {"patron": "P1", "amount": "5000"}, "5000.00", cents, "bad-record"
        ),
        "write_off": Trial(
            "auditor",
            TWO,
            {"at": f"{NEXT}T15:00", "marker": "M1", "amount": "50"} | WHY,
            "50.00",
            {"marker": "M9"},
            gone,
        ),
        "close_day": Trial(
            "auditor", ONE, {"day": DAY}, f"{DAY} was signed off", {"day": NEXT}, "bad-record"
        ),
        "set_table": Trial(
            "auditor",
            TWO,
            {"table": "B2", "day": at["today"], "game": "baccarat", "shifts": ["day", "swing"]},
            "on the shifts day, swing",
            {"shifts": ["day", "Day"]},
            "bad-record",
        ),
        "set_tolerance": Trial(
            "auditor",
            TWO,
            {"code": "cash-variance", "amount": "5", "day": DAY},
            "of up to 5.00",
            cents,
            "bad-record",
        ),
        "set_chart": Trial(
            "auditor",
            TWO,
            {"accounts": ["Income:Tables = 4100"]},
            "4100",
            {"accounts": ["Income:Tabels = 4100"]},
            "bad-record",
        ),
        "mark_posted": Trial(
            "auditor",
            ONE,
            {"month": DAY[:7]},
            "marked as posted",
            {"month": "2025-01"},
            "bad-record",
        ),
        "close_month": Trial(
            "auditor", TWO, {"month": "2025-12"}, "end of 2025-12", {"month": "soon"}, "bad-record"
        ),
        "link_patron": Trial(
            "auditor compliance",
            TWO,
            {"patron": "P7", "same_as": "P8"},
            "P7",
            {"same_as": "P7"},
            "bad-record",
        ),
        "distinguish_patrons": Trial(
            "compliance",
            TWO,
            {"patron": "BIG", "other": "SLY"} | WHY,
            "are different people",
            {"other": "S1Y"},
            gone,
        ),
        "name_party": Trial(
            "compliance",
            ONE,
            {"of": "large", "patron": "R1", "role": "agent"},
            "R1 was named as the agent",
            no_record,
            gone,
        ),
        "save_batch": Trial(
            "compliance", ONE, {"batch": 1}, "batch 1 was saved", {"batch": 9}, gone
        ),
        "mark_sent": Trial("compliance", ONE, {"batch": 1}, "Batch 1 was sent", {"batch": 9}, gone),
        "choose_identity": Trial(
            "compliance", ONE, {"patron": "P8"}, "of P8 was chosen", {"patron": "P0"}, gone
        ),
        "set_thresholds": Trial(
            "compliance",
            TWO,
            {"day": "2026-02-01", "regime": "us", "mtl": "2500"},
            "2026-02-01",
            {"mtl": "1.005"},
            "bad-record",
        ),
        "set_filer": Trial(
            "compliance", ONE, at["filer"], "Other Casino", {"ein": "12"}, "bad-record"
        ),
        "file_ctr": Trial(
            "compliance",
            TWO,
            {"day": DAY, "patron": "BIG", "bsa_id": BSA_ID, "position": at["due"]},
            f"filed as {BSA_ID}",
            {"patron": "NOBODY"},
            gone,
        ),
        "amend_ctr": Trial(
            "compliance",
            ONE,
            {"bsa_id": BSA_ID} | WHY,
            f"for {DAY} was ordered",
            {"bsa_id": "1" * 14},
            gone,
        ),
        "open_case": Trial(
            "compliance",
            ONE,
            {"patron": "BIG"} | note,
            "was sealed",
            {"since": "soon"},
            "bad-record",
        ),
        "take_alert": Trial(
            "compliance", ONE, {"alert": at["alert"]}, "was sealed", {"alert": "none"}, gone
        ),
        "note_case": in_case(1, note),
        "close_case": in_case(1, note),
        "reopen_case": in_case(1, note),
        "report_case": in_case(1, note, {"due": "soon"}, "bad-record"),
        "read_case": in_case(1, {}),
        "file_case": in_case(1, {"bsa_id": "31000087654321"}),
        "unfile_case": in_case(1, note),
        "set_identity": Trial(
            "compliance",
            ONE,
            {"patron": "P9", "last_name": "Quux"},
            "of P9 was set",
            {"birth_date": "2999-01-01"},
            "bad-record",
        ),
        "read_identity": Trial(
            "compliance",
            ONE,
            {"patron": "P9"} | WHY,
            "read in full: a reason",
            {"patron": "P0"},
            gone,
        ),
        "erase_identity": Trial(
            "compliance",
            TWO,
            {"patron": "KEPT", "override_retention": True} | WHY,
            "KEPT was allowed",
            {"patron": "P0"},
            gone,
        ),
        "add_user": Trial(
            "admin",
            TWO,
            {"user": "new", "roles": ["viewer", "clerk"]},
            "User new was added",
            {"user": "no spaces"},
            "bad-record",
        ),
        "set_roles": Trial(
            "admin",
            TWO,
            {"user": "spare", "roles": ["clerk"]},
            "spare were set to clerk",
            nobody,
            gone,
        ),
        "reset_password": Trial(
            "admin", TWO, {"user": "spare"}, "of spare was reset", nobody, gone
        ),
        "disable_user": Trial("admin", ONE, {"user": "spare"}, "spare was disabled", nobody, gone),
        "enable_user": Trial("admin", TWO, {"user": "spare"}, "spare was enabled", nobody, gone),
        "set_controls": Trial(
            "admin",
            TWO,
            {"min_length": 12},
            "passwords of 12 characters",
            {"attempts": 0},
            "bad-record",
        ),
        "make_token": Trial(
            "admin",
            TWO,
            {"name": "pit", "scopes": ["write"]},
            "for pit, with the scopes write",
            {"expires": "soon"},
            "bad-record",
        ),
        "revoke_token": Trial(
            "admin", ONE, {"token": at["token"]}, "of cage was revoked", {"token": "none"}, gone
        ),
    }


@pytest.fixture
def at(passwords, house, details):
    """A ledger under dual control, with something for each act to work on."""
    staff, send = Staff(house), Script(house)
    for user, role in (("spare", "viewer"), ("clerk2", "clerk")):
        staff.holder.add(user, [role], PASSWORD)
    send.open()
    for id, amount in (("twice", 10), ("typo", 12)):
        send("buy_in", id=id, amount=amount)
    for patron, amount in (("BIG", 12000), ("KEPT", 12000), ("SLY", 9900)):
        send("buy_in", patron=patron, amount=amount)
    for patron in ("P7", "P77", "P8"):
        send("buy_in", id="large" if patron == "P7" else patron, patron=patron, amount=1)
    send("cage", table=None, kind="chip_redemption", patron="SLY", amount=9900)
    for round in (1, 2, 3):
        send("bet", id=f"won{round}".rstrip("3"), round=round, on="player", amount=10)
        send.deal(round, PLAYER_WINS)
    send("close_table", amount=1000)
    send("cage", table=None, kind="marker_payment", marker="OLD", patron="P3", amount=5)
    send("cage", id="unnamed", table=None, kind="marker_payment", patron="P1", amount=5)
    send("cage", id="check", table=None, kind="deposit", patron="P3", amount=5, tender="check")
    live = LiveTable(house, "B3", f"{NEXT}T10:00:00")
    live("open_table", id="third", amount=1000, rules={"commission_due": "marked"})
    live("shuffle", id="shuffled", shoe="1", decks=8)
    for id in ("asked", "asked2"):
        live("request", id=id, kind="fill", amount=5)
    live("bet", id="marked", round=1, on="banker", amount=100, patron="P2")
    live.deal(1, BANKER_WINS, id="dealt")
    for id in ("tardy", "tardy2"):
        live("bet", id=id, round=1, on="tie", amount=5)
    live.deal(2, (["4S", "AH"], ["KC", "4D"]), id="misdeal")
    imported(house, [send.make("cage", table=None, kind="chip_purchase", amount=1)])
    Vault(house).set({"KEPT": details, "P8": {"last_name": "Eight"}})
    write_batch(Vault(house), PatronOptions(patron="KEPT"), BatchChoices())
    staff.dual_control()
    program = PROGRAM | {"program": "T0", "patron": "K0"}
    terms = {"id": "T0", "type": "open_program", "basis": "turnover", "rate": "0.01"}
    bought = {"id": "rolled", "type": "buy_rolling", "amount": 880, "tender": "wire"}
    house.submit([program | terms, program | bought])
    make_token(house, "cage", ["feed"])
    export_journal(house, "user:auditor", {"auditor"}, DAY[:7], "csv", by_account=False)
    filer = dict.fromkeys(("name", "street", "city"), "Other Casino")
    filer |= {"ein": "00-0000002", "tcc": "PDEMO000", "state": "NV", "zip": "89109"}
    return {
        "misdeal": rows(house, "exceptions", "position", code="misdeal")[0][0],
        "alert": rows(house, "alerts", "id")[0][0],
        "due": house.position,
        "today": house.calendar.today(),
        "token": Tokens(house).all()[0].id,
        "filer": filer | {"phone": "702-555-0100"},
    }


@pytest.fixture(params=["python", "command", "route", "form"])
def interface(request, at, house, pitledger, serve):
    if request.param == "python":
        return InPython(house)
    if request.param == "command":
        return ByCommand(pitledger)
    server = serve(house.database.address, None, PAGE_NICENESS=0)
    return ByRoute(server) if request.param == "route" else ByForm(server)


def recorded(ledger, position):
    """Whether the act since a position was proposed or recorded, and its sentence."""
    events = [event for event in ledger.events(position) if event.type != "requests.refused.1"]
    if not events:
        return None, ""
    outcome = TWO if events[0].type == "act.proposed.1" else ONE
    if outcome == TWO:
        approver = re.sub(r"\d*$", "2", events[0].user, count=1)
        needs_auditor = re.search("balance.brought_forward|program.settled", events[0].content)
        approver = "auditor2" if needs_auditor else approver
        Session.sign_in(ledger, approver, PASSWORD).approve(events[0].position)
    acts = [event for event in ledger.events(position) if not event.type.startswith("act.")]
    return outcome, " ".join(str(sentence(one, ledger.currency, ledger.calendar)) for one in acts)


def test_each_act_has_the_same_outcome_and_code(interface, at, house):
    table, faults = trials(at), []
    assert table.keys() == ACTS.keys()

    def check(user, name, values, code, outcome=None, says=""):
        position = house.position
        given = interface(user, name, values)
        stored, said = recorded(house, position)
        if (given, stored) != (code, outcome) or says not in said:
            faults.append(f"{user} {name} {values}: {given!r}, {stored}, {said!r}")

    for name, trial in table.items():
        allowed, wrong = trial.roles.split(), trial.right | trial.wrong
        for role in ROLES:
            if role in allowed:
                check(role, name, wrong, trial.code)
                continue
            check(role, name, trial.right, "missing-role")
            # Compliance may mend its own records, so it is told when there is none of that id.
            may_look = role == "compliance" and name in ("void", "correct", "release", "dismiss")
            check(role, name, wrong, trial.code if may_look else "missing-role")
        for number, role in enumerate(allowed):
            right = trial.right | ({"patron": "P77"} if number and "patron" in trial.right else {})
            right |= {"program": "T0"} if number and "program" in trial.right else {}
            check(role, name, right, DONE, trial.outcome, trial.says)
    assert not faults, "\n".join(faults)
