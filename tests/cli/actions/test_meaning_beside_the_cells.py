"""What a title, a remark or a second column says of a sum is read or asked about, never lost."""

import pytest

from tests.support.records import rows

CAGE = "Gaming Date,Time,Patron,Type,Amount"
MARKER = "Gaming Date,Time,Table,Marker No,Patron,Amount{}\n4/14/2026,15:00,B1,501,P1,5000{}\n"
SLIP = "Gaming Date,Time,Table,Type,Slip No,Amount,{}\n4/14/2026,18:00,B1,Credit,32,3000,{}\n"
BOX = "Gaming Date,Table,{}\n4/14/2026,B1,{}\n"
SIX = "Table,Member,Player Hand,Banker Hand,Side,Wager{}\n{},P2,KD 4C AH,6D QH,Banker,1000{}\n"


def likely(outcome):
    return [q.answers[0].value for q in outcome.open_questions if q.answers and q.has_likely]


@pytest.mark.parametrize(
    ("kind", "tender", "cash_out"),
    [
        ("Check cashed", "Personal check", [("12000.00",)]),
        ("Chip redemption", "Chips", [("12000.00",)]),
        ("Chip redemption", "Check", []),
    ],
)
def test_what_the_patron_handed_in_is_not_what_was_paid(imports, ledger, kind, tender, cash_out):
    assert not imports(f"{CAGE},Tender\n4/14/2026,12:00,K1,{kind},12000,{tender}\n").failed
    assert rows(ledger, "ctr", "cash_out") == cash_out


def test_a_title_gives_the_patron_by_id_but_never_by_name(imports, ledger):
    log = "Patron: {}\nGaming Date,Time,Type,Amount\n4/{}/2026,12:00,Chip purchase,12000\n"
    imports(log.format("K1", 14))
    imports(log.format("Wei Chen", 15))
    assert rows(ledger, "ctr", "patron") == [("K1",), (None,)]


@pytest.mark.parametrize(
    ("sheet", "name"),
    [
        ("FRONT MONEY MARKER LOG\n" + MARKER.format("", ""), "log.csv"),
        (MARKER.format("", ""), "front_money.csv"),
        (MARKER.format(",Drawn Against", ",Deposit"), "log.csv"),
    ],
)
def test_front_money_is_no_debt_wherever_the_sheet_says_so(imports, ledger, sheet, name):
    assert not imports(sheet, name).failed
    assert rows(ledger, "markers", "kind") == [("front_money",)]


@pytest.mark.parametrize(
    ("sheet", "options"),
    [
        ("Credit and front money markers\n" + MARKER.format("", ""), {}),
        (MARKER.format(",Comments", ",against safekeeping"), {}),
        (MARKER.format(",Balance Due", ",0"), {}),
        (MARKER.format(",FM?", ",Y"), {}),
        (SLIP.format("Remarks", "marker 501 to cage"), {}),
        (SLIP.format("Marker No", "501"), {}),
        (BOX.format("First Count,Second Count", "4100,4000"), {"kind": "count"}),
        (BOX.format("Cash,Fill Slips", "8000,10000"), {}),
        (BOX.format("Box,Bills,Fill Slips,Total", "17,8000,10000,8000"), {}),
        (BOX.format("Drop,Fills", "8000,10000"), {}),
        (BOX.format("Item,Amount", "Coupons,300"), {"kind": "count"}),
        (f"{CAGE},Check #\n4/14/2026,14:00,K2,Chip redemption,25000,100455\n", {}),
        ("Gaming Date,Type,Guest Name,Amount\n4/14/2026,Chip purchase,Wei Chen,600\n", {}),
        (SIX.format(",Comm Free", "T2", ",Y"), {}),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_where_either_answer_may_be_right_none_is_called_likely(imports, ledger, sheet, options):
    outcome = imports(sheet, **options)
    assert outcome.asked and (likely(outcome), ledger.position) == ([], 1)


@pytest.mark.parametrize(
    "sheet",
    [
        MARKER.format(",Balance Due", ",5000"),
        MARKER.format(",Kind,Comments", ",Credit,no front money left"),
        "Gaming Date,Time,Table,Slip No,Fill,Credit\n4/14/2026,12:00,B1,1,100,\n",
        "Gaming Date,Table,Opening Bank,Closing Bank\n4/14/2026,B1,500,540\n",
        "Gaming Day,Time,Transaction,Club Card,Amt\n4/14/2026,12:00,Chips sold,88231,600\n",
    ],
    ids=lambda sheet: sheet[-24:],
)
def test_their_plain_neighbours_need_no_question(imports, sheet):
    outcome = imports(sheet)
    assert outcome.counts[0] and not outcome.failed


@pytest.mark.parametrize(
    "sheet",
    [
        BOX.format("Fills,Credits", "15000,0"),
        BOX.format("Shift,Drop,Fills,Credits", "Day,21000,10000,2500"),
        "Patron Cash Summary\nGaming Date,Patron,Total Cash In\n4/14/2026,K1,6000\n",
    ],
    ids=lambda sheet: sheet[-24:],
)
def test_a_days_totals_are_named_as_a_summary(imports, ledger, sheet):
    assert "this is a summary" in imports(sheet).said and ledger.position == 1


def test_foreign_money_that_has_been_converted_can_be_counted(imports, ledger):
    sheet = BOX.format("Cash,CAD (USD equiv),Total", "8000,500,8500")
    assert likely(imports(sheet)) == ["other=CAD (USD equiv)"]
    imports(sheet, columns={"other": "CAD (USD equiv)"})
    assert rows(ledger, "drop", "drop") == [("8500.00",)]


def test_a_pits_subtotal_is_not_a_table(imports, ledger):
    sheet = BOX.format("Drop", "3000") + "4/14/2026,B2,5000\n4/14/2026,Pit 1,8000\n"
    assert imports(sheet).asked == ["bare-total"]
    imports(sheet, skip_row=["4"])
    assert rows(ledger, "drop", "table") == [("B1",), ("B2",)]


def test_an_employees_badge_is_not_offered_as_the_patron(imports):
    sheet = "Gaming Date,Type,Amount,Emp Badge,Rated As\n4/14/2026,Chip purchase,600,0071,K1\n"
    assert likely(imports(sheet)) == ["cashier=Emp Badge", "patron=Rated As"]


@pytest.mark.parametrize(
    ("sheet", "answer", "table"),
    [
        (
            "No Commission Baccarat\n" + SIX.format("", "T2", ""),
            {"rules": {"variant": "no-commission"}},
            "T2",
        ),
        (SIX.format("", "Super 6 A", ""), {"columns": {"variant": "Table"}}, "Super 6 A"),
    ],
)
def test_a_title_or_a_table_that_names_the_game_is_asked_about(
    imports, ledger, sheet, answer, table
):
    sheet = sheet.replace("Table,", "Time,Table,").replace(f"\n{table}", f"\n2026-04-14,{table}")
    assert imports(sheet).asked == ["variant"]
    imports(sheet, **answer)
    # Banker won on six, which pays half.
    assert rows(ledger, "play", "table recorded_win") == [(table, "-500.00")]


def test_a_second_bet_in_a_row_is_still_asked_about_once_the_first_is_read(imports):
    sheet = (
        "Player Cards,Banker Cards,Main Bet,Main Amt,Side Bet,Side Amt\n9 K,4 3,Player,25,Tie,5\n"
    )
    outcome = imports(sheet, columns={"on": "Main Bet", "amount": "Main Amt"})
    assert [question.column for question in outcome.open_questions] == ["Side Amt"]


def test_a_heading_between_the_rows_says_what_those_below_it_are(imports, ledger):
    head, row = MARKER.format("", "").splitlines()
    front = row.replace("501,P1", "502,P2")
    assert not imports(f"{head}\nCredit Markers\n{row}\nFront Money Markers\n{front}\n").failed
    assert rows(ledger, "markers", "patron kind") == [("P1", "credit"), ("P2", "front_money")]
    deposit = "4/14/2026,12:00,{},Deposit,12000\n".format
    imports(f"{CAGE}\nWire Transfers\n{deposit('K1')}Cash Transactions\n{deposit('K2')}")
    assert rows(ledger, "ctr", "patron") == [("K2",)]


def test_credit_and_front_money_may_each_have_a_column(imports, ledger):
    head = "Gaming Date,Table,Marker No,Patron,Credit Issued,Front Money Drawn"
    assert not imports(f"{head}\n4/14/2026,B1,1,P1,,900\n4/14/2026,B1,2,P2,70,\n").failed
    assert rows(ledger, "markers", "kind issued") == [
        ("front_money", "900.00"),
        ("credit", "70.00"),
    ]


@pytest.mark.parametrize(
    ("sheet", "code"),
    [
        (MARKER.format(",Date Redeemed", ",4/15/2026"), "unsure-status"),
        (SLIP.format("Reason", "MKR 7002 to cage"), "unsure-status"),
        (f"{CAGE},Notes\n4/14/2026,12:00,K1,Deposit,50000,received by wire\n", "unsure-status"),
        (f"{CAGE},Notes\n4/14/2026,12:00,,Deposit,50000,Patron 44871\n", "unsure-status"),
        (f"{CAGE},Table\n4/14/2026,12:00,K1,Cash Buy-In,6000,B1\n", "unread-column"),
        (
            f"{CAGE}\n4/14/2026,12:00,K5,Deposit,6\n4/14/2026,13:00,,Deposit,7\n,,K5 Total,,13\n",
            "no-patron",
        ),
        (SIX.format(",Commission", "T2", ",4%"), "unread-column"),
        ("Patron,Player Cards,Banker Cards,Details\nU2,9C KD,4H 3S,Player 25\n", "unread-column"),
        (f"{CAGE}\n4/14/2026,12:00,K1,Deposit Refund,11000\n", "unknown-type"),
    ],
)
def test_what_would_change_the_books_is_asked_with_no_answer_called_likely(imports, sheet, code):
    outcome = imports(sheet)
    assert (outcome.asked, likely(outcome)) == ([code], [])


def test_a_column_of_checks_is_taken_off_the_cash(imports, ledger):
    sheet = f"{CAGE},Paid By Check\n4/14/2026,12:00,K1,Chip redemption,25000,20000\n"
    assert imports(sheet, columns={"check": "Paid By Check"}).counts == (2, 0, 0)
    assert rows(ledger, "mtl", "cash_out") == [("5000.00",)]


def test_a_column_that_was_left_out_is_asked_about_once_it_says_something_new(imports):
    def day(number, kind):
        return MARKER.format(",Acct Type", f",{kind}").replace("501", number).replace("14", number)

    assert not imports(day("15", "CR"), ignore=["Acct Type"]).failed
    assert not imports(day("16", "CR")).failed
    assert imports(day("17", "FM")).failed


def test_a_remembered_kind_gives_way_to_a_new_title(imports, ledger):
    imports(BOX.format("Amount", 800), kind="count")
    assert imports("Fill Register\n" + BOX.format("Amount", 50).replace("14", "15")).failed
    assert rows(ledger, "drop", "cash_counted") == [("800.00",)]


def test_a_row_of_totals_is_no_header(imports):
    sheet = BOX.format("Cash,Coin,Vouchers,Total", '"1,000.00",5.00,25.00,"1,030.00"')
    assert imports(f'{sheet}Total,,"1,000.00",5.00,25.00,"1,030.00"\n').counts == (1, 0, 0)
