"""Which rows of a history count, and the ids by which they are known."""

import pytest

HANDS = ["K-9,2-3", "K-8,2-3", "K-8,2-3", "4-4,2-7"]
FILES = {
    "content": ("player,banker", HANDS),
    "shoe and round": ("shoe,round,player,banker", [f"1,{n},{h}" for n, h in enumerate(HANDS)]),
    "round and cards": ("round,player,banker", [f"{n},{h}" for n, h in enumerate(HANDS)]),
    "time and cards": (
        "at,player,banker",
        [f"2026-03-18 10:0{n // 3},{h}" for n, h in enumerate(HANDS)],
    ),
}


def file(header, rows):
    return "\n".join([header, *rows])


@pytest.mark.parametrize("known_by", FILES)
def test_rows_keep_their_ids_as_a_file_grows_and_identical_rows_differ(reads, known_by):
    header, rows = FILES[known_by]
    whole = reads(file(header, rows))
    assert whole.reading.how["rows_known_by"] == known_by
    assert len(set(whole.column("id"))) == 4
    assert reads(file(header, rows[:2])).column("id") == whole.column("id")[:2]


@pytest.mark.parametrize("known_by", [name for name in FILES if name != "content"])
def test_rows_that_can_be_placed_keep_their_ids_in_a_file_that_overlaps(reads, known_by):
    header, rows = FILES[known_by]
    whole = reads(file(header, rows)).column("id")
    assert reads(file(header, rows[1:])).column("id") == whole[1:]


def test_the_same_hand_after_other_content_is_another_round(reads):
    one, other = (reads(file("player,banker", [top, "4-4,2-7"])) for top in HANDS[:2])
    assert one.column("id")[1] != other.column("id")[1]


def test_the_same_place_at_another_table_is_another_round(reads):
    content = file(*FILES["shoe and round"])
    one, other = reads(content, name="B1.csv"), reads(content, name="B2.csv.gz")
    assert (one.column("table")[0], other.column("table")[0]) == ("B1", "B2")
    assert not set(one.column("id")) & set(other.column("id"))


def test_round_numbers_that_start_again_do_not_tell_rounds_apart(reads):
    shoes = [["1,K-9,2-3", "1,K-8,2-3", "2,4-4,2-7"], ["1,K-8,2-7", "1,9-9,2-3", "2,4-4,2-7"]]
    one, other = (reads(file("round,player,banker", rows)).column("id") for rows in shoes)
    assert one[2] != other[2]


def test_five_bets_that_share_a_vendors_id_are_five_bets_on_one_round(reads):
    rows = [f"T9,K-9,2-3,{on},5" for on in ("P", "P", "Banker", "tie", "Player Pair")]
    read = reads(file("transaction id,player,banker,on,amount", rows))
    assert read.column("id") == ["T9", "T9#2", "T9#3", "T9#4", "T9#5"]
    assert read.column("round") == ["T9"] * 5
    assert read.column("on") == ["player", "player", "banker", "tie", "player_pair"]


def test_a_bet_sent_twice_under_its_own_id_is_a_duplicate_with_a_warning(reads):
    read = reads(file("id,player,banker,on,amount", ["T9,K-9,2-3,P,5"] * 2))
    assert read.column("id") == ["T9", "T9"]
    assert "no row id" in read.reading.cautions["repeated-id"].message


def test_rows_with_no_cards_and_markers_are_skipped_and_counted(reads):
    for content in (
        '{"event": "SHOE_START"}\n{"player": [], "banker": null}\n{"player": "K9", "banker": "23"}',
        "player,banker,winner\nNEW SHOE\n,,P\nK-9,2-3,P\n",
    ):
        read = reads(content)
        assert (len(read.rows), read.reading.skipped.total()) == (1, 2)


def test_a_broken_row_is_refused_and_never_skipped(reads):
    read = reads('{"player": "K9", "banker": "23"}\n{"player": "K9", "ban\n{"player": "K-Z"}\n')
    assert [*read.refused] == [2, 3]


def test_a_repeat_of_the_last_rounds_cards_is_kept_with_a_warning(reads):
    read = reads("id,player,banker\n1,KH-9S,2D-3C\n2,KH-9S,2D-3C\n")
    assert read.column("id") == ["1", "2"]
    assert read.reading.cautions["repeated-cards"].line == 3


def test_a_bet_takes_the_cards_of_its_rounds_first_row_or_is_a_question(reads, stops):
    content = "round,player,banker,on,amount\n1,K-9,2-3,P,5\n1,,,B,7\n2,,,B,9\n"
    read = reads(content, skip_row=["4"])
    assert [(row["amount"], row["player"]) for row in read.rows] == [
        ("5", ["K", "9"]),
        ("7", ["K", "9"]),
    ]
    assert stops(content).startswith("4: the bet has no cards")


def test_a_name_that_means_several_things_is_told_by_its_cells(reads):
    [row] = reads("player,p1,p2,b1,b2,side,bet,result\nAnn,K,9,2,3,B,25,lost\n").rows
    assert (row["patron"], row["on"], row["amount"]) == ("Ann", "banker", "25")
    assert "winner" not in row


def test_columns_can_be_named_and_left_out(reads, stops):
    content = "id,Links,Rechts\n1,K-9,2-3\n"
    [row] = reads(content, columns={"player": "links", "banker": "Rechts", "id": ""}).rows
    assert (row["player"], row["banker"], row["id"][:4]) == (["K", "9"], ["2", "3"], "row-")
    columns = {"player": "Links", "banker": "Rechts", "at": "Zeit"}
    assert "there is no column 'Zeit'" in stops(content, columns=columns)


def test_a_column_of_totals_is_not_taken_for_the_patron(reads):
    [row] = reads("player,banker,player cards,banker cards,on,amount\n9,5,K-9,2-3,P,5\n").rows
    assert (row["player"], row.get("patron")) == (["K", "9"], None)


def test_half_a_bet_and_a_time_with_no_date_are_not_read(reads):
    read = reads("time,player,banker,bet\n21:30,K-9,2-3,Banker\n")
    assert read.rows[0].keys() & {"at", "on"} == set()
    assert read.reading.how["ignored"] == ["time", "bet"]


@pytest.mark.parametrize(
    ("won", "lost", "nets"),
    [("25", "-60", ["25", "-60"]), ("50", "0", ["25", "-60"]), ("25", "0", None)],
)
def test_the_rounds_show_whether_a_payout_includes_the_stake(reads, stops, won, lost, nets):
    content = f"player,banker,on,amount,Payout\nK-9,2-3,P,25,{won}\n2-3,K-9,P,60,{lost}\n"
    if nets:
        assert reads(content).column("net") == nets
    else:
        assert "--column returned=Payout" in stops(content)


BET = "player,banker,on,amount,{}\nK-9,2-3,P,5,{}\n"


@pytest.mark.parametrize(
    ("header", "cell", "option"),
    [
        ("Rebate", "$12.50", "--column net=Rebate"),
        ("Zusatz", "25", "--column tie_stake=Zusatz"),
        ("Zusatz", "37", "--ignore Zusatz"),
        ("Tie", "5", "--column tie_stake=Tie"),
        ("Lage", "Pending", "--column status=Lage"),
        ("Guest ref", "G7", "--column 'patron=Guest ref'"),
        ("Spieler", "K204", "--column patron=Spieler"),
        ("Closed", "2026-03-14 20:00", "--column at=Closed"),
        ("Flag", "voided by pit", "--column status=Flag"),
        ("Spiel", "EZ Baccarat", "--column variant=Spiel"),
        ("Table", "No Commission 2", "--column variant=Table"),
        ("Game", "Lightning Baccarat", "--means 'Lightning Baccarat=skip'"),
        ("Status", "7", "--means 7=cancelled"),
    ],
)
def test_a_column_that_could_matter_is_a_question(stops, header, cell, option):
    assert option in stops(BET.format(header, cell))


@pytest.mark.parametrize(
    ("header", "cell"),
    [("Seat", "3"), ("Dealer", "Ann"), ("Balance", "1250.50"), ("Total bet", "50"), ("Pair", "no")],
)
def test_what_else_a_vendor_exports_is_no_question(reads, header, cell):
    assert reads(BET.format(header, cell)).column("amount") == ["5"]


def test_a_column_whose_first_value_is_far_down_is_a_question(stops):
    rows = "K-9,2-3,P,5,\n" * 1100
    assert "'Extra' is not read" in stops(f"player,banker,on,amount,Extra\n{rows}K-9,2-3,P,5,$20\n")
