"""Each route's answers, good and bad."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import projections
from cli.server import limits, workers
from cli.server.problems import HttpProblem
from ledger import Actor, Users
from projections import feed
from tests.support.people import make_token
from tests.support.records import BANKER_WINS, DAY, Script
from tests.support.server import bearing, eventually, metric, records_after

FEED = "/v2/feeds/cage"


def buy_in(id, amount="1"):
    return {"id": id, "type": "buy_in", "at": f"{DAY}T10:00:00", "table": "T", "amount": amount}


def test_a_post_is_stored_once_and_read_back_as_the_commands_print_it(
    serve, db, key, token, on_stored, script
):
    server = serve(db, key)
    script.open()("bet", round=1, on="banker", amount=19.99)
    script.deal(1, BANKER_WINS)
    first = server.post(script.sent[0], token).json()
    assert first == {"accepted": 1, "duplicates": 0, "position": 3, "held": []}
    rest = server.post(script.sent, token).json()
    assert (rest["accepted"], rest["duplicates"]) == (3, 1)
    [round] = server.get("/v1/replay", token, table="B1").json()["rows"]
    assert round["bets"][0]["net"] == "18.99"
    for path, command in {
        f"/v1/reports/drop?day={DAY}&as-of=2": f"report drop --day {DAY} --as-of 2 --format json",
        "/v1/reports/play?format=csv": "report play --format csv",
        "/v1/replay?round=1&format=html": "replay --round 1 --format html",
        "/v1/checkpoint": "checkpoint",
    }.items():
        answer = server.http.get(server.url + path, headers=bearing(token))
        on_stored(*command.split(), "--output", "saved")
        assert answer.content == Path("saved").read_bytes()
    as_json = server.get("/v1/checkpoint", token, format="json").json()
    assert as_json == on_stored("checkpoint", "--format", "json").json()
    assert as_json["position"] == rest["position"]


BAD_POSTS = {
    "empty": (b"", 422, "bad-record", 0),
    "not json": (b"[{", 422, "bad-record", None),
    "not text": (b'{"type": "\xff"}', 422, "bad-record", 0),
    "not an object": ([buy_in("new"), 7], 422, "bad-record", 1),
    "too deep": (b"[" * 100_000, 422, "bad-record", None),
    "part of a cent": ([buy_in("new"), buy_in("b", "0.001")], 422, "bad-record", 1),
    "other content": ([buy_in("new"), buy_in("taken", "2")], 409, "id-reused", 1),
    "closed table": (
        [buy_in("new"), buy_in("c") | {"type": "close_table"}],
        422,
        "table-not-open",
        1,
    ),
    "too many": ([buy_in(n) for n in range(5001)], 413, "too-large", None),
    "too long": (b"[]" + b" " * 4 * 2**20, 413, "too-large", None),
}


@pytest.mark.parametrize("case", BAD_POSTS)
def test_a_bad_post_gets_a_problem_and_stores_nothing(running, case):
    body, status, code, index = BAD_POSTS[case]
    before = running.ledger.submit(buy_in("taken")).position
    answer = running.post(body, running.token, strict=True)
    assert answer.headers["content-type"] == "application/problem+json"
    problem = answer.json()
    assert (answer.status_code, problem["status"], problem["code"]) == (status, status, code)
    assert problem.get("index") == index
    assert all(problem[key] for key in ("type", "title", "detail"))
    assert records_after(running.ledger, before) == []


def test_a_json_number_is_read_exactly_beyond_a_floats_reach(running):
    body = json.dumps([buy_in("exact", "AMOUNT")]).replace('"AMOUNT"', "999999999999999.99")
    position = running.post(body.encode(), running.token).json()["position"]
    assert next(running.ledger.events(position - 1)).amount == 99999999999999999


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/v1/reports/dorp", 404, "try todo, drop"),
        ("/v1/reports/drop?dya=1", 400, "'dya' is unknown"),
        ("/v1/reports/drop?day=soon", 400, "soon"),
        ("/v1/reports/drop?table=a&table=b", 400, "twice"),
        ("/v1/trail?as-of=1&as_of=1", 400, "twice"),
        (f"{FEED}?limit=1&limit=2", 400, "twice"),
        ("/v1/trail?from=2026-01-05T12:00&to=2026-01-05T11:00", 400, "swap them"),
        ("/v1/reports/drop?format=pdf", 400, "no format"),
        ("/v1/replay?as_of=99999999", 400, "no position"),
        ("/v1/schemas/x", 404, "try record"),
        (f"{FEED}?lastEventID=1", 400, "use lastEventId"),
        (f"{FEED}?lastEventId=1-{'0' * 32}", 400, "has no event"),
        (f"{FEED}?timeout=-1", 400, "timeout"),
        (f"{FEED}?limit=1001", 400, "1000"),
        ("/v1/records", 405, "no GET"),
        ("/v2", 404, "openapi.json"),
    ],
)
def test_a_bad_question_gets_a_problem_that_says_why(running, path, status, said):
    answer = running.http.get(running.url + path, headers=bearing(running.token))
    assert (answer.status_code, answer.headers["content-type"]) == (
        status,
        "application/problem+json",
    )
    assert said in answer.json()["detail"]


def test_an_answer_over_its_limit_is_refused_and_not_cut(ledger, send, monkeypatch):
    send.open().deal(1, BANKER_WINS)
    monkeypatch.setattr(limits, "ANSWER_BYTES", 100)
    with pytest.raises(HttpProblem, match="too-large"):
        workers.answer(ledger, projections.replay, {}, "json")


def test_a_waiting_consumer_gets_another_writers_news_unless_it_was_revoked(running):
    send = Script(running.ledger, "W1")
    send("fill", id="w1", slip=1, amount=1)
    answer = running.get(FEED, running.token, lastEventId="null")
    assert answer.headers["content-type"] == "application/cloudevents-batch+json"
    assert (
        answer.json()
        == running.get(FEED, running.token, lastEventId="").json()
        == feed(running.ledger)
    )
    cursor = answer.json()[-1]["id"]
    assert running.get(FEED, running.token, lastEventId=cursor, timeout=50).json() == []
    with ThreadPoolExecutor() as pool:

        def waiting(holder):
            token = make_token(running.ledger, holder, ["feed"])
            future = pool.submit(running.get, FEED, token, lastEventId=cursor, timeout=10**9)
            lag = "pitledger_feed_lag_events"
            eventually(lambda: metric(running, running.token, lag, holder=holder) == 0)
            return future

        kept, dropped = waiting("kept"), waiting("dropped")
        Users(Actor(running.ledger)).revoke_tokens("dropped")
        assert dropped.result().status_code == 401
        send("buy_in", id="w2", amount=1)
        send("fill", id="w3", slip=2, amount=1)
        assert [event["data"]["record"] for event in kept.result().json()] == ["w3"]


def test_metrics_and_the_log_tell_what_happened_and_keep_text_as_text(serve, db, key, stored):
    holder, server, script = 'a"} 1 \\n', serve(db, key), Script(None)
    token = make_token(stored, holder, ["write", "feed", "read"])
    server.post([script.make("fill", slip=slip, amount=1) for slip in (1, 2, 3)], token)
    server.post(script.make("fill", slip=1, amount="77123"), token, strict=True)
    server.post(script.make("fill", slip=2, amount="77123"), token)
    server.get(FEED, token, lastEventId=server.get(FEED, token).json()[0]["id"])
    for name, labels, value in [
        ("projection_lag_events", {"view": "books.8"}, 7),
        ("position", {}, 7),
        ("feed_sequence", {}, 3),
        ("feed_lag_events", {"holder": holder}, 2),
        ("records_total", {"outcome": "accepted"}, 3),
        ("records_total", {"outcome": "held"}, 1),
        ("refusals_total", {"code": "slip-reused"}, 1),
        ("request_seconds_count", {"route": "/v1/records", "status": "422"}, 1),
    ]:
        assert metric(server, token, f"pitledger_{name}", **labels) == value, name
    server.get("/v1/reports/drop", token, table="x\n\x1b[2J")
    assert metric(server, token, "pitledger_projection_lag_events", view="books.8") == 0
    _, refused, held, read = lines = server.log()
    assert (refused["code"], refused["holder"]) == ("slip-reused", holder)
    assert (read["what"], read["options"]) == ("drop", {"table": "x\n\x1b[2J"})
    assert [(line["table"], line["record"]) for line in (refused, held)] == [
        ("B1", "r4"),
        ("B1", "r5"),
    ]
    assert token not in str(lines) and "77123" not in str(lines)


def test_schemathesis_finds_no_failure_and_no_answer_outside_the_document(
    serve, new_db, key, tmp_path, pitledger
):
    db = new_db("postgres")
    pitledger("--db", db, "--key", key, "init", "--timezone", "UTC")
    scopes = "write,audit,feed,read,compliance"
    token = pitledger("--db", db, "--key", key, "token", "create", "fuzz", "--scope", scopes)
    token = token.stdout.strip()
    server = serve(db, key)
    server.post(Script(None).open().sent, token)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    options = f"--checks {checks},response_schema_conformance --max-examples 10 --seed 1"
    options += " --phases fuzzing --suppress-health-check all --generation-database none"
    # A long poll is meant to wait, and so would the test.
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"query.timeout" = 1\n')
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += ["-H", f"Authorization: Bearer {token}", "--request-timeout", "90", *options.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    others = len(server.get("/openapi.json", token).json()["paths"]) - 1
    assert f"Tested: {others}\n" in done.stdout
    assert not [line for line in server.log() if line["level"] == "error"]
