"""What a real server would take a minute, or thousands of clients, to show."""

import asyncio
from contextlib import closing

import pytest
from starlette.requests import Request

from cli.server import limits, service
from cli.server.group_commit import GroupedCalls
from cli.server.problems import HttpProblem
from cli.server.requests import read_body
from projections.upkeep import PROJECTIONS
from projections.views.storage import View
from tests.support.records import Script
from tests.support.server import eventually


def test_views_catch_up_with_no_reader(stored, db, monkeypatch):
    monkeypatch.setattr(service, "_UPKEEP_SECONDS", 0.05)
    Script(stored).open()

    def caught_up():
        return {View(stored.database, k.name).position() for k in PROJECTIONS} == {stored.position}

    async def run():
        with closing(service.Service(db, stored)) as own:
            async with own.running(None):
                await asyncio.to_thread(eventually, caught_up)

    assert not caught_up()
    asyncio.run(run())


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
