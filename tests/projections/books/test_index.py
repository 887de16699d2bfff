"""The index has the same rows wherever a fold pauses."""

from itertools import chain, zip_longest

import pytest

import projections
from ledger.store import reader
from projections.books import index
from projections.books.index import Index
from projections.books.shoe_fold import ShoeFold
from projections.views import runner
from projections.views.storage import View
from tests.support.house import House
from tests.support.records import Script


def rows_of(ledger):
    return View(ledger.database, Index.name).scan("", "~")


@pytest.mark.parametrize(
    ("page", "sweep", "streams", "commit"),
    [(1000, 1000, 1000, 1000), (1, 1, 1000, 1000), (7, 20, 0, 1000), (3, 1000, 1, 50)],
)
def test_a_rebuild_gives_the_rows_of_a_fold_after_each_record(
    ledger, monkeypatch, page, sweep, streams, commit
):
    records = House(3, [{"commission_due": "marked"}] * 3, days=4).records
    tables = [[one for one in records if one["table"] == name] for name in ("T1", "T2", "T3")]
    for record in filter(None, chain.from_iterable(zip_longest(*tables))):
        ledger.submit(record)
        projections.catch_up(ledger)
    live = rows_of(ledger)
    assert {"shoe", "played", "dealt", "patron"} <= {key.split("/")[0] for key in live}
    monkeypatch.setattr(reader, "FEW_EVENTS", page)
    monkeypatch.setattr(index, "_EVENTS_A_SWEEP", sweep)
    monkeypatch.setattr(index, "_MOST_STREAMS", streams)
    monkeypatch.setattr(runner, "EVENTS_A_COMMIT", commit)
    projections.rebuild(ledger)
    assert rows_of(ledger) == live


def test_shoes_in_play_are_not_summarised_again_at_every_step(ledger, monkeypatch):
    send, tables = Script(ledger), [f"T{number}" for number in range(10)]
    for table in tables:
        send.table = table
        send.open()
    for number in range(1, 21):
        for table in tables:
            send.deal(number, (["9", "K"], ["2", "3"]), table=table)
    summarised, rows = [], ShoeFold.rows
    monkeypatch.setattr(runner, "EVENTS_A_COMMIT", 50)
    monkeypatch.setattr(
        ShoeFold, "rows", lambda fold: summarised.append(fold.shoe.version) or rows(fold)
    )
    projections.rebuild(ledger)
    # Steps that at least double add up to twice the log at most, and the last to once more.
    assert 1000 <= sum(summarised) < 3 * ledger.position
