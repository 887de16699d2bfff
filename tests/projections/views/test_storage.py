"""A view is a `TrackingRecorder`, by the library's own tests of one."""

import pytest
from eventsourcing.persistence import IntegrityError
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
