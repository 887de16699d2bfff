"""Right sheets, with their columns renamed, added to, moved and restyled, are imported twice.

The books are right, or nothing is written. `SEEDS=2000` tries more of them.
"""

import csv
import io
import os
import random
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

import pytest

from cli.actions.import_files import import_files
from cli.readers import Options
from cli.readers.remarks import Answer
from ledger import Ledger

STRANGE = ["Zeta", "Col 9", "Wert", "Info", "Misc", "Kind", "Ref 2", "Rated As", "Code", "Feld"]
ADDED = {
    "Remarks": ["ok", "see log"],
    "Terminal": ["T7", "T9"],
    "Fee": ["2.50", "10"],
    "Synced": ["2026-01-02 03:04"],
    "Batch": ["4471", "4472"],
    "Host": ["E1", "E2"],
}
CAGE = {"Chip purchase": "chip_purchase", "Deposit": "deposit", "BUY_IN": "chip_purchase"}
CAGE |= {"Chip redemption": "chip_redemption", "XQ": "withdrawal"}
TENDERS = {"Cash": "cash", "Check": "check", "Scheck": "check"}
KINDS = {"credit": "credit", "Front money": "front_money", "Depot": "front_money"}
GAMES = {"Baccarat": "standard", "No Commission Baccarat": "no-commission", "Six": "no-commission"}
MEANINGS = CAGE | TENDERS | KINDS | GAMES | {"Fill": "fill", "Credit": "credit", "Zug": "fill"}
MEANINGS |= {"Issue": "issue_marker"}
HEADERS = {
    "day": "Gaming Date",
    "at": "Time",
    "amount": "Amount",
    "type": "Type",
    "patron": "Patron",
    "tender": "Tender",
    "table": "Table",
    "slip": "Slip No",
    "marker": "Marker No",
    "kind": "Marker Type",
    "on": "Bet type",
    "variant": "Game",
    "player": "Player cards",
    "banker": "Banker cards",
}


class Sheet(NamedTuple):
    kind: str
    text: str
    fields: dict
    """The field of each header. One that was added has none."""
    styles: dict
    books: Counter


def paper(rng, kind, number, day, amount):
    """A row's cells by field, and what the books must hold of it."""
    cells = {"day": day, "at": f"{10 + number}:{rng.randrange(60):02}", "amount": amount}
    patron, table = f"K{rng.randrange(100, 104)}", rng.choice(["B1", "MB2"])
    facts = {"day": str(day), "clock": cells["at"], "amount": int(amount * 100)}
    if kind == "cage":
        cells |= {"type": rng.choice([*CAGE]), "patron": patron, "tender": rng.choice([*TENDERS])}
        facts |= {"kind": CAGE[cells["type"]], "is_cash": cells["tender"] == "Cash"}
    elif kind == "slips":
        cells |= {
            "table": table,
            "type": rng.choice(["Fill", "Credit", "Zug"]),
            "slip": 70 + number,
        }
        facts |= {"kind": MEANINGS[cells["type"]]}
    elif kind == "markers":
        cells |= {"table": table, "type": "Issue", "marker": 7001 + number, "patron": patron}
        cells |= {"kind": rng.choice([*KINDS])}
        facts |= {"kind": KINDS[cells["kind"]]}
    else:
        cells |= {"table": table, "patron": patron, "on": "Banker", "variant": rng.choice([*GAMES])}
        cells |= {"player": f"KD {2 + number}C", "banker": "9D QS"}
        facts |= {"kind": GAMES[cells["variant"]]}
    facts |= {name: cells[name] for name in ("patron", "table") if name in cells}
    return cells, frozenset(facts.items())


def sheet_of(rng):
    kind = rng.choice(["cage", "cage", "slips", "markers", "history"])
    first = date(2026, rng.randint(1, 11), rng.choice([2, 5, 11, 12, 20]))
    papers = [
        paper(
            rng, kind, n, first + timedelta(n // 3), Decimal(rng.choice(["1250", "300", "6250.5"]))
        )
        for n in range(rng.randint(1, 5))
    ]
    styles = {"dates": rng.choice(["dmy", "mdy", "ymd"]), "decimal": rng.choice(["point", "comma"])}
    pattern = {"dmy": "%d/%m/%Y", "mdy": "%m/%d/%Y", "ymd": "%Y-%m-%d"}[styles["dates"]]
    marks = str.maketrans(",.", ".,") if styles["decimal"] == "comma" else {}
    number_style, columns, fields = rng.choice([",.2f", ",f", "f"]), {}, {}
    # In a history, no column is asked about for its table, or for words that name no known game.
    fixed = ("table", "player", "banker") if kind == "history" else ()
    fixed += ("variant",) if all(row.get("variant") == "Six" for row, _ in papers) else ()
    strange = rng.sample(STRANGE, len(STRANGE))
    for field in papers[0][0]:
        header = strange.pop() if rng.random() < 0.25 and field not in fixed else HEADERS[field]
        cells = [row[field] for row, _ in papers]
        if field == "day":
            cells = [f"{cell:{pattern}}" for cell in cells]
        elif field == "amount":
            cells = [f"{cell:{number_style}}".translate(marks) for cell in cells]
        header = rng.choice([header, header.upper(), header.lower().replace(" ", "_")])
        columns[header], fields[header] = cells, field
    for header in rng.sample([*ADDED], rng.randint(0, 2)):
        columns[header] = [rng.choice(ADDED[header]) for _ in papers]
    order, text = rng.sample([*columns], len(columns)), io.StringIO()
    writer = csv.writer(text, delimiter=rng.choice(",;\t"))
    writer.writerows([order, *zip(*map(columns.get, order), strict=True)])
    return Sheet(kind, text.getvalue(), fields, styles, Counter(facts for _, facts in papers))


def true_answer(sheet, question):
    """What someone who knows the sheet would say."""
    option = question.answers[0].option
    if question.code in ("unread-column", "patron-name"):
        field = sheet.fields.get(question.column)
        return ("column", f"{field}={question.column}") if field else ("ignore", question.column)
    if option == "means":
        return option, f"{question.samples[0]}={MEANINGS.get(question.samples[0])}"
    if question.is_about_row:
        return "keep_row", question.answers[0].value
    return option, (sheet.styles | {"kind": sheet.kind}).get(option, question.answers[0].value)


def another_answer(rng, sheet):
    header, other = rng.sample([*sheet.fields], 2)
    word = rng.choice([word for word in MEANINGS if word in sheet.text])
    return rng.choice(
        [
            ("dates", rng.choice(["dmy", "mdy"])),
            ("decimal", rng.choice(["point", "comma"])),
            ("ignore", header),
            ("column", f"{sheet.fields[header]}={rng.choice([header, other, ''])}"),
            ("means", f"{word}={rng.choice([*MEANINGS.values()])}"),
            ("file_timezone", "Asia/Tokyo"),
        ]
    )


def books_of(ledger):
    books, rules = Counter(), {}
    for page in ledger.reader.pages(0, ledger.position):
        for event in page:
            if hasattr(event, "amount") and event.events:
                facts = {"day": event.day, "clock": event.at[11:16], "amount": event.amount}
                facts |= {n: getattr(event, n, None) for n in ("patron", "table", "kind")}
                if not event.table:
                    facts["is_cash"] = event.tender in (None, "cash")
                if hasattr(event, "banker"):
                    # An event has its rules only if they have changed.
                    rules[event.stream] = event.rules or rules[event.stream]
                    facts["kind"] = rules[event.stream].variant
                books[frozenset(item for item in facts.items() if item[1] not in (None, ""))] += 1
    return books


def imported(ledger, file, options, answer):
    rounds = iter(range(6))

    def answering(outcome):
        questions = [question for question in outcome.open_questions if question.answers]
        answers = [Answer(*answer(question), None) for question in questions]
        return answers if next(rounds, None) is not None else []

    return import_files(ledger, [file], options, sender="test", answering=answering)[0]


@pytest.mark.parametrize("half", [0, 1])
def test_the_books_are_right_or_nothing_is_written(tmp_path, half):
    seeds, recorded = range(half, int(os.environ.get("SEEDS", 50)), 2), 0
    file = tmp_path / "sheet.csv"
    for seed in seeds:
        rng = random.Random(seed)
        sheet = sheet_of(rng)
        file.write_text(sheet.text)
        with Ledger.create(str(tmp_path / f"{seed}.db"), timezone="UTC") as ledger:
            first = imported(ledger, str(file), Options(), lambda q, s=sheet: true_answer(s, q))
            right = sheet.books if first.written else Counter()
            assert books_of(ledger) == right, (seed, sheet.text)
            if first.written:
                recorded += 1
                answers = [Answer(*another_answer(rng, sheet), None) for _ in range(2)]
                options = Options(change_answers=True, keep_row=["all"]).answered(answers)
                imported(ledger, str(file), options, lambda q, r=rng: r.choice(q.answers)[:2])
                assert books_of(ledger) == right, (seed, sheet.text, answers)
    # Refusing everything would pass the checks above.
    assert recorded > 0.7 * len(seeds)
