"""A convention holds for a whole column, and where nothing tells it, an option must."""

from datetime import date, datetime, time

import pytest


def bets(*amounts):
    return "player;banker;on;amount\n" + "".join(f"K-9;2-3;P;{amount}\n" for amount in amounts)


def timed(*cells, header="at"):
    return f"player;banker;{header}\n" + "".join(f"K-9;2-3;{cell}\n" for cell in cells)


@pytest.mark.parametrize(
    ("cells", "right"),
    [
        (["1,250", "12.50"], ["1250", "12.5"]),
        (["1,250", "12,50"], ["1.25", "12.5"]),
        (["1.250", "1.250,00"], ["1250", "1250"]),
        (["1,250", "1,000,000"], ["1250", "1000000"]),
        (["$1,250"], ["1250"]),
        (["25.5000", "1.2505E+03"], ["25.5", "1250.5"]),
    ],
)
def test_any_cell_of_a_column_tells_its_decimal_mark(reads, cells, right):
    assert reads(bets(*cells)).column("amount") == right


def test_net_tells_the_decimal_mark_of_the_stake(reads):
    read = reads("player;banker;on;amount;net\nK-2;4-5;B;1.250;1.187,50\n")
    assert read.column("amount") == ["1250"]


def test_a_lone_group_of_three_digits_needs_decimal(reads, stops):
    assert stops(bets("50", "1,250")).startswith("3: '1,250' is ambiguous")
    assert "--decimal point or --decimal comma" in stops(bets("1.250"))
    assert reads(bets("1,250"), decimal="point").column("amount") == ["1250"]


def test_two_decimal_marks_in_one_column_are_never_both_taken(reads, stops):
    assert "line 2" in stops(bets("12.50", "12,50"))
    assert [*reads(bets("12.50", "12,50"), decimal="point").refused] == [3]


def test_another_currency_is_not_taken_for_the_ledgers(reads):
    assert "USD" in reads(bets("12,50 €")).refused[2]
    assert reads(bets("12,50 €"), currency="EUR").column("amount") == ["12.5"]
    assert "USD" in reads("player,banker,on,amount,currency\nK-9,2-3,P,5,hkd\n").refused[2]


def test_a_later_row_tells_the_order_of_day_and_month(reads):
    assert reads(timed("03/04/2026 10:00", "13/04/2026 10:00")).column("at")[0][:10] == "2026-04-03"
    assert reads(timed("03/04/2026 10:00", "03/13/2026 10:00")).column("at")[0][:10] == "2026-03-04"


def test_a_date_that_reads_both_ways_needs_dates(reads, stops):
    message = stops(timed("04/04/2026 10:00", "03/04/2026 10:00"))
    assert message.startswith("3: '03/04/2026 10:00' is ambiguous")
    assert "--dates mdy or --dates dmy" in message
    assert reads(timed("03/04/2026 10:00"), dates="mdy").column("at") == [
        "2026-03-04T10:00:00-08:00"
    ]
    assert "--dates" in stops(timed("13/04/2026 10:00", "04/13/2026 10:00"))


def test_a_date_alone_names_the_gaming_day(reads):
    read = reads(timed("2026-03-18", header="date"))
    assert read.column("at") == ["2026-03-18T06:00:00-07:00"]
    assert "no-time" in read.reading.cautions


def test_a_workbooks_midnight_is_midnight_among_other_times(reads, xlsx):
    moments = [datetime(2026, 3, 18, 23, 59), datetime(2026, 3, 19)]
    book = xlsx([["player", "banker", "at"], *(["K-9", "2-3", at] for at in moments)])
    assert reads(book).column("at")[1] == "2026-03-19T00:00:00-07:00"


def test_date_and_time_may_have_a_column_each(reads, xlsx):
    right = ["2026-03-18T02:00:00-07:00"]
    assert reads(timed("2026-03-18;2:00 AM", header="Date;Time")).column("at") == right
    assert reads(timed("2026-03-17;02:00", header="Gaming day;Time")).column("at") == right
    book = xlsx([["player", "banker", "date", "time"], ["K-9", "2-3", date(2026, 3, 18), time(2)]])
    assert reads(book).column("at") == right


def test_a_file_may_keep_another_clock(reads):
    right = ["2026-03-18T10:00:00+00:00"]
    assert reads(timed("2026-03-18 10:00", header="Time (UTC)")).column("at") == right
    assert reads(timed("2026-03-18 10:00"), file_timezone="Europe/London").column("at") == right
    macau = reads(timed("2026-03-18 10:00", header="UTC+8"), columns={"at": "UTC+8"})
    assert macau.column("at") == ["2026-03-18T10:00:00+08:00"]
    assert "--file-timezone" in reads(timed("2026-03-18 10:00 CST")).refused[2]


def test_a_skipped_local_time_is_refused(reads):
    assert "did not exist" in reads(timed("2026-03-08T02:30:00")).refused[2]


def test_the_repeated_hour_needs_an_offset_or_an_option(reads, stops):
    night = timed("2025-11-02 01:50", "2025-11-02 01:05", "2025-11-02 01:55")
    assert "--repeated-hour" in stops(night)
    for choice, hours in {"first": "777", "second": "888", "in-order": "788"}.items():
        assert "".join(at[-4] for at in reads(night, repeated_hour=choice).column("at")) == hours
    assert reads(timed("2025-11-02 01:50 PST")).column("at") == ["2025-11-02T01:50:00-08:00"]


# A natural; then Player draws a ten on 5, against which Banker stands on 4.
ZEROS = "p1,p2,p3,b1,b2,b3\n0,9,0,2,3,0\n2,3,0,0,4,0\n"


def test_zero_in_third_columns_that_are_never_empty_needs_zero(reads, stops):
    assert "`0` seems to mean both a ten and no card" in stops(ZEROS)
    for choice, sizes in {"either": [4, 5], "none": [4, 4], "ten": [6, 6]}.items():
        rows = reads(ZEROS, zero=choice).rows
        assert [len(row["player"] + row["banker"]) for row in rows] == sizes


@pytest.mark.parametrize("nothing", ["x", "-", "", "N/A"])
def test_zero_is_a_ten_where_no_card_is_written_another_way(reads, nothing):
    [row] = reads(f"p1,p2,p3,b1,b2,b3\n2,3,0,0,4,{nothing}\n").rows
    assert (row["player"], row["banker"]) == (["2", "3", "0"], ["0", "4"])


@pytest.mark.parametrize("cell", ["4-Mar", "Mar-04", "2026-03-04", "3/4/2026", "46085", "3月4日"])
def test_a_hand_turned_into_a_date_needs_date_hands(reads, stops, cell):
    content = f"player,banker\n{cell},K-7\n"
    assert "turned into a date" in stops(content)
    assert "--date-hands" in stops(content)
    assert reads(content, date_hands="mdy").column("player") == [["3", "4"]]


def test_a_workbooks_date_gives_back_two_cards_or_three(reads, stops, xlsx):
    book = xlsx([["player", "banker"], [date(2026, 4, 3), date(2005, 2, 1)]])
    assert stops(book).startswith("2: ")
    [row] = reads(book, date_hands="dmy").rows
    assert (row["player"], row["banker"]) == (["3", "4"], ["A", "2", "5"])


def test_an_id_that_a_spreadsheet_rounded_is_refused(reads, xlsx):
    assert "rounded" in reads("id,player,banker\n5.24395E+11,K-9,2-3\n").refused[2]
    book = xlsx([["id", "player", "banker"], [12, "K-9", "2-3"], [10**17 + 1, "K-9", "2-3"]])
    assert [*reads(book).refused] == [3]


def test_real_dates_beside_texts_may_have_been_swapped(reads, stops, xlsx):
    cells = [date(2026, 11, 8), date(2026, 12, 8), "13/08/2026", "14/08/2026"]
    book = xlsx([["player", "banker", "date"], *(["K-9", "2-3", cell] for cell in cells)])
    assert "--date-cells swapped" in stops(book)
    days = [at[:10] for at in reads(book, date_cells="swapped").column("at")]
    assert days == ["2026-08-11", "2026-08-12", "2026-08-13", "2026-08-14"]
    assert reads(book, date_cells="as-stored").column("at")[0][:10] == "2026-11-08"


def test_times_that_are_all_midnight_may_be_gaming_dates(reads, stops):
    content = timed("2026-03-18 00:00:00")
    assert "--column day=at or --column at=at" in stops(content)
    assert reads(content, columns={"day": "at"}).column("at") == ["2026-03-18T06:00:00-07:00"]
    assert reads(content, columns={"at": "at"}).column("at") == ["2026-03-18T00:00:00-07:00"]
