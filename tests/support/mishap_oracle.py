"""Judges what a ledger made of unreliable tables, from their messages and its JSON answers alone.

It imports nothing of ours but `rules.py`, which is the game written again.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from tests.support import rules

IN_A_ROUND = ("bet", "card", "deal")
# So low that the transaction log lists everybody's cash.
LOG_ALL_CASH = {
    **{"id": "thresholds", "type": "set_thresholds", "at": "2020-01-01T12:00:00Z"},
    **{"day": "2020-01-01", "ctr": "10000", "mtl": "0.01"},
}


@dataclass
class TrueRound:
    table: str
    shoe: str
    """The id of its shuffle."""
    rules: dict
    meant: list = field(default_factory=list)
    came: list = field(default_factory=list)

    @property
    def is_whole(self):
        """Whether all its messages came, in order and unchanged but for their time."""
        return [r | {"at": ""} for r in self.came] == [r | {"at": ""} for r in self.meant]

    @property
    def is_noticeable(self):
        """Whether what came of it is something other than bets, and then a lawful deal."""
        came = [record for record in self.came if is_well_formed(record)]
        kinds = [record["type"] == "bet" for record in came]
        return bool(came) and not (kinds == sorted(kinds, reverse=True) and is_lawful(came))


def is_well_formed(record):
    return "??" not in [record.get("card"), *record.get("player", ()), *record.get("banker", ())]


def hands(records):
    for record in records:
        if record["type"] == "deal":
            return record["player"], record["banker"]
    cards = [record for record in records if record["type"] == "card"]
    return tuple([r["card"] for r in cards if r["hand"] == hand] for hand in ("player", "banker"))


def is_lawful(records):
    player, banker = hands(records)
    order = [*player[:1], *banker[:1], *player[1:2], *banker[1:2], *player[2:], *banker[2:]]
    one_by_one = [record["card"] for record in records if record["type"] == "card"]
    try:
        return rules.play(iter(order)) == (player, banker) and one_by_one in ([], order)
    except (StopIteration, RuntimeError):
        return False


def true_rounds(meant, came):
    rounds, of_id, shoes, rule_sets = {}, {}, {}, {}
    for record in meant:
        table = record.get("table")
        if record["type"] == "open_table":
            rule_sets[table] = record["rules"]
        elif record["type"] == "shuffle":
            shoes[table] = record["id"]
        elif record["type"] in IN_A_ROUND:
            new = TrueRound(table, shoes[table], rule_sets[table])
            of_id[record["id"]] = rounds.setdefault((shoes[table], record["round"]), new)
            of_id[record["id"]].meant.append(record)
    for record in came:
        if record["type"] in IN_A_ROUND:
            of_id[record["id"].removesuffix("-extra")].came.append(record)
    return list(rounds.values())


def gaming_day(at):
    local = datetime.fromisoformat(at).astimezone(ZoneInfo("America/Los_Angeles"))
    return (local.replace(tzinfo=None) - timedelta(hours=6)).date().isoformat()


def faults(meant, arrived, statuses, ask):
    """In words, all that is wrong. `ask` gives the rows of a report, the replay or the trail."""
    found = [
        f"{record['id']} was answered {status}"
        for record, status in zip(arrived, statuses, strict=True)
        if status != (200 if is_well_formed(record) else 422)
    ]
    came = list({record["id"]: record for record in arrived}.values())
    return found + cash_faults(came, ask) + round_faults(true_rounds(meant, came), came, ask)


def cash_faults(came, ask):
    sent = Counter()
    for record in came:
        if record["type"] == "buy_in" or (record["type"], record.get("tender")) == ("bet", "cash"):
            sent[gaming_day(record["at"]), record["patron"]] += Decimal(record["amount"])
    logged = Counter({(r["day"], r["patron"]): Decimal(r["cash_in"] or 0) for r in ask("mtl")})
    found = [
        f"{key} sent {sent[key]} in cash, and has {logged[key]}"
        for key in sorted({*sent, *logged})
        if sent[key] != logged[key]
    ]
    in_boxes = sum(Decimal(row["cash_recorded"]) for row in ask("drop"))
    return found + [f"the boxes have {in_boxes} of {sent.total()}"] * (in_boxes != sent.total())


def round_faults(rounds, came, ask):
    replay, exceptions = ask("replay"), ask("exceptions")
    row_of_bet = {bet["id"]: row for row in replay for bet in row["bets"]}

    def place(row):
        return row["table"], row["day"], row["shoe"], row["round"]

    flagged = Counter(place(row) for row in exceptions if row["code"] in ("misdeal", "held"))
    # A shoe that runs into the next day can share its name with one of that day.
    rounds_at = Counter(map(place, replay))
    found = [
        f"{at} has {flagged[at]} exceptions" for at in rounds_at if flagged[at] > rounds_at[at]
    ]
    held_apart = {row["record"] for row in exceptions if row["code"] == "held"}
    arrival = {record["id"]: number for number, record in enumerate(came)}
    known_from = defaultdict(lambda: len(came))
    for record in reversed(came):
        if record["type"] in ("open_table", "shuffle", "staff"):
            known_from[record["table"]] = arrival[record["id"]]
    # After a misread card, or with no shuffle, a true card can seem to be one copy too many.
    miscounted = {r.shoe for r in rounds if not r.is_whole or r.shoe not in arrival}
    rows_with = defaultdict(list)
    for row in replay:
        for one in (row, *row["misdraws"]):
            for card in (*one["player"], *one["banker"]):
                rows_with[row["table"], row["round"], card].append(row)

    def is_flagged(row):
        return place(row) in flagged

    for round in rounds:
        first = round.meant[0]
        bets = [record for record in round.came if record["type"] == "bet"]
        rows = [row_of_bet[bet["id"]] for bet in bets if bet["id"] in row_of_bet]
        if known_from[round.table] > arrival.get(first["id"], len(came)):
            # Until an opener, a shuffle or staff say that a table exists, its play is held.
            if round.is_whole and first["id"] not in held_apart:
                found.append(f"the round of {first['id']}, at an unknown table, is not held")
        elif round.is_whole:
            rules_broken = [one["code"] for row in rows for one in row["misdraws"]]
            is_excused = round.shoe in miscounted and "card-exhausted" in rules_broken
            if not (is_excused and is_flagged(rows[0])) and (why := misplayed(round, rows)):
                found.append(f"the whole round of {first['id']} {why}")
        elif round.is_noticeable:
            cards = [card for hand in hands(round.came) for card in hand]
            rows = rows or [r for c in cards for r in rows_with[round.table, first["round"], c]]
            if not (any(map(is_flagged, rows)) or held_apart & {r["id"] for r in round.came}):
                found.append(f"the broken round of {first['id']} is under no exception")
    return found


def misplayed(round, rows):
    player, banker = hands(round.meant)
    bets = [record for record in round.meant if record["type"] == "bet"]
    if len(rows) < len(bets) or any(row is not rows[0] for row in rows):
        return "is not in replay as one round"
    row, lead = rows[0], rules.points(*player) - rules.points(*banker)
    winner = "player" if lead > 0 else "banker" if lead < 0 else "tie"
    if (row["player"], row["banker"], row["winner"]) != (player, banker, winner):
        return f"is {row['status']}, with {row['player']} against {row['banker']}"
    if any("no opening" in note for note in row["notes"]):
        # Its opener was lost, and with it the rules.
        return None
    nets = {bet["id"]: bet["net"] for bet in row["bets"]}
    for bet in bets:
        cents = int(Decimal(bet["amount"]) * 100)
        due = rules.dollars(rules.settle(bet["on"], cents, player, banker, round.rules)[1])
        if nets[bet["id"]] != due:
            return f"gives bet {bet['id']} {nets[bet['id']]}, and not {due}"
    return None
