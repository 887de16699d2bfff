"""Rows are written and read many at a time, whatever their number."""

from contextlib import closing

import pytest

from ledger import Unavailable
from ledger.store import connect
from ledger.store.reader import NotingReader


@pytest.mark.parametrize("count", [0, 1, 31, 32, 33, 127, 128, 161, 512, 1199])
def test_every_row_that_is_inserted_is_found(stored, count):
    db = stored.database
    rows = [(f"test/{n:04}", n, bytes([n % 256]) * (n % 3)) for n in range(count)]
    with db.transaction():
        db.insert("views", rows)
    keys = [f"test/{n:04}" for n in range(count + 2)]
    assert sorted(db.among("SELECT * FROM views WHERE key", keys)) == rows


def test_a_column_with_a_value_too_many_is_not_cut_short(stored):
    db = stored.database
    with pytest.raises(ValueError, match=r"length|longer"), db.transaction():
        db.insert_columns("views", (["test/1"], [1], [b"one", b"two"]))
    assert db.among("SELECT * FROM views WHERE key", ["test/1"]) == []


def repeat_a_position_after_many_new_ones(db):
    before = db.query("SELECT * FROM events ORDER BY position")
    new = [(len(before) + n, *before[0][1:]) for n in range(1, 200)]
    with pytest.raises(Unavailable), db.transaction():
        db.insert("events", [*new, before[0]])
    assert db.query("SELECT * FROM events ORDER BY position") == before


def test_an_insert_that_fails_part_way_leaves_nothing(stored):
    repeat_a_position_after_many_new_ones(stored.database)


def test_nor_does_it_in_a_released_store(frozen):
    with closing(connect(str(frozen))) as db:
        repeat_a_position_after_many_new_ones(db)


@pytest.mark.parametrize("read", [[], [(0, 400)], [(0, 150), (150, 400)], [(0, 99), (200, 400)]])
def test_the_events_outside_play_are_the_same_whatever_was_read_before(played, read):
    play = "shoe/", "history/"
    outside = [event for event in played.events() if not event.stream.startswith(play)]
    edge = outside[len(outside) // 4].position
    reader = NotingReader(played.log)
    for after, last in read:
        list(reader.pages(after, last))
    for after, last in (0, 400), (0, edge), (edge, 400), (200, 400), (200, 500):
        pages = reader.pages(after, last, play=False)
        wanted = [event for event in outside if after < event.position <= last]
        assert [event for page in pages for event in page] == wanted != []
