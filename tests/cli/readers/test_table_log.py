"""The table log, kept in a spreadsheet."""

from datetime import date, datetime

AT = "2026-03-18T21:30:00-07:00"


def test_each_column_is_read_as_its_fields_type(reads):
    read = reads(
        "ID;Type;At;Table;Amount;Slip;Cashier;signed.security;chips.100;rules.tie_pays;"
        "rules.commission;every bet;round;player;banker;dealer\n"
        "1;Open Table;18.03.2026 21:30;7;1.250,50;;;;;7;2,5%;FALSE;;;;\n"
        "2;fill;18.03.2026 21:30;7;;12.0;E1;E2;1.200;;;;;;;E3\n"
        "3;deal;18.03.2026 21:30;7;;;;;;;;;4;KH 9S;2,3;\n"
        "4;staff;18.03.2026 21:30;7;;;;;;;;;;;;E3\n",
        denominations="pieces",
    )
    common = {"at": AT, "table": "7"}
    assert read.rows == [
        {"id": "1", "type": "open_table", "amount": "1250.5", "every_bet": False}
        | {"rules": {"tie_pays": 7, "commission": "0.025"}}
        | common,
        {"id": "2", "type": "fill", "slip": 12, "chips": {"100": 1200}}
        | {"signed": {"cashier": "E1", "security": "E2", "dealer": "E3"}}
        | common,
        {"id": "3", "type": "deal", "round": 4, "player": ["KH", "9S"], "banker": ["2", "3"]}
        | common,
        {"id": "4", "type": "staff", "dealer": "E3"} | common,
    ]


def test_a_workbooks_numbers_and_dates_are_exact(reads, xlsx):
    header = ["id", "type", "at", "day", "amount"]
    row = [1, "count", datetime(2026, 3, 18, 21, 30), date(2026, 3, 17), 0.1 + 0.2]
    read = reads(xlsx([header, row, ["Total", "", "", "", 0.3]]), table="B1")
    assert read.rows == [
        {"id": "1", "type": "count", "at": AT, "table": "B1", "day": "2026-03-17", "amount": "0.3"}
    ]


def test_a_cell_may_hold_json(reads):
    [row] = reads(f'id\ttype\tat\tchips\n1\tbuy_in\t{AT}\t{{"25": 4}}\n').rows
    assert row["chips"] == {"25": 4}


def test_an_unknown_column_is_a_question_until_it_is_named_or_ignored(reads, stops):
    content = f"id,type,at,amount,patorn\n1,buy_in,{AT},5,P7\n"
    assert "--column patron=patorn" in stops(content)
    assert reads(content, columns={"patron": "patorn"}).column("patron") == ["P7"]
    assert reads(content, ignore=["patorn"]).column("patron") == [None]


def test_a_field_given_whole_and_in_parts_is_refused(reads):
    content = f'id\ttype\tat\tchips\tchips.100\n1\tbuy_in\t{AT}\t{{"25": 4}}\t2\n'
    assert "chips" in reads(content).refused[2]
