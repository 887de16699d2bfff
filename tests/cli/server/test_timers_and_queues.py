"""What a real server would take a minute, or thousands of clients, to show."""

import asyncio
import time
from contextlib import closing

import pytest
from starlette.requests import Request

from cli.server import limits, service
from cli.server.group_commit import GroupedCalls
from cli.server.problems import HttpProblem
from cli.server.requests import read_body
from projections.upkeep import PROJECTIONS
from projections.views.storage import View
from tests.support.records import TIE, Script
from tests.support.server import Server, eventually


def has_caught_up(ledger):
    return {View(ledger.database, k.name).position() for k in PROJECTIONS} == {ledger.position}


def test_views_catch_up_with_no_reader(stored, db, monkeypatch):
    monkeypatch.setattr(service, "_UPKEEP_SECONDS", 0.05)
    Script(stored).open()

    async def run():
        with closing(service.Service(db, stored)) as own:
            async with own.running(None):
                await asyncio.to_thread(eventually, lambda: has_caught_up(stored))

    assert not has_caught_up(stored)
    asyncio.run(run())


def endless_report(ledger):
    time.sleep(600)


def test_views_catch_up_while_reports_take_every_worker(stored, db, monkeypatch):
    monkeypatch.setattr(service, "_UPKEEP_SECONDS", 0.05)
    send = Script(stored).open()

    async def run():
        with closing(service.Service(db, stored)) as own:
            reports = [asyncio.create_task(own.workers.run(endless_report)) for _ in range(4)]
            async with own.running(None):
                for number in (1, 2):
                    send.deal(number, TIE)
                    await asyncio.to_thread(eventually, lambda: has_caught_up(stored))
                assert not any(report.done() for report in reports)
                for report in reports:
                    report.cancel()
                await asyncio.wait(reports)

    asyncio.run(run())


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_a_real_server_brings_the_views_up_to_date_within_half_a_minute(stored, db):
    with Server(db, stored.keys.path):
        Script(stored).open()
        eventually(lambda: has_caught_up(stored), seconds=30)


def test_a_full_queue_turns_away_only_what_does_not_fit():
    async def run():
        batches = GroupedCalls(lambda questions: [len(questions)] * len(questions), 60)
        return await asyncio.gather(*map(batches.ask, range(2049)), return_exceptions=True)

    *answers, last = asyncio.run(run())
    assert (answers, last.status) == ([2048] * 2048, 503)


def test_a_body_that_never_arrives_is_given_up(monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.01)
    request = Request({"type": "http"}, asyncio.Event().wait)
    with pytest.raises(HttpProblem, match="408"):
        asyncio.run(read_body(request))
