"""A view is a `TrackingRecorder`, by the library's own tests of one."""

import pytest
from eventsourcing.persistence import IntegrityError, Tracking
from eventsourcing.tests import persistence

import projections
from projections.upkeep import PROJECTIONS
from projections.views.storage import View
from tests.support.records import Script


@pytest.mark.parametrize("test", ["test_insert_tracking", "test_wait"])
def test_the_librarys_tests_of_a_tracking_recorder_pass(stored, test):
    class Case(persistence.TrackingRecorderTestCase):
        def create_recorder(self):
            return View(stored.database, "test.1")

    getattr(Case(), test)()


def test_our_views_track_their_position_in_the_application(stored):
    Script(stored).open()
    views = [View(stored.database, kind.name) for kind in PROJECTIONS]
    assert [view.max_tracking_id(stored.application.name) for view in views] == [None] * len(views)
    projections.catch_up(stored)
    assert [view.max_tracking_id(stored.application.name) for view in views] == [5] * len(views)


def test_rows_are_stored_with_their_position_or_not_at_all(stored):
    view = View(stored.database, "test.1")
    view.store({"a": (1, b"first")}, 0, 4)
    with pytest.raises(IntegrityError):
        view.store({"a": (1, b"from a runner that started at 0")}, 0, 9)
    assert (view.position(), view.get(["a"])) == (4, {"a": (1, b"first")})


def test_catching_up_deletes_the_earlier_versions_of_our_views_and_no_other(stored):
    others = ["books.60", "books.6x", "bookshelf.1", "cage.1", "test.1"]
    for name in ("books.1", "books.6", *others):
        View(stored.database, name).store({"a": (1, b"row")}, 0, 1)
    View(stored.database, "books.6").insert_tracking(Tracking("Another", 3))
    projections.catch_up(stored)
    ours = {kind.name for kind in PROJECTIONS}
    tracked = {name for (name,) in stored.database.query("SELECT name FROM tracking")}
    assert tracked - ours == {*others, "books.6@Another"}
    with_rows = {key.split("/")[0] for (key,) in stored.database.query("SELECT key FROM views")}
    assert with_rows - ours == {*others}
