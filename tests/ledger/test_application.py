"""`Ledger.application` does what the manual of `eventsourcing` says, on both databases."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from threading import Timer

import pytest
from eventsourcing.application import AggregateNotFoundError, Application, Repository
from eventsourcing.domain import Aggregate
from eventsourcing.persistence import Notification, Tracking
from eventsourcing.projection import ApplicationSubscription

import projections
from ledger import Ledger, Refusal
from ledger.errors import Damaged
from ledger.events import play
from tests.support.records import PLAYER_WINS, Script
from tests.support.server import PITLEDGER, ROOT
from tests.support.tampering import drop_triggers

SHOE = "shoe/B1/2026-01-05/1"
# An opener, a shuffle, a bet and a round of four cards: each event's type and version.
LOG = [
    ("ledger.created.1", 1),
    ("table.opened.1", 1),
    ("shoe.shuffled.1", 1),
    ("shoe.attended.1", 2),
    ("shoe.changed.1", 2),
    ("bet.placed.1", 3),
    *(("card.dealt.1", version) for version in (4, 5, 6, 7)),
    ("round.decided.1", 8),
    ("bet.settled.1", 9),
]


@pytest.fixture
def send(stored):
    send = Script(stored).open()
    send("bet", round=1, on="player", amount=10)
    send.deal(1, PLAYER_WINS)
    return send


@pytest.fixture
def app(stored, send):
    return stored.application


def test_the_repository_gives_an_aggregate_now_and_at_any_version(app):
    shoe = app.repository.get(SHOE)
    assert (shoe.id, shoe.version, shoe.round.end) == (SHOE, 9, "player")
    early = app.repository.get(SHOE, version=5)
    assert (early.version, early.round.player, early.round.banker) == (5, ["9H"], ["2C"])
    assert app.repository.get(SHOE, version=99).version == 9


def test_every_stream_is_in_the_repository_and_no_other(app, stored):
    assert all(event.stream in app.repository for event in stored.events())
    for absent in ("shoe/B1/2026-01-05/2", "shoe/B1", "", "no such kind"):
        assert absent not in app.repository
        with pytest.raises(AggregateNotFoundError):
            app.repository.get(absent)
    with pytest.raises(AggregateNotFoundError):
        app.repository.get(SHOE, version=0)


def test_the_repository_takes_a_projector_of_the_callers(app):
    assert app.repository.get(SHOE, projector_func=lambda _, events: len(list(events))) == 9


@pytest.mark.parametrize(
    ("options", "versions"),
    [
        ({}, [1, 2, 3, 4, 5, 6, 7, 8, 9]),
        ({"gt": 7}, [8, 9]),
        ({"lte": 2}, [1, 2]),
        ({"gt": 2, "lte": 5}, [3, 4, 5]),
        ({"limit": 2}, [1, 2]),
        ({"desc": True, "limit": 2}, [9, 8]),
        ({"gt": 2, "lte": 6, "desc": True, "limit": 3}, [6, 5, 4]),
        ({"gt": 9}, []),
        ({"lte": 0}, []),
        ({"limit": 0}, []),
    ],
)
def test_the_event_store_selects_by_version(app, options, versions):
    found = [(e.originator_id, e.originator_version) for e in app.events.get(SHOE, **options)]
    assert found == [(SHOE, version) for version in versions]


def test_notifications_have_the_events_position_type_stream_and_version(app, stored):
    found = app.notification_log.select(1, 100)
    assert all(isinstance(one, Notification) for one in found)
    assert [(one.topic, one.originator_version) for one in found] == LOG
    assert [one.id for one in found] == list(range(1, 13))
    assert found[5].originator_id == SHOE
    assert [app.mapper.to_domain_event(one) for one in found] == list(stored.events())
    assert app.recorder.max_notification_id() == 12
    section = app.notification_log["3,6"]
    assert (section.id, len(section.items), section.next_id) == ("3,6", 4, "7,10")


@pytest.mark.parametrize(
    ("start", "limit", "options", "ids"),
    [
        (None, 2, {}, [1, 2]),
        (0, 2, {}, [1, 2]),
        (11, 5, {}, [11, 12]),
        (13, 5, {}, []),
        (3, 0, {}, []),
        (3, 9, {"stop": 4}, [3, 4]),
        (3, 2, {"inclusive_of_start": False}, [4, 5]),
        (None, 1, {"inclusive_of_start": False}, [1]),
        (1, 2, {"topics": ["bet.placed.1", "bet.settled.1"]}, [6, 12]),
        (1, 3, {"topics": ["card.dealt.1"]}, [7, 8, 9]),
        (7, 9, {"topics": ["card.dealt.1"], "stop": 9, "inclusive_of_start": False}, [8, 9]),
        (1, 9, {"topics": ["bet.placed"]}, []),
    ],
)
def test_the_notification_log_selects_by_id_and_topic(app, start, limit, options, ids):
    assert [one.id for one in app.notification_log.select(start, limit, **options)] == ids


def test_a_topic_is_found_beyond_the_first_page(app, stored, send):
    stored.submit([send.make("buy_in", amount=1) for _ in range(5100)])
    send("cut_card")
    topics = ["cut_card.shown.1"]
    assert [one.id for one in app.notification_log.select(1, 1, topics=topics)] == [5113]
    with ApplicationSubscription(app, topics=topics) as subscription:
        assert next(subscription)[1].notification_id == 5113


def test_a_missing_event_is_an_error_and_is_never_skipped(app, stored):
    drop_triggers(stored.database)
    stored.database.query("DELETE FROM events WHERE position = 6")
    with pytest.raises(Damaged):
        app.notification_log.select(1, 100)
    with pytest.raises(Damaged):
        next(ApplicationSubscription(app, topics=["bet.placed.1"]))


def test_a_subscription_gives_old_events_and_then_waits_for_another_process(app, db, key):
    (other := Script(None, start="2026-01-05T11:00"))("bet", id="b", round=2, on="tie", amount=7)
    importing = [*PITLEDGER, "--db", db, "--key", key, "import", "-"]
    with (
        ThreadPoolExecutor() as pool,
        ApplicationSubscription(app, gt=5, topics=["bet.placed.1"]) as subscription,
    ):
        event, tracking = next(subscription)
        assert (event.amount, tracking) == (1000, Tracking(app.name, 6))
        waiting = pool.submit(next, subscription)
        with pytest.raises(TimeoutError):
            waiting.result(0.3)
        subprocess.run(importing, input=other.jsonl(), text=True, cwd=ROOT, check=True)
        event, tracking = waiting.result(60)
    assert (event.on, event.amount, tracking.notification_id) == ("tie", 700, 13)


@pytest.mark.parametrize("how", ["stop", "close the ledger"])
def test_a_waiting_subscription_can_be_ended(app, stored, how):
    subscription = ApplicationSubscription(app, gt=10)
    assert [event.position for event, _ in islice(subscription, 2)] == [11, 12]
    Timer(0.1, subscription.stop if how == "stop" else stored.close).start()
    assert list(subscription) == []


def test_a_subscription_outlives_the_last_reference_to_its_ledger(app, db):
    subscription = ApplicationSubscription(Ledger.open(db).application, gt=11)
    assert next(subscription)[0].type == "bet.settled.1"


def test_a_live_write_loads_and_saves_through_the_library(app, db, key, send, monkeypatch):
    loaded, saved = [], []
    get, save = Repository.get, Application.save

    def spy_on_get(self, stream, **options):
        loaded.append(stream)
        return get(self, stream, **options)

    def spy_on_save(self, *objects):
        saved.extend(recordings := save(self, *objects))
        return recordings

    monkeypatch.setattr(Repository, "get", spy_on_get)
    monkeypatch.setattr(Application, "save", spy_on_save)
    with Ledger.open(db, key) as fresh:
        fresh.submit(send.make("bet", round=2, on="tie", amount=1))
    assert SHOE in loaded
    assert [recording.notification for recording in saved] == app.notification_log.select(13, 9)
    assert [recording.domain_event.type for recording in saved] == ["bet.placed.1"]


def test_nothing_can_be_saved_outside_the_append_transaction(app, stored):
    forged = play.BetSettled(1, 6, "player", "won", 10**6, position=13, stream=SHOE, version=10)
    attempts = [
        lambda: app.save(forged),
        lambda: app.save(forged, sign=str, ids=[]),
        lambda: app.save(Aggregate()),
        lambda: app.save(app.repository.get(SHOE)),
        lambda: app.events.put([forged]),
        lambda: app.recorder.insert_events([app.mapper.to_stored_event(forged)]),
        lambda: app.repository.get(SHOE).record(forged),
    ]
    for attempt in attempts:
        with pytest.raises(Refusal, match="append transaction"):
            attempt()
        # Holding the head's lock is not enough either: the rules have not seen the event.
        with pytest.raises(Refusal, match="append transaction"), stored.writer.appending():
            attempt()
    verdict = projections.verify(stored)
    assert (verdict.ok, verdict.position) == (True, 12)


def test_changing_a_loaded_aggregate_does_not_change_the_rules(app, send):
    app.repository.get(SHOE).seen["AS"] = 99
    send("card", round=2, hand="player", card="AS")
    assert app.repository.get(SHOE).seen["AS"] == 1
