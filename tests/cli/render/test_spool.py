"""A spool gives what a list would."""

from functools import partial
from operator import itemgetter
from random import Random

import pytest

from cli.render.spool import ROWS_IN_MEMORY, Spool
from ledger import Unavailable


@pytest.mark.parametrize("size", [0, 1, ROWS_IN_MEMORY, 3 * ROWS_IN_MEMORY + 7])
def test_rows_come_back_as_added_or_stably_sorted_and_as_often_as_asked(size):
    random = Random(size)
    rows = [(random.randint(0, 9), -number) for number in range(size)]
    plain, ordered = Spool(rows), Spool(rows, key=itemgetter(0))
    assert len(plain) == size
    assert list(zip(plain, plain, strict=True)) == list(zip(rows, rows, strict=True))
    assert list(ordered) == list(ordered) == sorted(rows, key=itemgetter(0))


def test_a_full_disk_is_named_with_its_remedy(monkeypatch):
    monkeypatch.setattr("cli.render.spool.TemporaryFile", partial(open, "/dev/full", "r+b"))
    with pytest.raises(Unavailable, match=r"TMPDIR.*No space left.*make room"):
        Spool(range(10_000))
