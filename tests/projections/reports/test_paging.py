"""Any page of a list is that part of the whole list, however the list is read."""

from collections import Counter
from datetime import date, timedelta
from random import Random

import pytest

import projections
from projections.books.period import Period
from projections.books.postings import POSTINGS, Posting, PostingReader
from projections.reports import open_report
from tests.support.floors import cases, stored_floor
from tests.support.records import BANKER_WINS, SLIP, WHY, Script, rows

LISTS = {
    "drop": [{}, {"by": "day"}, {"by": "shift"}, {"table": "B1"}, {"to_date": True}],
    "days": [{}, {"waiting": True}, {"table": "B2"}],
    "revenue": [{}, {"table": "B1"}, {"by": "month"}],
    "exceptions": [{}, {"waiting": True}, {"table": "B1"}, {"code": "win-variance"}],
    "journal": [{}],
    "patrons": [{}, {"by": "day"}],
    "slips": [{}],
    "markers": [{}],
}


@pytest.fixture(scope="module", params=cases(sqlite="long-0 ahead-2", postgres="unruly-3"))
def floor(request):
    with stored_floor(request) as ledger:
        yield ledger


@pytest.mark.parametrize("name", LISTS)
def test_a_page_is_a_slice_of_the_whole_list(floor, name):
    random, compared = Random(name), 0
    for options in LISTS[name]:
        for scope in ({}, {"since": "2026-01-31"}, {"as_of": floor.position * 2 // 3}):
            whole = projections.report(floor, name, **options, **scope).rows
            with open_report(floor, name, **options, **scope) as report:
                assert report.rows.count in (None, len(whole))
                for _ in range(6):
                    start = random.randint(0, len(whole) + 1)
                    stop = start + random.choice([1, 2, 7, 1000])
                    assert report.rows.page(start, stop) == whole[start:stop]
                    compared += len(whole[start:stop])
    assert compared


def test_many_days_of_patrons_and_slips_are_listed_once_each_and_in_order(stored):
    random, send, bought = Random(31), Script(None), Counter()
    ids = [f"{letter}{number}" for letter in "aB\0é" for number in range(130)]
    # `a1` has the money, and sorts after the id that it is reported under.
    person = {"a1": "A-first", "B2": "z-last", "B3": "a7"}
    random.shuffle(waiting := [*ids, *ids[::3], *[None] * 30])
    for number, patron in enumerate(waiting):
        send.at(f"{date(2026, 1, 1) + timedelta(number % 45)}T12:00:00")
        id = send("buy_in", patron=patron, amount=str(amount := random.randint(1, 900)))
        if number % 11 == 0:
            send("void", of=id, table=None, **WHY)
        else:
            bought[person.get(patron, patron)] += amount
        if number < 450:
            send("fill", slip=1000 + number, amount="5", signed=SLIP)
    for patron, same_as in person.items():
        send("link_patron", patron=patron, same_as=same_as, table=None)
    send.at("2026-02-20T12:00:00").open()
    send("bet", round=1, on="banker", amount="100", patron="b-bettor")
    send.deal(1, BANKER_WINS)
    bought["b-bettor"] = 0
    stored.submit(send.sent)

    expected = [(id, f"{bought[id]}.00") for id in sorted(bought, key=lambda id: id or "")]
    assert rows(stored, "patrons", "patron buy_in") == expected
    assert projections.report(stored, "patrons").totals["buy_in"] == bought.total()
    assert rows(stored, "slips", "slip") == [(number,) for number in range(1000, 1450)]


def test_ids_too_long_for_an_index_are_listed_in_order(stored):
    random = Random(4)
    start = "".join(random.choices("123456789", k=4000))
    ids = ["P1", start[:256], f"{start}1", f"{start}0", *(f"Q{n}" for n in range(40))]
    days = (f"{date(2026, 1, 1) + timedelta(number)}" for number in range(len(ids)))
    postings = [
        Posting(n, 0, 1, n, 0, "buy-in", day, "B1", 0, day, "", 5, patron)
        for n, (day, patron) in enumerate(zip(days, ids, strict=True), 1)
    ]
    with stored.database.transaction():
        POSTINGS.insert(stored.database, postings)
    reader = PostingReader([(stored.database, len(ids))])
    assert list(reader.patrons(Period(), "true")) == sorted(ids)
