"""The values that identify a row of a hand history, and the rules for comparing them."""

import re
from math import ceil, log, sqrt

from cli.actions.known_rows.pairing import (
    BY_ID,
    MISSED,
    STANDING,
    WHOLE_DAY,
    Pairing,
    Rule,
    Values,
    Verdict,
)
from cli.actions.known_rows.times import minute_and_second
from ledger.events.play import HandImported
from ledger.values.days import Calendar

# The chance that two rounds have the same cards, rounded up: with suits, and with points alone.
_SAME_SUITED, _SAME_UNSUITED = 1e-7, 4e-4
_RARELY = 0.01
_PLACE_IN_ROUND = re.compile(r"(?<=.)(#\d{1,4})?(~[0-9a-f]{8})?$")
_MADE_ID = re.compile("row-[0-9a-f]{24}")
_BET, _TIME = "amount wager patron net", "time second day"
_IN_RUN = "run = 'inside'"

# Beside their cards, what shows two rows to be of one round, and what may then differ.
_ROUNDS = (("source own_id", "table_name shoe label"), ("place label", ""), ("time", ""))
_SAME_BET = [Rule(Verdict.SAME, f"{round} amount", other) for round, other in _ROUNDS]
_SAME_IN_RUN = Rule(Verdict.SAME, "amount", among=f"{STANDING} AND {_IN_RUN}")
SURE = (*BY_ID, *_SAME_BET, _SAME_IN_RUN)


def _alike_bets(round: str, among: str) -> list[Rule]:
    def rule(equal: str, may_differ: str, records: str = STANDING, is_weak: bool = False) -> Rule:
        verdict, records = Verdict.ALIKE_IN_ROUND, f"{records} AND {among}"
        return Rule(verdict, f"{round} {equal}", may_differ, records, is_weak=is_weak)

    return [
        rule("amount", f"own_id net {_TIME}"),
        rule("wager", "amount net"),
        rule("patron", _BET, MISSED),
        rule("wager amount", "patron", MISSED),
        rule("wager amount", "patron own_id", is_weak=True),
    ]


_ALIKE_BETS = (
    Rule(Verdict.ALIKE_IN_ROUND, "source own_id has_bet", f"{_BET} {_TIME} table_name shoe label"),
    *_alike_bets("place label", "1"),
    *_alike_bets("time", "1"),
    *_alike_bets("", _IN_RUN),
)
_LATE = f"{_BET} own_id time second"
_LATE_BETS = (
    *(Rule(Verdict.IN_ROUND, round, f"{_LATE} {other}", "1", True) for round, other in _ROUNDS),
    *(Rule(Verdict.IN_ROUND, round, _LATE, _IN_RUN, True) for round in ("label", "own_id")),
    Rule(Verdict.IN_ROUND, "", _BET, f"{STANDING} AND {_IN_RUN}"),
    Rule(Verdict.ALIKE, "", _BET, f"{STANDING} AND run = 'edge'"),
)
_SAME_CARDS = Rule(Verdict.ALIKE, "", _BET, is_weak=True)
_COULD_BE_ITS_ROUND = Rule(Verdict.ALIKE, "", f"{_BET} {_TIME} own_id")


def compare(pairing: Pairing) -> None:
    pairing.apply(*BY_ID, *_SAME_BET)
    if not pairing.has_open_rows():
        return
    _mark_runs(pairing)
    pairing.apply(_SAME_IN_RUN)
    pairing.mark_missed()
    pairing.apply(*_ALIKE_BETS)
    pairing.drop_weak_pairs(unless=WHOLE_DAY)
    pairing.apply(*_LATE_BETS)
    # Cards alone come again by luck. They raise a question only where luck would give far fewer.
    by_luck = pairing.turns * _chance(pairing, _SAME_CARDS, "is_open = 1")
    pairing.apply(_SAME_CARDS)
    [(matches,)] = pairing.db.execute(
        "SELECT count(DISTINCT gist) FROM pairs JOIN rows ON position = row WHERE is_weak"
    )
    pairing.drop_weak_pairs(unless="1" if matches > by_luck + 10 * sqrt(by_luck) else "0")


def _chance(pairing: Pairing, rule: Rule, rows: str) -> float:
    """The chance that luck gives one recorded round a row which fits the rule."""
    db, rivals = pairing.db, dict[int, int]()
    for of_rows, _, names in pairing.joins(rule):
        groups = f"FROM rows WHERE {rows} AND shape = {of_rows} GROUP BY shape"
        sql = f"SELECT max(n) FROM (SELECT count(DISTINCT gist) AS n {', '.join([groups, *names])})"
        rivals[of_rows] = max(rivals.get(of_rows, 0), db.execute(sql).fetchone()[0] or 0)
    lacks_suits = db.execute("SELECT 1 FROM gists WHERE gist GLOB '? *'").fetchone()
    return min(0.9, sum(rivals.values()) * (_SAME_UNSUITED if lacks_suits else _SAME_SUITED))


def _mark_runs(pairing: Pairing) -> None:
    """Mark the recorded rounds that follow one another, and are too many in the file for luck."""
    db = pairing.db
    for of_rows, of_records, names in pairing.joins(_COULD_BE_ITS_ROUND):
        columns = ", ".join(["gist", *names])
        db.execute(
            f"UPDATE records SET run = 'seen' WHERE shape = {of_records} AND ({columns}) IN "
            f"(SELECT {columns} FROM rows WHERE shape = {of_rows})"
        )
    if not (chance := _chance(pairing, _COULD_BE_ITS_ROUND, "1")):
        return
    db.execute("CREATE INDEX IF NOT EXISTS in_sequence ON records (sequence)")
    runs = db.execute(
        "SELECT min(sequence), max(sequence) FROM (SELECT sequence, sequence - row_number() OVER "
        "(ORDER BY sequence) AS start FROM records WHERE run = 'seen' GROUP BY sequence) "
        "GROUP BY start HAVING count(*) >= ?",
        (max(2, ceil(log(_RARELY / pairing.turns) / log(chance))),),
    ).fetchall()
    for first, last in runs:
        db.execute(
            "UPDATE records SET run = 'inside' WHERE sequence BETWEEN ? AND ?", (first, last)
        )
    in_runs = f"SELECT gist FROM records WHERE {_IN_RUN}"
    has_new_rows = db.execute(f"SELECT 1 FROM rows WHERE gist NOT IN ({in_runs})").fetchone()
    if runs and has_new_rows and chance > _RARELY:
        _mark_edges(pairing, runs, ceil(log(_RARELY) / log(chance)))


def _mark_edges(pairing: Pairing, runs: list[tuple[int, int]], most: int) -> None:
    """Luck may lengthen a run. Doubt each end that is not beside its neighbour in the file too."""
    db = pairing.db
    db.execute("CREATE INDEX IF NOT EXISTS by_cards ON rows (gist)")
    are_neighbours = (
        "SELECT 1 FROM records x, records y, rows a, rows b WHERE x.sequence = ? "
        "AND y.sequence = ? AND a.gist = x.gist AND +b.gist = y.gist "
        "AND b.position IN (a.position - 1, a.position + 1)"
    )
    for first, last in runs:
        for end, step, limit in ((first, 1, 0), (last, -1, pairing.turns - 1)):
            for turn in range(end, end + step * most, step) if end != limit else ():
                if db.execute(are_neighbours, (turn, turn + step)).fetchone():
                    break
                db.execute("UPDATE records SET run = 'edge' WHERE sequence = ?", (turn,))


def values_of(row: HandImported, is_table_named: bool, calendar: Calendar) -> Values:
    """A table that is not named is only the name of the row's file."""
    base_id = _PLACE_IN_ROUND.sub("", row.record, 1)
    own_id = None if _MADE_ID.fullmatch(base_id) else _unpadded(base_id)
    shoe, label = _unpadded(row.shoe), _unpadded(row.label)
    return minute_and_second(row, calendar) | {
        "type": "round",
        "gist": " ".join((*row.player, "-", *row.banker)),
        "base_id": base_id,
        "own_id": own_id,
        "place": f"{row.source}/{row.table}/{row.own_day}",
        "sheet": row.own_day or "",
        "table_name": row.table if is_table_named else None,
        "day": row.own_day,
        "shoe": shoe,
        "label": None if label == own_id and not shoe else label,
        "has_bet": 1 if row.on else None,
        "wager": row.on,
        "amount": row.amount,
        "patron": _unpadded(row.patron),
        "net": row.net,
        "variant": row.rules.variant if row.on and row.rules else None,
    }


def _unpadded(name: str | None) -> str | None:
    """A name without the leading zeros that a spreadsheet may drop."""
    return re.sub(r"^0+(?=\d)", "", name) if name and name[0] == "0" else name
