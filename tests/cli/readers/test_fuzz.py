"""Damaged files end in refusals, and never in a traceback."""

import gzip
import json
import random
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from zipfile import ZipFile

import pytest

from cli.readers import Unreadable
from ledger import Ledger
from ledger.importing.importer import Importer

ROUND = {"id": 1, "at": "2026-03-18 21:30", "player": ["KH", {"rank": "9"}], "banker": "2-3"}
BET = ROUND | {"shoe": 1, "round": 2, "on": "P", "amount": 12.5, "net": "(12.50)"}
RECORD = {"id": 1, "type": "buy_in", "at": "2026-03-18T21:30:00Z", "table": "B1", "amount": 5}
SEEDS = [
    'id,date,time,player,banker,winner,on,amount\n1,3/18/2026,9:30 PM,"K,9",2-3,P,B,"$1,250.00"\n',
    "sep=;\nround;p1;p2;p3;b1;b2;b3;at\n1;K;9;0;2;3;x;46099.5\n2;K;8;;2;3;;1773869400\n",
    'cards,at\n"S.13,H.2,H.9,D.3,,",2026-03-18T21:30:00+08:00\n',
    "id,type,at,table,slip,chips.100,signed,rules.commission,day,every_bet,order\n"
    '1,fill,2026-03-18 21:30,B1,7,2,"{""a"":""b""}",,,,\n'
    "2,open_table,2026-03-18 21:30,B1,,2,,5%,2026-03-18,no,\n"
    "3,end_shoe,2026-03-18 21:30,B1,,,,,,,KH 2S\n",
    f"{json.dumps(ROUND)}\n{json.dumps(BET)}\n",
    json.dumps({"rounds": [ROUND, BET]}, indent=1),
    json.dumps([RECORD, RECORD | {"id": 2}]),
    'Gaming date,Time,Table,Shift,Type,$5,$25 qty,Total\n3/18/26,2130,B1,Day,Open,2,4,"$110"\n',
    "Date,Time,Table,Type,Slip #,Amount,Status\n2026-03-18,1:15 AM,B1,Credit,F-7,(5.00),ok\n",
    "Marker,Date,Table,Patron,Amount,Paid,Date paid,Tender\nM1,18.3.2026,B1,P,9,4,19.3.2026,cash\n",
    "Gaming day,Table,Box,1,20,Coin,Markers,Total\n2026-03-18,B1,7,3,1,0.5,4,27.5\n",
    "Date,Time,Patron,Type,Cash in,Cash out\n2026-03-18,21:30,P1,Deposit,5,\n",
    json.dumps({"table": 9, "data": [ROUND | {"seats": [{"bets": [{"on": "P", "stake": 5}]}]}]}),
]
PIECES = [
    *(bytes([byte]) for byte in b"\0\n\r\t \"',;-./:0159[]{}()$%#eETx\xff\xe9"),
    *(text.encode() for text in ("²", "٣", "庄", "\ufeff", "\u2028", "1e999999999999999999999")),
    *(b"\\ud800", b"null", b"true", b"NaN", b"9" * 5000, b"[" * 1200, b"+99:99", b"0000", b"[]"),
]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        content[at : at + rng.choice([0, 0, 1, 2, 6])] = rng.choice([b"", *PIECES])
    return bytes(content)


def in_workbook(book, rng):
    saved = BytesIO()
    with ZipFile(BytesIO(book)) as old, ZipFile(saved, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, damaged(part, rng) if "sheet1" in name else part)
    return saved.getvalue()


def judge(reads, files):
    """How many files had a line accepted, and how many did not."""
    lucky = 0
    with Ledger.scratch() as ledger:
        for content in files:
            with suppress(Unreadable), Importer(ledger, dry_run=True) as importer:
                lucky += bool(importer.run("fuzz", reads(content).lines).accepted)
    return lucky, len(files) - lucky


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_damaged_text_is_read_or_refused(reads, seed):
    rng = random.Random(seed)
    files = [damaged(SEEDS[seed].encode(), rng) for _ in range(100)]
    files += [damaged(gzip.compress(SEEDS[seed].encode(), mtime=0), rng) for _ in range(10)]
    files += [damaged(SEEDS[seed].encode("utf-16"), rng) for _ in range(10)]
    assert min(judge(reads, files)) > 0


def test_a_damaged_workbook_is_read_or_refused(reads, xlsx):
    rng = random.Random(0)
    book = xlsx([["at", "player", "banker"], [datetime(2026, 3, 18, 21, 30), "K-9", "2-3"]])
    files = [in_workbook(book, rng) for _ in range(100)] + [damaged(book, rng) for _ in range(50)]
    assert min(judge(reads, files)) > 0
