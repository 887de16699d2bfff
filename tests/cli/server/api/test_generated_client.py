"""A client made from the OpenAPI document by a generator that knows nothing else of us."""

import importlib
import subprocess
import sys

import httpx
import jsonschema
import pytest

from cli.actions.ctr_batch import write_batch
from cli.actions.ctr_readiness import BatchChoices
from cli.simulator.identities import FILER
from ledger import Actor, Session, Users
from ledger.identities import Vault
from projections.reports import REPORTS
from projections.reports.query import PatronOptions
from tests.support.house import House
from tests.support.people import PASSWORD, void
from tests.support.records import TWO, Script
from tests.support.shoes import play, shuffled
from tests.support.taking_back import imported


@pytest.fixture(scope="module")
def floor(running):
    running.post(
        House(3, [{"commission_due": "marked"}], fault=("theft", 500), days=4).records,
        running.token,
    )
    send = Script(running.ledger, start="2026-02-01T20:00:05", table="T1")
    send("close_day", id="signed", day="2026-02-01", signed=TWO)
    tolerance = {"code": "cash-variance", "amount": 5, "day": "2026-02-01", "signed": TWO}
    send("set_tolerance", id="small", table=None, **tolerance)
    send("open_table", id="paper", table="P1", amount=100)
    send("buy_in", id="logged", table="P1", amount=20)
    send("close_table", id="shut", table="P1", amount=100)
    send("count", id="short", table="P1", day="2026-02-01", amount=19)
    for number in range(3):
        send("buy_in", id=f"cash{number}", amount=9000, patron="P7")
    imported(running.ledger, [send.make("set_credit_limit", id="limit", patron="P7", amount=100)])
    send("cage", id="kept", table=None, kind="deposit", patron="P8", amount=10)
    send("issue_marker", id="iou", marker="A", patron="P7", amount=10)
    send("define_chip_set", id="set", table=None, name="NN", kind="rolling")
    terms = {"table": None, "program": "T1", "patron": "K1"}
    send("open_program", id="terms", basis="turnover", rate="0.01", **terms)
    send("buy_rolling", id="rolled", amount=50, tender="wire", **terms)
    send("open_table", id="salon", table="V1", amount=100, sets={"NN": 5})
    for table in ("G1", "G2"):
        play(running.ledger, table, [shuffled(1)], "2026-02-10", most=4)
    running.ledger.submit(FILER)
    write_batch(Vault(running.ledger), PatronOptions(), BatchChoices(allow_unknown=True))
    Users(Actor(running.ledger)).add("ann", ["auditor"], PASSWORD)
    Session.sign_in(running.ledger, "ann", PASSWORD).submit(void("cash0"))
    return running


def test_a_generated_client_posts_and_reads_typed_values(floor, tmp_path, monkeypatch):
    (tmp_path / "api.json").write_bytes(floor.get("/openapi.json", floor.token).content)
    (tmp_path / "config.yaml").write_text("post_hooks: []")
    generate = "generate --path api.json --meta none --output-path made --config config.yaml"
    command = [
        sys.executable,
        "-m",
        "openapi_python_client",
        *generate.split(),
        "--fail-on-warning",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    monkeypatch.syspath_prepend(tmp_path)
    made, models = importlib.import_module("made"), importlib.import_module("made.models")

    def call(operation, **given):
        return importlib.import_module(f"made.api.default.{operation}").sync(client=client, **given)

    with made.AuthenticatedClient(
        floor.url, floor.token, httpx_args={"trust_env": False}
    ) as client:
        fill = {"id": "f", "type": "fill", "at": "2026-03-01T10:00", "table": "T9", "slip": 900}
        assert (
            call("post_records", body=models.Fill.from_dict(fill | {"amount": "12.50"})).accepted
            == 1
        )
        *_, before, last = call("get_cage_feed_v2")
        assert (type(last).__name__, last.data.amount) == ("FillEventV2", "12.50")
        assert [event.id for event in call("get_cage_feed_v2", last_event_id=before.id)] == [
            last.id
        ]
        later = last.to_dict() | {"type": "pitledger.cage_copy.v2"}
        reading = importlib.import_module("made.api.default.get_cage_feed_v2")
        [skipped] = reading._parse_response(
            client=client, response=httpx.Response(200, json=[later])
        )
        assert (type(skipped).__name__, skipped.id) == ("LaterEventV2", last.id)
        [row] = call("report_drop", table="T9").rows
        assert (row.fills, row.win, row.changed_since_signed) == ("12.50", None, False)
        assert call("get_replay").rows[0].cards[0].hand == "player"
        assert call("get_trail", record="f").rows[0].type_ == "slip.written.1"
        assert call("get_credit", patron="P7").available == "90.00"
        assert call("report_drop", day="soon").code == "bad-record"


@pytest.mark.parametrize(
    "path",
    [
        *(f"reports/{name}" for name in REPORTS if name not in ("history", "bridge")),
        *(
            "reports/history?patron=P7",
            "reports/bridge?month=2026-02",
            "reports/ctr?detail=true",
            "reports/drop?to_date=true&base_from=2026-02-01&base_to=2026-02-02",
        ),
        *("replay", "trail"),
    ],
)
def test_the_document_gives_every_column_its_type(floor, path):
    document = floor.get("/openapi.json", floor.token).json()
    answer = floor.http.get(
        f"{floor.url}/v1/{path}", headers={"authorization": f"Bearer {floor.token}"}
    ).json()
    name = answer["report"].title()
    assert answer["rows"]
    jsonschema.validate(answer, document | {"$ref": f"#/components/schemas/{name}Report"})
    described = document["components"]["schemas"][f"{name}Row"]["properties"].keys()
    assert answer["rows"][0].keys() | answer["totals"].keys() <= described
