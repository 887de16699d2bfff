"""However a file was saved, it gives the rows of the clean one."""

import csv
import gzip
import io
import json
from datetime import datetime
from functools import partial
from pathlib import Path

import pytest
import xlwt

# With no timestamp, the ids of tests are the same in every process that collects them.
gzipped = partial(gzip.compress, mtime=0)
HEADER = ["table", "at", "player", "banker", "winner", "patron", "on", "amount", "net"]
CHINESE = ["桌号", "时间", "闲牌", "庄牌", "结果", "会员账号", "下注内容", "下注金额", "输赢"]
ROWS = [
    ["B1", "2026-03-18 21:30:00", "KH,9S", "2D,3C", "P", "José", "player", "1250.5", "1250.5"],
    ["B1", "2026-03-18 21:31:00", "KH,8S", "2D,7C", "B", "Ann", "player", "4.35", "-4.35"],
]
RIGHT = [
    {"table": "B1", "at": "2026-03-18T21:30:00-07:00", "player": ["KH", "9S"]}
    | {"banker": ["2D", "3C"], "winner": "player", "patron": "José", "on": "player"}
    | {"amount": "1250.5", "net": "1250.5"},
    {"table": "B1", "at": "2026-03-18T21:31:00-07:00", "player": ["KH", "8S"]}
    | {"banker": ["2D", "7C"], "winner": "banker", "patron": "Ann", "on": "player"}
    | {"amount": "4.35", "net": "-4.35"},
]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def text(rows=(HEADER, *ROWS), **dialect):
    saved = io.StringIO()
    csv.writer(saved, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return saved.getvalue()


def lines(objects=OBJECTS):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in objects)


def stated(read):
    return [{key: row[key] for key in row if key in HEADER} for row in read.rows]


SAVED = {
    "clean": text(),
    "byte-order mark": text().encode("utf-8-sig"),
    "utf-16": text(delimiter="\t").encode("utf-16"),
    "utf-16 with no mark": text().encode("utf-16-be"),
    "windows-1252": text().encode("cp1252"),
    "gb18030": text([CHINESE, *ROWS]).replace(",P,", ",闲,").replace(",B,", ",庄,").encode("gbk"),
    "traditional chinese": "桌號,時間,閒牌,莊牌,結果,會員,下注內容,金額,輸贏\n" + text(ROWS),
    "japanese": "テーブル,日時,プレイヤー,バンカー,勝者,会員ID,ベット先,賭け金,損益\n"
    + text(ROWS).replace(",P,", ",プレイヤーの勝ち,").replace(",B,", ",バンカー,"),
    "korean": "테이블,시간,플레이어 카드,뱅커 카드,결과,회원,베팅 종류,베팅 금액,손익\n"
    + text(ROWS).replace(",P,", ",플레이어 승,").replace(",B,", ",뱅커,"),
    "accents apart": text().replace("é", "e\u0301"),
    "crlf": text(lineterminator="\r\n"),
    "cr": text(lineterminator="\r"),
    "no last newline": text().rstrip(),
    "semicolons": text(delimiter=";"),
    "bars": text(delimiter="|"),
    "sep line": "sep=;\n" + text(delimiter=";"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "spaces after separators": text(delimiter=";").replace(";", "; "),
    "title rows": "Player and Banker hands, March\nPrinted: today\n\n" + text(),
    "empty rows": text([HEADER, [], ROWS[0], [""] * 9, [" "], ROWS[1], []]),
    "header before every row": text([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "joined files": text([HEADER, ROWS[0]]) + "\ufeff" + text([HEADER[::-1], ROWS[1][::-1]]),
    "header case": text([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "other headers": "Table #,Time,Player's Hand,BankerCards,Result,Player,Bet,Stake ($),Win/Loss\n"
    + text(ROWS),
    "rows end in a separator": text([HEADER, *([*row, ""] for row in ROWS)]),
    "totals": text([HEADER, *ROWS, ["Total", *[""] * 6, "1254.85", "1246.15"]]),
    "gzip": gzipped(text().encode("utf-16")),
    "json lines": lines(),
    "json lines in utf-16": lines().encode("utf-16"),
    "json numbers": lines().replace('"4.35"', "4.35").replace('"1250.5"', "1250.50"),
    "json array": json.dumps(OBJECTS),
    "indented json array": json.dumps(OBJECTS, indent=2),
    "wrapped json array": json.dumps({"count": 2, "rounds": OBJECTS}),
    "indented wrapped array": json.dumps({"rounds": OBJECTS, "count": 2}, indent=2),
    "fenced json array": f"```json\n{json.dumps(OBJECTS, indent=2)}\n```\n",
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in OBJECTS),
    "wrapped keys": lines({"data": row} for row in OBJECTS),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_saved_any_way_gives_the_same_rows_and_ids(reads, way):
    read = reads(SAVED[way])
    assert stated(read) == RIGHT
    assert read.column("id") == reads(text()).column("id")


def test_a_workbook_gives_its_typed_cells_and_its_own_row_numbers(reads, xlsx):
    typed = [
        [row[0], datetime.fromisoformat(row[1]), *row[2:7], float(row[7]), float(row[8])]
        for row in ROWS
    ]
    read = reads(xlsx([["Notes"]], [], [["March"], HEADER, *typed], corner=(2, 1)))
    assert stated(read) == RIGHT
    assert [line.number for line in read.lines] == [5, 6]
    assert read.reading.how["sheet"] == "Sheet3"


def test_two_sheets_of_hands_need_a_choice(reads, stops, xlsx):
    book = xlsx([HEADER, ROWS[0]], [HEADER, ROWS[1]])
    assert "--sheet" in stops(book)
    assert stated(reads(book, sheet="sheet2")) == RIGHT[1:]


def test_a_cell_merged_down_a_column_stands_beside_each_row(reads, xlsx):
    rows = [["shoe", "player", "banker"], ["", "K-9", "2-3"], ["", "K-8", "2-3"]]
    book = xlsx(rows, corner=(0, 1), finish=lambda sheet: sheet.merge_range("B2:B3", "7"))
    assert reads(book).column("shoe") == ["7", "7"]


def test_spaced_dashes_separate_columns(reads):
    [row] = reads("PHand - BHand - Outcome\nK,6 - 3,2,3 - BANKER\n").rows
    assert (row["player"], row["banker"], row["winner"]) == (["K", "6"], ["3", "2", "3"], "banker")


def test_a_header_may_have_two_rows(reads):
    [row] = reads("Hand,Player,,,Banker,,\n,1,2,3,1,2,3\n7,K,6,,3,2,3\n").rows
    assert (row["round"], row["player"], row["banker"]) == ("7", ["K", "6"], ["3", "2", "3"])


def test_lines_are_the_files_own(reads):
    read = reads('Title\n\nplayer,banker,note\nK-9,2-3,"two\nlines"\n\nK-8,2-3,\n')
    assert [line.number for line in read.lines] == [4, 7]


def test_a_table_log_passes_through_untouched(reads):
    record = b'{"id":"1",  "type": "buy_in", "at": "x", "amount": 4.350}'
    read = reads(b"\xef\xbb\xbf" + record + b"\r\n\n{oops\n" + record)
    assert [(line.number, line.json.strip(), line.hand) for line in read.lines] == [
        (1, record, False),
        (3, b"{oops", False),
        (4, record, False),
    ]
    in_array = reads(b"[\n" + record + b",\n" + record + b"]")
    compact = record.replace(b" ", b"")
    assert [(line.number, line.json) for line in in_array.lines] == [(1, compact), (2, compact)]


def test_a_log_of_deals_is_no_history_and_a_typed_history_is_no_log(reads):
    hands = {"player": ["K", "9"], "banker": ["2", "3"]}
    assert not reads(lines([{"id": 1, "type": "deal", "at": "x"} | hands])).lines[0].hand
    assert reads(lines([{"type": "shuffle"}, {"type": "round"} | hands])).lines[0].hand


def test_an_encoding_that_shows_only_late_in_the_file_is_noticed(reads):
    read = reads(
        ("player,banker,table,n\n" + f"K-9,2-3,A,{'x' * 999}\n" * 200).encode()
        + b"K-9,2-3,Jos\xe9,"
    )
    assert read.column("table")[-1] == "José"
    assert read.reading.cautions["encoding"].line == 202


def test_a_guessed_encoding_is_shown_and_can_be_overruled(reads):
    content = "player,banker,table\nK-9,2-3,Зал\n".encode("koi8-r")
    guessed = reads(content)
    [table], warning = guessed.column("table"), guessed.reading.cautions["encoding"].message
    assert table != "Зал" and f"gives '{table}'" in warning and "--encoding" in warning
    named = reads(content, encoding="koi8-r")
    assert (named.column("table"), named.reading.cautions) == (["Зал"], {})


def test_an_old_excel_workbook_gives_its_cells_as_they_are_shown(reads):
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("March")
    row = [73, datetime(2026, 3, 18, 21, 30), "K-9", "2-3", "P", 4.35]
    formats = ["00000", "m/d/yy h:mm", "@", "@", "@", "0.00"]
    for place, name in enumerate(["patron", "at", "player", "banker", "on", "amount"]):
        sheet.write(0, place, name)
        sheet.write(1, place, row[place], xlwt.easyxf(num_format_str=formats[place]))
    book.save(saved)
    [row] = reads(saved.getvalue()).rows
    assert (row["patron"], row["at"], row["amount"]) == ("00073", RIGHT[0]["at"], "4.35")


def test_an_opendocument_workbook_gives_its_cells_as_they_are_shown(reads):
    [row] = reads(Path(__file__).with_name("saved-by-libreoffice.ods").read_bytes()).rows
    assert (row["patron"], row["at"], row["amount"]) == ("00073", RIGHT[0]["at"], "4.35")


def test_a_json_key_that_first_appears_late_is_read(reads):
    plain = {"player": "K-9", "banker": "2-3"}
    read = reads(lines([plain] * 1500 + [plain | {"on": "tie", "amount": 5}]))
    assert read.column("amount")[-1] == "5"


def test_an_unquoted_separator_never_shifts_an_amount(reads):
    read = reads("player,banker,on,amount,net\nK-9,2-3,P,5,\nK-9,2-3,P,1,250.00,\n")
    assert [*read.refused] == [3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("banker,winner,on,amount\nK-9,Banker,player,5\n", "1: no column is known to hold"),
        ("a,b\n1,2\n", "1: no column is known to hold cards"),
        ('player,banker,note\nK-9,2-3,"open\nK-8,2-3,x\n', "2: the row cannot be split"),
        ("player,banker,on,stake,bet amount\nK-9,2-3,P,1,2\n", "could both hold `amount`"),
        ("player,banker,winner,winner\nK-9,2-3,P,B\n", "could both hold `winner`"),
        ("player,banker,amount\nK-9,2-3,5\n", "'amount' is not read"),
        ('[{"player": "K-9", "banker": "2-3"}, {"player": "K', "2: not JSON"),
        (gzipped(text().encode())[:-9], "gzip data is damaged"),
        (b"PK\x03\x04 and no more", "no readable workbook"),
        (b"\xd0\xcf\x11\xe0", "save it again as XLSX or CSV"),
        (b"PAR1\x15\x04\x15\x10\x15\x14L\x15\x02\x15\x00\x12\x00\x00PAR1", "PARQUET, and no text"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\n", "PDF, and no text"),
        (bytes(range(256)) * 8, "no text"),
        ('[{"id": 1}, {"id": ' + "9" * 5000 + "}]", "too long a number"),
        ('[{"player": "K-9", "banker": "2-3", "table": "\\ud800"}]', "half a character"),
        (b'{"id": "' + b"x" * 2**20 + b'"}\n', "1: a record is longer than 1 MiB"),
        (b'[{"id": "' + b"x" * 2**21 + b'"}]', "1: a record is longer than 1 MiB"),
        (b'[{"id":' + b"[" * 100_000, "nested too deeply"),
        ("player,banker\n" + "x," * 2000, "2: a row has over 1000 columns"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_read_is_refused_whole(stops, content, message):
    assert message in stops(content)


def test_a_gzip_bomb_is_refused(stops):
    record = b'{"id": 1, "type": "cut_card", "at": "x"}\n'
    padding = gzipped((b"#" * 2**16 + b"\n") * 16)
    assert "200 times its size" in stops(gzipped(record) + padding * 70)


def test_a_stray_cell_in_a_far_corner_is_refused_before_it_takes_all_memory(stops, xlsx):
    book = xlsx([HEADER, *ROWS], finish=lambda sheet: sheet.write("XFD1048576", 1))
    assert "save it as CSV" in stops(book)
