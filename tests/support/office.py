"""Two gaming days with work waiting for each role, and an address for every screen."""

from types import SimpleNamespace

from cli.actions.ctr_batch import write_batch
from cli.actions.ctr_readiness import BatchChoices
from cli.simulator.identities import FILER
from ledger.admin.tokens import Tokens
from ledger.identities import Vault
from projections.reports.query import PatronOptions
from tests.support.people import ROLES, Staff, make_token
from tests.support.posting import LiveTable
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, SLIP, TIE, TWO, Script, rows
from tests.support.taking_back import imported

NEXT_DAY = "2026-01-06"
ON_DAY = f"day={DAY}"


def fill_office(ledger, text=lambda name: name):
    """`text` makes each name that a user can choose. Returns the positions of some records.

    The user `all` has every role, and `others` all but compliance.

    On DAY the cards give B1 a win of -100 + 50 - 20 = -70, of which the last is a mispay. Its tray
    took 12,000 in cash and a marker of 3,000, so it closes at 50,000 + 2,000 - 15,070 = 36,930. The
    box is 500 short. B2 has no count, and the next day B1 is open, with a misdeal.
    """
    staff, send = Staff(ledger), Script(ledger, text("B1"))
    patron, other, marker = text("P1"), text("P2"), text("M1")
    ledger.submit(FILER)
    send.open("50000", shoe=text("1"), shift=text("day"))
    send("staff", dealer=text("D1"), supervisor=text("S1"))
    send("buy_in", id=text("cash"), amount="12000", patron=patron, source=text("pit"))
    send("issue_marker", marker=marker, patron=other, amount="3000")
    signed = SLIP | {"dealer": text("E3")}
    fill = send.make("fill", id="F1", slip=7, series=text("A"), amount="2000", signed=signed)
    imported(ledger, [fill], file=text("slips.csv"))
    send("bet", round=1, on="player", amount="100", patron=patron)
    send.deal(1, PLAYER_WINS)
    send.at(f"{DAY}T14:14:00")("bet", round=2, on="player", amount="50", patron=other)
    send.deal(2, BANKER_WINS)
    send("void_round", round=3, reason=text("a jam"), signed=TWO)
    send("bet", id=text("pushed"), round=4, on="banker", amount="20", patron=patron)
    send.deal(4, TIE)
    send("payout", id="mispay", bet=text("pushed"), net="20")
    send("close_table", amount="36930")
    send("count", id="box", day=DAY, shift=text("day"), amount="11500")
    cage = {"table": None, "kind": "chip_purchase", "amount": "7777.77", "patron": text("SECRET")}
    send("cage", id="deposit", **cage)
    send("open_table", table="B2", amount="1000", game=text("craps"))
    send("buy_in", id="twice", table="B2", amount="300")
    send("close_table", table="B2", amount="700")
    send.at(f"{NEXT_DAY}T10:00:00")("open_table", amount="36930")
    live = LiveTable(ledger, text("B1"), f"{NEXT_DAY}T10:00:00")
    live("bet", id=text("unpaid"), round=5, on="tie", amount="5", patron=patron)
    live("deal", id="misdeal", round=5, player=["4S", "AH"], banker=["KC", "4D"])
    live("bet", id=text("tardy"), round=5, on="tie", amount="5", patron=other)
    of_cage = {"table": None, "program": text("T1")}
    send("define_chip_set", table=None, name=text("NN"), kind="rolling")
    send("open_program", patron=text("K1"), agent=text("A1"), basis="loss", rate="0.1", **of_cage)
    send("buy_rolling", amount="600", tender="wire", **of_cage)
    send("cage", **cage | {"amount": "10001", "patron": text("BATCHED")})
    staff.dual_control()
    staff.enrol("all", ROLES)
    staff.enrol("others", sorted({*ROLES} - {"compliance"}))
    void = {"type": "void", "reason": text("entered twice")}
    proposals = [staff.auditor2.submit(void | {"of": of}).proposal for of in ("twice", "deposit")]
    staff.compliance.submit({"type": "open_case", "patron": text("SECRET"), "text": text("a word")})
    staff.compliance.submit({"type": "report_case", "case": 1, "text": text("a narrative")})
    write_batch(Vault(ledger), PatronOptions(day=NEXT_DAY), BatchChoices(allow_unknown=True))
    make_token(ledger, "cage", ["feed"])
    [token] = Tokens(ledger).all()
    ids = {id: id for id in ("F1", "mispay", "deposit", "misdeal")} | {"held": text("tardy")}
    at = {name: rows(ledger, "trail", "position", record=id)[0][0] for name, id in ids.items()}
    return SimpleNamespace(**at, proposal=proposals[0], secret=proposals[1], token=token.id)


READERS = "viewer clerk auditor compliance surveillance"
EVERYONE = f"{READERS} admin"


def addresses(at, quoted=lambda name: name):
    """An address of each screen that can be fetched, and the roles that the manual gives it."""
    table, patron = f"table={quoted('B1')}", quoted("P1")
    return {
        f"/?{ON_DAY}": EVERYONE,
        "/": EVERYONE,
        "/todo": EVERYONE,
        "/password": EVERYONE,
        "/tables": READERS,
        "/acts/set_table?table=B2": "auditor",
        "/acts/set_tolerance": "auditor",
        "/acts/not_opened": "clerk",
        "/month/chart": READERS,
        "/acts/set_chart": "auditor",
        f"/trends?day={NEXT_DAY}": READERS,
        "/days?month=2026-01": READERS,
        f"/day?{ON_DAY}": READERS,
        f"/table?{table}&{ON_DAY}": READERS,
        f"/exceptions?{ON_DAY}": READERS,
        "/month?month=2026-01": READERS,
        "/month/blank": READERS,
        "/acts": "clerk auditor compliance",
        "/acts/open_table": "clerk",
        "/acts/cage": "clerk",
        f"/acts/correct?of={at.F1}": "auditor compliance",
        f"/acts/explain?finding=mispay:{at.mispay}&{ON_DAY}": "auditor",
        f"/acts/release?of={at.held}": "auditor compliance",
        "/acts/void_round": "auditor",
        "/acts/payout": "auditor",
        "/acts/gap": "auditor",
        f"/exceptions?day={NEXT_DAY}": READERS,
        f"/rounds/{at.misdeal}": READERS,
        f"/records/{at.held}": READERS,
        f"/evidence-file/{at.misdeal}": "auditor compliance surveillance",
        "/acts/link_patron": "auditor compliance",
        "/acts/set_filer": "compliance",
        "/approvals": EVERYONE,
        f"/approvals/{at.proposal}": READERS,
        f"/approvals/{at.secret}": "auditor compliance",
        f"/records/{at.F1}": READERS,
        f"/records/{at.deposit}": "compliance",
        f"/records/{at.secret}": "compliance",
        f"/records/{at.F1}/receipt": "compliance",
        f"/replay?{ON_DAY}": READERS,
        f"/replay?patron={patron}&{ON_DAY}": READERS,
        f"/rounds/{at.mispay}": READERS,
        f"/evidence-file/{at.mispay}": "auditor compliance surveillance",
        f"/evidence-file/{at.mispay}?format=html": "auditor compliance surveillance",
        f"/protection?{ON_DAY}": "auditor compliance surveillance",
        f"/reports/protection?{ON_DAY}": "auditor compliance surveillance",
        f"/patrons?{ON_DAY}": READERS,
        f"/patron?id={patron}&{ON_DAY}": READERS,
        f"/markers?{ON_DAY}": READERS,
        f"/marker?id={quoted('M1')}": READERS,
        f"/slips?{ON_DAY}": READERS,
        f"/slips?show=match&{ON_DAY}": READERS,
        f"/markers?show=deposits&{ON_DAY}": READERS,
        "/acts/opening_balance": "clerk auditor",
        f"/programs?day={NEXT_DAY}": READERS,
        f"/program?id={quoted('T1')}": READERS,
        f"/program?id={quoted('T1')}&format=html": READERS,
        "/acts/open_program": "clerk",
        f"/win?day={NEXT_DAY}": READERS,
        "/search?q=7": READERS,
        "/import": "clerk",
        "/import/blank": "clerk",
        "/imports/1": READERS,
        "/reports/imports": READERS,
        "/acts/void_import?import=1": "auditor",
        "/reports": EVERYONE,
        "/reports/drop?month=2026-01&to_date=true&columns=all": READERS,
        f"/reports/trail?{ON_DAY}": READERS,
        f"/reports/trail?{ON_DAY}&format=csv": READERS,
        f"/reports/mtl?{ON_DAY}&detail=true": "compliance",
        f"/reports/ctr?{ON_DAY}&format=json": "compliance",
        "/reports/access": EVERYONE,
        f"/compliance?{ON_DAY}": "compliance",
        f"/compliance/batch?{ON_DAY}": "compliance",
        "/compliance/answer": "compliance",
        "/batch/save?id=1": "compliance",
        "/batch/sent?id=1": "compliance",
        "/reports/batches": "compliance",
        f"/acts/name_party?of={at.deposit}": "compliance",
        "/acts/distinguish_patrons": "compliance",
        "/acts/set_thresholds": "compliance",
        "/compliance/find": "compliance",
        f"/compliance/patron?patron={patron}&{ON_DAY}": "compliance",
        "/cases": "compliance",
        "/cases?format=csv": "compliance",
        "/case?id=1": "compliance",
        "/case/report?id=1": "compliance",
        f"/identity?patron={patron}": "compliance",
        f"/identity/set?patron={patron}": "compliance",
        "/evidence": EVERYONE,
        "/evidence/checkpoint": EVERYONE,
        "/users": "admin",
        "/users/add": "admin",
        "/users/controls": "admin",
        "/tokens/create": "admin",
        f"/tokens/revoke?id={at.token}": "admin",
    }
