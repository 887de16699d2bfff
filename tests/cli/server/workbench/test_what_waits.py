"""The screens show what waits from all days, unless a period is asked for."""

from ledger import Session
from tests.support.browsing import Visitor
from tests.support.people import PASSWORD, void
from tests.support.records import Script


def test_the_desk_shows_an_old_ctr_and_alert_and_looks_back_on_request(open_office):
    with open_office() as server:
        send = Script(server.ledger, None, "2021-03-01T12:00:00")
        for patron, amount in (("WAITS", 12_000), ("ENDED", 13_000), ("SLY", 9500)):
            send("cage", id=patron, kind="deposit", amount=amount, patron=patron)
        send.at("2021-03-02T12:00:00")
        send("cage", id="again", kind="deposit", amount=9500, patron="SLY")
        proposed = Session.sign_in(server.ledger, "auditor", PASSWORD).submit(void("ENDED"))
        Session.sign_in(server.ledger, "auditor2", PASSWORD).approve(proposed.proposal)
        officer = Visitor(server, "compliance")

        def listed(address):
            text = officer.get(address).text
            return text[text.index("Currency transaction reports") : text.index("Money is in")]

        waiting = listed("/compliance")
        assert "WAITS" in waiting and "SLY" in waiting and "ENDED" not in waiting
        month = listed("/compliance?month=2021-03")
        assert month.index("WAITS") < month.index("ENDED")
        assert "WAITS" not in listed("/compliance?month=2026-01")
        assert "WAITS" in officer.get("/compliance/batch").text


def test_an_old_exception_and_an_unsigned_day_are_shown(open_office):
    with open_office() as server:
        Script(server.ledger, "OLD1", "2021-03-01T12:00:00")("buy_in", id="stray", amount=5)
        auditor = Visitor(server, "auditor")
        assert "stray" in auditor.get("/exceptions?table=OLD1").text
        assert "stray" not in auditor.get("/exceptions?table=OLD1&month=2026-01").text
        assert any("period=all" in link for link in auditor.get("/exceptions").links)
        calendar = auditor.get("/days").text
        assert "for a sign-off, the oldest" in calendar and "2021-03-01" in calendar
        assert "for a sign-off, the oldest" not in auditor.get("/days?month=2021-03").text
