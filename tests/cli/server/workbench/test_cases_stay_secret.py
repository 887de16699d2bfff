"""Nothing outside compliance's own screens tells of a case's text, patron or outcome."""

import json
import re
from pathlib import Path

import projections
from ledger.identities import Vault
from projections.reports import REPORTS
from tests.support.browsing import Visitor
from tests.support.office import addresses
from tests.support.people import PASSWORD, make_token
from tests.support.records import Script, as_json, rows

TEXTS = {"note": "Zanzibar", "close": "Okapi", "reopen": "Quagga", "report": "Narwhal"}
SAR = "31999888777666"
OUTCOME = "to report|no report|suspicious activity|case/(report|close|filed)"
# HIDDEN has cage cash alone, which no other role sees. So no page of theirs may name the patron.
SECRETS = re.compile("|".join((*TEXTS.values(), SAR, OUTCOME, "Quuxworthy")), re.I)


def test_a_case_is_found_nowhere_else(open_office, details, tmp_path):
    with open_office() as server:
        ledger, send = server.ledger, Script(server.ledger, None)
        Vault(ledger).set({"HIDDEN": details})
        for day in ("05", "06"):
            send(
                "cage",
                id=day,
                kind="chip_purchase",
                amount="9500",
                patron="HIDDEN",
                at=f"2026-01-{day}T12:00",
            )
        [(alert,)] = rows(ledger, "alerts", "id", patron="HIDDEN")
        scopes = ["read", "compliance", "feed", "metrics"]
        token = make_token(ledger, "program", scopes)
        before, officer = ledger.position, Visitor(server, "compliance")
        for path in ("/compliance/patron", "/reports/history"):
            assert "9,500.00" in officer.get(f"{path}?patron=HIDDEN&period=all").text
        page = officer.send(officer.get(f"/case/take?alert={alert}"), password=PASSWORD)
        id = page.response.url.params["id"]
        steps = [(step, {"text": text}) for step, text in TEXTS.items()]
        for step, typed in (*steps, ("filed", {"bsa_id": SAR}), ("read", {})):
            page = officer.send(officer.get(f"/case/{step}?id={id}"), password=PASSWORD, **typed)
        own = officer.get(f"/case?id={id}").text + page.response.text
        assert len({found[0].lower() for found in SECRETS.finditer(own)}) >= 8, "the search works"

        added = list(ledger.events(before))
        assert {event.type for event in added} == {"act.signed.1", "case.sealed.1"}
        assert len(added) == 14 and "HIDDEN" not in str(added) and alert not in str(added)
        ledger.export(tmp_path / "bundle")
        files = (Path(server.db + ending) for ending in ("", "-wal"))
        stored = b"".join(file.read_bytes() for file in files).decode("latin-1")
        assert "cage.cash.1" in stored and alert not in stored
        # The patron's own records name them. Nothing that the case added does.
        for table in ("cases", "sent_forms", "sessions"):
            assert not re.search(
                r"HIDDEN|case\?id", str(ledger.database.query(f"SELECT * FROM {table}"))
            )
        places = {
            "database": stored,
            "export": "".join(file.read_text() for file in (tmp_path / "bundle").iterdir()),
            "api": "".join(server.get(f"/v1/reports/{name}", token).text for name in REPORTS),
            "trail": server.get("/v1/trail", token).text,
        }
        assert "case.sealed.1" in places["trail"] and "case.sealed.1" in places["export"]
        nameless = {
            "feed": json.dumps(as_json(projections.feed(ledger))),
            "metrics": server.get("/metrics", token).text,
            "log": json.dumps(server.log()),
        }
        assert "/compliance" in nameless["log"] and "/compliance" in nameless["metrics"]
        other = Visitor(server, "others")
        pages = [*addresses(server.at), "/reports/trail?period=all&columns=all", f"/case?id={id}"]
        pages += [f"/records/{event.position}" for event in added[:2]] + [f"/search?q={SAR[:9]}"]
        for address in pages:
            nameless[address] = other.get(address).response.text.replace(address, "")
        assert [name for name, text in (places | nameless).items() if SECRETS.search(text)] == []
        assert [
            name
            for name, text in nameless.items()
            if re.search("HIDDEN|case.sealed|a case was", text)
        ] == []
