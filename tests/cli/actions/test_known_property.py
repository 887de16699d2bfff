"""Files that overlap, and are shuffled, edited or identified anew, never double or lose a row.

The user answers each question truly. `KNOWN_SEEDS=500` runs more seeds.
"""

import os
import random
from collections import Counter

import pytest

from cli.actions.import_files import import_files
from cli.readers import Options
from ledger.events.cash import CageCash
from ledger.events.play import HandImported

SEEDS = range(int(os.environ.get("KNOWN_SEEDS", "6")))


class Importing:
    """Imports views of one list of true rows, and notes which of them should be in the ledger."""

    def __init__(self, ledger, folder, rng):
        self.ledger, self.folder, self.rng, self.held = ledger, folder, rng, set()

    def __call__(self, rows, headers, source="", name="file.csv"):
        lines = [",".join(str(row[header]) for header in headers) for row in rows]
        path = self.folder / name
        path.write_text("\n".join([",".join(headers), *lines]))
        options = Options()
        while True:
            [outcome] = import_files(self.ledger, [str(path)], options, sender="t", source=source)
            if not outcome.open_questions:
                break
            # One answer settles all the questions about its row. No row is a copy of another.
            alike = {q.line for q in outcome.open_questions if q.code == "like-recorded"}
            for line in {question.line for question in outcome.open_questions}:
                is_held = line in alike and rows[line - 2]["n"] in self.held
                answers = options.skip_row if is_held else options.keep_row
                assert str(line) not in answers
                answers.append(str(line))
        assert {refused.code for refused in outcome.result.refused} <= {"id-reused"}
        if not outcome.failed:
            self.held |= {row["n"] for row in rows}
        return not outcome.failed

    def arranged(self, rows):
        return self.rng.choice([rows, rows[::-1], self.rng.sample(rows, len(rows))])


@pytest.mark.parametrize("seed", SEEDS)
def test_each_sum_of_cash_counts_once(ledger, tmp_path, seed):
    rng = random.Random(seed)
    papers = [
        {
            "n": n,
            "Gaming Date": f"2026-03-{14 + n // 12}",
            "Time": f"{8 + n % 12}:{rng.randrange(50):02}",
            "Receipt": 7000 + n,
            "Patron": rng.choice(["K1", "K2", "K3"]),
            "Type": rng.choice(["Chip purchase", "Chip redemption"]),
            "Amount": rng.choice([100, 100, 500, rng.randrange(1, 999)]),
        }
        for n in range(24)
    ]
    imports, first, last = Importing(ledger, tmp_path, rng), 8, 14
    for _ in range(4):
        first, last = max(0, first - rng.randrange(4)), last + rng.randrange(4)
        marks = [header for header in ("Time", "Receipt", "Patron") if rng.random() < 0.7]
        rows = [dict(paper) for paper in imports.arranged(papers[first:last])]
        for row in rows:
            row["Receipt"] = rng.choice(["{}", '"{:,}"', "0{}"]).format(row["Receipt"])
        edited = rng.choice(rows)
        if {"Time", "Receipt"} <= {*marks} and edited["n"] in imports.held and rng.random() < 0.5:
            edited |= rng.choice([{"Time": "23:55"}, {"Receipt": 9000}, {"Patron": "K9"}])
        view = rows, ["Gaming Date", "Type", "Amount", *marks], rng.choice(["", "", "cage"])
        if imports(*view):
            position = ledger.position
            assert imports(*view) and ledger.position == position
        recorded = [event for event in ledger.events() if isinstance(event, CageCash)]
        assert Counter((event.day, event.amount) for event in recorded) == Counter(
            (papers[n]["Gaming Date"], papers[n]["Amount"] * 100) for n in imports.held
        )


BETS = ["patron", "on", "amount"]
LAYOUTS = [
    [],
    ["round"],
    ["date", "shoe", "round"],
    ["at", *BETS],
    ["shoe", "round", *BETS],
    ["id", "round", "at", *BETS],
]


@pytest.mark.parametrize("seed", SEEDS)
def test_each_round_and_each_bet_counts_once(ledger, tmp_path, seed):
    rng, layout, rows = random.Random(seed), LAYOUTS[seed % len(LAYOUTS)], []
    suits = rng.choice(["SHDC", [""]])

    def hand(*ranks):
        return " ".join(rng.choice(some) + rng.choice(suits) for some in ranks)

    for number in range(1, 61):
        # Player has a natural, so any two cards will do for Banker.
        round = {"player": hand("89", "TJQK"), "banker": hand("A23456789TJQK", "A23456789TJQK")}
        round |= {"shoe": 1, "round": number, "date": "2026-03-14"}
        round |= {"at": f"2026-03-14 {19 + number // 60}:{number % 60:02}"}
        for _ in range(rng.randint(1, 3) if "on" in layout else 1):
            bet = {"patron": rng.choice("AB"), "on": rng.choice("PB"), "amount": rng.choice("57")}
            rows.append(round | bet | {"n": len(rows), "id": f"b{len(rows)}"})
    imports, first, last = Importing(ledger, tmp_path, rng), 20, 35
    for _ in range(4):
        first, last = first - rng.randrange(6), last + rng.randrange(8)
        part = [row for row in rows if first <= row["round"] <= last]
        headers = [h for h in layout if h not in ("id", "shoe") or rng.random() < 0.7]
        source, name = rng.choice(["", "", "feed"]), rng.choice(["file.csv", "copy.csv"])
        assert imports(imports.arranged(part), [*headers, "player", "banker"], source, name)
        recorded = [event for event in ledger.events() if isinstance(event, HandImported)]
        true = [rows[n] for n in imports.held]
        assert Counter(" ".join(event.player + event.banker) for event in recorded) == Counter(
            f"{row['player']} {row['banker']}" for row in true
        )
        rounds = {(event.stream, event.round) for event in recorded}
        assert len(rounds) == len({row["round"] for row in true})
