"""Records of three days that come in no order, with their mistakes and mendings."""

from contextlib import suppress
from random import Random

from ledger import Refusal
from tests.support.records import SLIP, TWO, WHY, Script

DAYS = "2026-01-05", "2026-01-06", "2026-01-07"
TABLES = "B1", "B2"
HANDS = (["9", "K"], ["2", "3"]), (["2", "3"], ["8", "Q"]), (["7", "J"], ["3", "4"])


def disorder(ledger, seed, tries=200):
    """Try random records, and keep those that the ledger takes."""
    random, send = Random(seed), Script(ledger)
    pick, amount = random.choice, lambda: random.randint(1, 999)
    taken = {"money": [], "tray": [], "bet": []}
    shoes, rounds, clocks = (dict.fromkeys(TABLES, 0) for _ in range(3))

    def time(hour=None):
        hour = random.randrange(72) if hour is None else hour % 72
        return f"{DAYS[hour // 24]}T{hour % 24:02}:{random.randrange(60):02}:00"

    def opener():
        rules = pick([{"commission_due": "marked"}, {}])
        taken["tray"].append(send("open_table", amount=amount(), shift=shift(), rules=rules))
        send("shuffle", shoe=(shoe := len(send.sent)), decks=8)
        shoes[send.table] = shoe

    def shift():
        return pick([None, "day", "swing"])

    def money():
        kind, fields = pick(
            [
                ("buy_in", {}),
                ("fill", {"slip": len(send.sent), "signed": SLIP}),
                ("issue_marker", {"marker": len(send.sent), "patron": "P"}),
                ("count", {"day": pick(DAYS), "shift": shift()}),
            ]
        )
        taken["money"].append(send(kind, amount=amount(), **fields))

    def play():
        rounds[send.table] += 1
        number, tender = rounds[send.table], pick(["cash", "chips"])
        bet = send("bet", round=number, on="banker", amount=amount(), patron="P", tender=tender)
        taken["bet"].append(bet)
        if random.random() < 0.2:
            send("cancel_bet", bet=bet)
        if random.random() < 0.1:
            send("staff", dealer=f"D{number}")
        send.deal(number, pick(HANDS))

    def mend(kind, what="correct", **fields):
        if taken[kind]:
            send(what, table=None, of=pick(taken[kind]), **fields, **WHY)

    def correct_round():
        player, banker = pick(HANDS)
        place = {"shoe": shoes[send.table], "day": pick(DAYS), "round": rounds[send.table]}
        send("correct_round", **place, player=player, banker=banker, **WHY)

    acts = [
        *[opener, money, play] * 3,
        *[lambda: taken["tray"].append(send("close_table", amount=amount()))] * 2,
        lambda: send("close_day", table=None, day=pick(DAYS), signed=TWO),
        lambda: taken["bet"] and send("payout", bet=pick(taken["bet"]), net=amount()),
        lambda: taken["money"].append(send("collect_commission", patron="P", amount=1)),
        lambda: random.random() < 0.2 and send("gap", reason="a reason"),
        lambda: mend(pick(["money", "tray"]), amount=amount()),
        lambda: mend(pick(list(taken)), to_time=time()),
        lambda: mend(pick(["money", "tray"]), to_day=pick(DAYS)),
        lambda: mend("money", to_table=pick([*TABLES, "B3"])),
        lambda: mend("money", "void"),
        lambda: mend("bet", tender=pick(["cash", "chips"])),
        lambda: send("void_round", round=rounds[send.table], **WHY),
        *[correct_round] * 2,
    ]
    for _ in range(tries):
        send.table = pick(TABLES)
        clocks[send.table] += pick([0, 1, 1])
        send.at(time(pick([None, *[clocks[send.table]] * 2])))
        with suppress(Refusal):
            pick(acts)()
