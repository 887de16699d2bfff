"""Paperwork with a row or a column for each chip set."""

from datetime import date, time
from io import BytesIO

import openpyxl
import pytest

from cli.actions.blank_paperwork import blank_paperwork
from tests.support.records import rows
from tests.support.workbooks import workbook

WHEN = "2026-01-05,"
TRAYS = [("cash", "600000.00", "115000.00"), ("NN", "2000.00", "500000.00")]
BY_ROW = f"""Gaming Date,Time,Table,Type,Chip Set,Total
{WHEN}10:00,V1,Opener,Cash,"600,000"
{WHEN}10:00,V1,Opener,NN,"2,000"
{WHEN}18:00,V1,Closer,Cash,"115,000"
{WHEN}18:00,V1,Closer,NN,"500,000"
"""
LONG = f"Gaming Date,Time,Table,Type,{{}}\n{WHEN}10:00,V1,Opener,{{}}\n{WHEN}18:00,V1,Closer,{{}}\n"
SLIPS = f"Gaming Date,Time,Table,Slip No,{{}}\n{WHEN}11:00,V1,1,{{}}\n{WHEN}12:00,V1,2,{{}}\n"


@pytest.fixture
def sets(send):
    send("define_chip_set", name="NN", kind="rolling", table=None, at="2026-01-01T12:00:00")
    send("define_chip_set", name="Lucky", kind="promotional", table=None, at="2026-01-01T12:00:00")


def trays(ledger):
    return rows(ledger, "trays", "chip_set opener closer")


@pytest.mark.usefixtures("sets")
@pytest.mark.parametrize(
    "sheet",
    [
        BY_ROW,
        BY_ROW.replace("Chip Set", "Chip type").replace("NN", "Non-neg").replace("Cash", "Value"),
        BY_ROW.replace("NN", " nn chips").replace("Cash", ""),
        "\n".join(BY_ROW.splitlines()[n] for n in (0, 4, 2, 3, 1)),
        BY_ROW + f'{WHEN}18:00,V1,Closer,Total,"615,000"\n',
        LONG.format("Cash chips,Rolling chips", "600000,2000", "115000,500000"),
        LONG.format("Cash,NN,Total", "600000,2000,602000", "115000,500000,615000"),
        LONG.format("Amount,Dead chips", "600000,2000", "115000,500000"),
        LONG.format("Non-negotiable,Total", "2000,602000", "500000,615000"),
        LONG.format("$1000 qty,$5000 qty,NN,Total", "100,100,2000,602000", "15,20,500000,615000"),
        LONG.format("$1000 qty,Total,Rolling", "600,600000,2000", "115,115000,500000"),
        "Gaming Date,Table,Opener cash,Opener NN,Closer cash,Closer NN\n"
        f"{WHEN}V1,600000,2000,115000,500000\n",
        "Gaming Date,Table,Opener,Closer,Rolling opening,Rolling closing\n"
        f"{WHEN}V1,600000,115000,2000,500000\n",
        "Gaming Date,Table,Set,Opener,Closer\n"
        f"{WHEN}V1,Cash,600000,115000\n{WHEN}V1,NN,2000,500000",
        "id,type,at,table,amount,sets.nn\n"
        'a,open_table,2026-01-05 10:00,V1,600000,"2,000.00"\n'
        "b,close_table,2026-01-05 18:00,V1,115000,500000\n",
    ],
)
def test_each_layout_of_an_inventory_gives_the_same_trays_and_only_once(imports, ledger, sheet):
    outcome = imports(sheet)
    assert outcome.counts == (2, 0, 0), outcome.said
    assert trays(ledger) == TRAYS
    assert imports(sheet).counts == (0, 2, 0)


@pytest.mark.usefixtures("sets")
def test_a_row_of_a_set_keeps_its_denominations(imports, ledger):
    head = "Gaming Date,Time,Table,Type,Chip set,$1000 qty,$5000 qty\n"
    imports(f"{head}{WHEN}10:00,V1,Opener,Cash,3,1\n{WHEN}10:00,V1,Opener,NN,2,4\n")
    assert rows(ledger, "trays", "opener") == [("8000.00",), ("22000.00",)]
    [opener] = [e for e in ledger.reader.at(range(1, 6)) if e.type == "table.opened.1"]
    assert opener.sets["NN"].chips == {100_000: 2, 500_000: 4}


@pytest.mark.usefixtures("sets")
@pytest.mark.parametrize(
    "sheet",
    [
        SLIPS.format("Type,Chip set,Amount", "Fill,Cash,700", "Credit,Rolling,900"),
        SLIPS.format("Type,Cash chips,NN chips", "Fill,700,", "Credit,,900"),
        SLIPS.format("Type,Cash chips,NN chips,Total", "Fill,700,0,700", "Credit,0,900,900"),
        SLIPS.format("Type,NN,Total", "Fill,,700", "Credit,900,900"),
        SLIPS.format("Chip type,Fill,Credit", "Cash,700,", "NN,,900"),
        SLIPS.format("Type,Chips,Amount", "Fill,Cash,700", "Credit,NN,900"),
        SLIPS.format("Type,Amount", "Fill,700", "NN Credit,900"),
        SLIPS.format(
            "Type,Amount\nValue chips", "Fill,700\nNN\nGaming Date: 2026-01-05", "Credit,900"
        ),
        SLIPS.format("Type,Amount", "Fill,700\nRolling chips", "Credit,900"),
        SLIPS.format("Type,Amount", "Fill,700\nChip set:,NN", "Credit,900"),
        SLIPS.format("Amount\nFills", "700\nNN credits", "900"),
        "Rolling chip credits\n"
        + SLIPS.format("Type,Amount\nCash fills", "Fill,700\nNN", "Credit,900"),
        SLIPS.format("Fill,Credit,Fill NN,Credit NN", "700,,,", ",,,900"),
    ],
)
def test_each_layout_of_slips_gives_each_its_set(imports, ledger, sheet):
    imports(BY_ROW, "trays.csv")
    outcome = imports(sheet)
    assert outcome.counts == (2, 0, 0), outcome.said
    assert rows(ledger, "trays", "chip_set fills credits") == [
        ("cash", "700.00", "0.00"),
        ("NN", "0.00", "900.00"),
    ]


@pytest.mark.usefixtures("sets")
@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        (SLIPS.format("Type,Cash chips,NN", "Fill,700,5", "Credit,,900"), "more than one set"),
        (SLIPS.format("Fill,Credit,NN", "700,,", ",900,900"), "of which record"),
        (BY_ROW.replace("Closer,Cash", "Closer,Lucky"), "no row of cash chips"),
        (BY_ROW + f"{WHEN}18:00,V1,Closer,NN,5\n", "twice"),
        (BY_ROW.replace("Closer,NN", "Closer,Gold"), "which chip set"),
        (LONG.format("Cash chips,NN,Total", "6,2,8", "1,5,7"), "add up to 6"),
        (LONG.format("Cash chips,NN", "6,2", ",5"), "no amount"),
        (LONG.format("Total,NN", "8,2", "6,5"), "includes the other chip sets"),
        (LONG.format("Total,Class", "8,Other", "6,NN"), "chip_set=Class"),
        (SLIPS.format("Type,Amount,Notes", "Fill,7,promo", "Fill,9,"), "'promo' may name a chip"),
        (SLIPS.format("Type,Amount,Series", "Fill,7,NN", "Fill,9,"), "'NN' may name a chip"),
        (SLIPS.format("Type,Amount\nNN", "Fill,7\nMass", "Fill,9"), "which chip set 'Mass'"),
        (SLIPS.format("Type,Amount\nTable: V1 - NN", "Fill,7\nTable: V2", "Fill,9"), "'Table: V2'"),
        (SLIPS.format("Amount\nNN fills", "7\nCredits", "9"), "which chip set 'Credits'"),
        (LONG.format("Amount,Rolling balance", "8,2", "6,5"), "'Rolling balance' is not read"),
        (LONG.format("Amount,NN $1000", "8,2", "6,5"), "its own row"),
        (SLIPS.format("Type,Amount,NN?", "Fill,7,N", "Credit,9,Y"), "its own row"),
        ("Rolling room\n" + SLIPS.format("Type,Amount", "Fill,7", "Credit,9"), "'Rolling room'"),
        ("Chip set: NN\n" + LONG.format("Total", 8, 6), "no row of cash chips"),
        (f"Gaming Date,Table,Box,Cash,Non-neg\n{WHEN}V1,1,500,900\n", "'Non-neg' is not read"),
    ],
)
def test_what_is_unclear_is_refused_or_asked_and_nothing_enters(imports, ledger, sheet, said):
    position = ledger.position
    assert said in imports(sheet).said
    assert ledger.position == position


@pytest.mark.usefixtures("sets")
@pytest.mark.parametrize("named_in", ["title", "label", "tab", "file"])
def test_a_set_that_is_named_once_is_that_of_every_row(imports, ledger, named_in):
    imports(BY_ROW, "trays.csv")
    slips = SLIPS.format("Type,Amount", "Credit,700", "Credit,900")
    content, name = {
        "title": (f"Rolling chip credits\n{slips}", "file.csv"),
        "label": (f"Chip set: NN\n{slips}", "file.csv"),
        "tab": (workbook(NN=[line.split(",") for line in slips.splitlines()]), "file.xlsx"),
        "file": (slips, "V1_nn_slips_2026-01-05.csv"),
    }[named_in]
    outcome = imports(content, name)
    assert outcome.counts == (2, 0, 0), outcome.said
    assert rows(ledger, "trays", "credits") == [("0.00",), ("1600.00",)]


@pytest.mark.usefixtures("sets")
@pytest.mark.parametrize("header", ["Room", "Dealer", "Approved by"])
def test_a_place_or_a_persons_initials_are_no_set(imports, ledger, header):
    assert imports(SLIPS.format(f"Type,Amount,{header}", "Fill,7,NN", "Fill,9,NN")).counts[0] == 2
    assert rows(ledger, "trays") == []


@pytest.mark.usefixtures("sets")
def test_an_answer_about_a_word_or_a_column_is_used_and_remembered(imports, ledger):
    sheet = LONG.format("Total,Gold", "602000,2000", "615000,500000")
    answers = {"columns": {"sets": "Gold", "amount": "Total"}, "means": ["Gold=NN"]}
    assert imports(sheet, **answers).counts == (2, 0, 0)
    assert trays(ledger) == TRAYS
    assert imports(sheet.replace("V1", "V2"), "next.csv").counts == (2, 0, 0)
    assert trays(ledger) == TRAYS * 2


@pytest.mark.usefixtures("sets")
def test_a_word_for_a_kind_is_asked_about_if_two_sets_are_of_it(imports, send):
    send("define_chip_set", name="Junket B", kind="rolling", table=None)
    assert imports(BY_ROW.replace("NN", "Rolling")).asked == ["unknown-chip-set"]


@pytest.mark.parametrize(
    "sheet", [BY_ROW, LONG.format("Amount,Rolling chips", "600000,2000", "115000,500000")]
)
def test_a_ledger_with_no_set_says_how_to_define_one(imports, ledger, sheet):
    assert "define_chip_set" in imports(sheet).said and ledger.position == 1


@pytest.mark.usefixtures("sets")
@pytest.mark.parametrize("source", ["file.csv", "other.csv"])
def test_a_sheet_whose_sets_were_edited_is_no_duplicate(imports, ledger, source):
    imports(BY_ROW)
    outcome = imports(BY_ROW.replace("500,000", "510,000"), source)
    assert outcome.counts[0] == 0 and outcome.failed
    assert trays(ledger) == TRAYS


@pytest.mark.usefixtures("sets")
def test_the_cages_copy_is_compared_by_its_set(imports, ledger):
    slips = SLIPS.format("Type,Chip set,Amount", "Fill,Cash,700", "Credit,NN,900")
    imports(BY_ROW, "trays.csv")
    imports(slips)
    assert imports(slips.replace("NN", "Cash"), "cage.csv", sender="cage", kind="copies").counts[0]
    found = [row for row in rows(ledger, "exceptions") if "copy" in row["code"]]
    assert ["chip set" in row["message"] for row in found] == [True]


@pytest.mark.usefixtures("sets")
def test_the_blank_inventory_has_a_column_for_the_set(imports, ledger):
    book, saved = (
        openpyxl.load_workbook(BytesIO(blank_paperwork(["inventory"], (), ["NN"]))),
        BytesIO(),
    )
    headers = [cell.value for cell in book.active[1]]
    for name, *amounts in TRAYS:
        for type, hour, amount in zip(("Opener", "Closer"), (10, 18), amounts, strict=True):
            row = {"Gaming date": date(2026, 1, 5), "Time": time(hour), "Table": "V1", "Type": type}
            row |= {"Chip set": name, "Total": amount}
            book.active.append([row.get(header) for header in headers])
    book.save(saved)
    assert imports(saved.getvalue(), "inventory.xlsx").counts == (2, 0, 0)
    assert trays(ledger) == TRAYS
