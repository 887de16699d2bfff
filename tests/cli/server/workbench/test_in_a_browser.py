"""Each role's work in Chromium, and how every screen fares with axe, at 400 pixels and in print."""

import json
import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import projections
from tests.support.fincen import answer_to, bsa
from tests.support.office import NEXT_DAY, ON_DAY, addresses
from tests.support.people import PASSWORD
from tests.support.printing import printed
from tests.support.records import DAY, PLAYER_WINS, Script, rows

expect.set_options(timeout=60_000)
_AXE = Axe()


def serious_faults(page):
    found = _AXE.run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return [
        (page.url, fault["id"], fault["nodes"][0]["html"])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]


class Person:
    """Someone at a browser, who finds things by the words on the page."""

    def __init__(self, browser, server, script=True):
        self.context = browser.new_context(
            base_url=server.url,
            viewport={"width": 1366, "height": 768},
            java_script_enabled=script,
            reduced_motion="reduce",
        )
        self.page, self.script, self.complaints = self.context.new_page(), script, []
        self.page.set_default_timeout(90_000)
        self.page.on("pageerror", self.complaints.append)
        self.page.on("console", lambda said: "Policy" in said.text and self.complaints.append(said))
        self.main = self.page.locator("main")

    def sign_in(self, user, address="/", password=PASSWORD):
        self.context.clear_cookies()
        self.page.goto(address)
        self.type(User=user, Password=password)
        self.enter()

    def type(self, **boxes):
        for label, text in boxes.items():
            self.box(label.replace("_", " ")).fill(text)

    def box(self, label):
        exact = self.main.get_by_label(label, exact=True)
        return exact.or_(self.main.get_by_label(f"{label} *", exact=True)).locator("visible=true")

    def enter(self):
        with self.page.expect_navigation():
            self.page.keyboard.press("Enter")

    def press(self, name):
        own = self.page.get_by_role("link", name=name).or_(
            self.page.get_by_role("button", name=name)
        )
        with self.page.expect_navigation():
            own.first.click()

    def sign(self):
        self.type(Your_password=PASSWORD)
        self.enter()

    def sees(self, *texts, check=False):
        """With `check`, axe judges a page that only a form leads to."""
        shown = " ".join(self.main.inner_text().split())
        assert [text for text in texts if text not in shown] == [], shown
        assert not (check and self.script and serious_faults(self.page))

    def saved(self, name, role="link"):
        with self.page.expect_download() as download:
            self.page.get_by_role(role, name=name).click()
        return Path(download.value.path()).read_text()


def clerk(at_desk, ledger, tmp_path):
    at_desk.sign_in("clerk", f"/day?{ON_DAY}")
    at_desk.press("Enter its count")
    at_desk.type(Amount="3OO")
    at_desk.enter()
    at_desk.sees("'3OO' is not an amount", check=True)
    expect(at_desk.box("Amount")).to_be_focused()
    expect(at_desk.box("Table")).to_have_value("B2")
    at_desk.type(Amount="$300")
    at_desk.enter()
    at_desk.sees("Answers Not counted", check=True)
    at_desk.sign()
    at_desk.sees("Signed and recorded", "Proven signers clerk")

    at_desk.press("Enter and amend")
    at_desk.press("Closer")
    at_desk.type(Table="B1", Time=f"{NEXT_DAY} 18:00", Pieces_of_5="6", Pieces_of_100="9")
    at_desk.type(**{"Pieces of 1,000": "36"})
    at_desk.sees(*["Worth 36,930.00"] * at_desk.script)
    at_desk.enter()
    at_desk.sign()
    assert rows(ledger, "drop", "closer", day=NEXT_DAY) == [("36930.00",)]

    (tmp_path / "hands.csv").write_text(
        "Mesa,Time,Player,Banker\nL1,03/04/2026 10:00,9H KD,2C 3S\n"
        "L1,03/04/2026 10:01,9H KD,2C 3S 4D\n"
    )
    at_desk.press("Import")
    at_desk.box("Paperwork, a table log or a hand history").set_input_files(tmp_path / "hands.csv")
    at_desk.press("Check the file")
    at_desk.sees("1 question to answer", "Month, day, year: 2026-03-04", check=True)
    at_desk.main.get_by_label("Day, month, year: 2026-04-03").check()
    at_desk.box("What “Mesa” is read as").select_option(label="Table")
    at_desk.press("Check it again")
    at_desk.sees("3 Player has a natural 9", "2026-04-03 10:00:00", check=True)
    assert rows(ledger, "replay", table="L1") == []
    at_desk.box("Record the rest, and quarantine the refused rows").check()
    at_desk.type(Your_password=PASSWORD)
    at_desk.press("Record 1 row")
    at_desk.sees("1 accepted, 1 quarantined. Recorded.")
    played, misdrawn = rows(ledger, "replay", "day winner", table="L1")
    assert (played, misdrawn) == (("2026-04-03", "player"), ("2026-04-03", None))


def auditors(at_desk, ledger):
    at_desk.sign_in("auditor", "/days?month=2026-01")
    at_desk.press("Monday 5 January")
    # The short box and the variance that it makes are one of four causes.
    expect(at_desk.main.locator(".cause")).to_have_count(4)
    at_desk.press("-500.00")
    at_desk.sees("Cash counted 11,500.00", "Drop 14,500.00", "Win -570.00", "Variance -500.00")
    at_desk.press("Correct the count")
    at_desk.type(Amount="12,000", Reason="Recounted")
    at_desk.press("Show the effect")
    at_desk.sees("-570.00 -70.00", "Answers Cash variance", "Answers Win variance", "takes two")
    at_desk.sign()
    at_desk.sees("Nothing changes until", "Withdraw it")
    assert rows(ledger, "drop", "win", day=DAY, table="B1") == [("-570.00",)]

    at_desk.sign_in("auditor2", "/approvals")
    at_desk.press("Record box is to be corrected")
    at_desk.sign()
    assert rows(ledger, "drop", "win variance", day=DAY, table="B1") == [("-70.00", "0.00")]

    at_desk.sign_in("auditor", "/approvals")
    at_desk.press("Record twice is to be voided")
    at_desk.main.get_by_text("Reject it").click()
    at_desk.type(Reason="It is on the film")
    at_desk.box("Your password").last.fill(PASSWORD)
    at_desk.enter()
    at_desk.sees("is rejected")
    at_desk.page.goto(f"/exceptions?{ON_DAY}&code=mispay")
    at_desk.press("Explain")
    at_desk.type(Reason="The dealer was told")
    at_desk.press("Show the effect")
    at_desk.sign()
    at_desk.sees("To answer (2)")
    at_desk.press(DAY)
    at_desk.press("Sign off this day")
    at_desk.sees("Not explained: B1: Round 3 of shoe 1 was voided", "Total 51,000.00", check=True)
    at_desk.sign()
    at_desk.sees("Signed off by auditor", "with their own key")
    assert rows(ledger, "days", "status signers", day=DAY) == [("signed", "proven")]


def month_end(at_desk, tmp_path):
    assert "signer&#39;s own key" in at_desk.saved("save its certificate")
    at_desk.press("Month end")
    at_desk.sees("Not final", "2026-01-06 B1 (not counted)", "Owed by patrons 3,000.00")
    mapping = tmp_path / "map.csv"
    mapping.write_text("Account,Maps to\nIncome:Tabels,4100\n")
    at_desk.box("What to save").select_option(label="The whole journal, for Xero")
    at_desk.box("Another chart of accounts").set_input_files(mapping)
    at_desk.press(re.compile("^Save$"))
    at_desk.sees("Line 2: the journal has no account")
    mapping.write_text("Account,Maps to\nIncome:Tables,4100\n")
    at_desk.box("Another chart of accounts").set_input_files(mapping)
    at_desk.press(re.compile("^Save$"))
    at_desk.sees("The mapping leaves out")
    at_desk.box("Another chart of accounts").set_input_files(mapping)
    at_desk.box("Keep the journal's own names for the accounts that are not mapped").check()
    assert "Count,4100,Tax Exempt,-12000.00" in at_desk.saved(re.compile("^Save$"), "button")


def surveillance(at_desk):
    at_desk.sign_in("surveillance", f"/replay?{ON_DAY}")
    at_desk.type(Table="B1", Time="10:00")
    at_desk.enter()
    at_desk.sees("round 1", "Player wins, 9 to 5", "dealer D1")
    at_desk.press("Next")
    at_desk.sees("Banker wins, 8 to 5")
    expect(at_desk.main.locator(".road .mispay, .road .voided, .road .void")).to_have_count(4)
    at_desk.press("round 4 (mispay)")
    at_desk.sees("Mispaid")
    at_desk.press("7♥")
    at_desk.sees("Round 4: 7H to player")
    at_desk.page.get_by_role("searchbox").fill("m1")
    at_desk.enter()
    at_desk.sees("Owed at the table 3,000.00")
    at_desk.press("Evidence")
    at_desk.type(**{"A checkpoint that was kept elsewhere": at_desk.saved("Save the checkpoint")})
    at_desk.press("Verify now")
    at_desk.sees("Passed", "Not yet verified 0 later events", "Outside checkpoint At", check=True)


def compliance(at_desk, ledger, details, tmp_path):
    at_desk.sign_in("compliance", f"/compliance?{ON_DAY}")
    at_desk.press("Write a batch")
    at_desk.sign()
    at_desk.sees("No batch was written", "has no identity on file", check=True)
    at_desk.press("Identity of P1")
    at_desk.press("Enter details")
    for name, value in details.items():
        at_desk.main.locator(f"[name={name}]").fill(value)
    at_desk.sign()
    at_desk.sees("The identity of P1 is stored", "Q***", check=True)
    at_desk.press("Read in full")
    at_desk.type(Reason="To check it against the license")
    at_desk.sign()
    at_desk.sees(details["last_name"])
    at_desk.page.goto(f"/compliance/batch?{ON_DAY}")
    at_desk.sign()
    at_desk.sees("The batch holds 1 CTR", check=True)
    batch = at_desk.saved("Save the batch")
    assert details["last_name"] in batch and 'TotalAmount="12000"' in batch
    at_desk.press("Mark as sent")
    at_desk.sign()
    at_desk.press("Record FinCEN's answer")
    (tmp_path / "answer").write_text(answer_to(batch, errors={0: [("C57", "Bad")]}))
    at_desk.main.locator("[name=answer]").set_input_files(tmp_path / "answer")
    at_desk.sign()
    at_desk.sees("1 BSA id(s) recorded", bsa(1), "C57", check=True)
    at_desk.page.goto(f"/compliance?{ON_DAY}")
    at_desk.main.get_by_role("link", name="Amend", exact=True).click()
    at_desk.type(Reason="The number was mistyped")
    at_desk.press("Show the effect")
    at_desk.sign()
    at_desk.page.goto(f"/compliance?{ON_DAY}")
    at_desk.press("Record its filing")
    at_desk.type(BSA_ID=bsa(2))
    at_desk.enter()
    at_desk.sees("takes two people, since it is a filing with no acknowledgement")
    at_desk.sign()
    at_desk.sign_in("compliance2", f"/approvals/{ledger.position}")
    at_desk.sign()
    at_desk.sign_in("compliance")
    assert rows(ledger, "filings", "patron status amends", day=DAY) == [("P1", "filed", bsa(1))]
    assert rows(ledger, "trail", "sender", type="identity.read") == [("user:compliance",)] * 2

    at_desk.page.goto("/compliance/find")
    at_desk.type(Name_or_number="quux")
    at_desk.enter()
    at_desk.press("P1")
    at_desk.sees("Buy-in of 12,000.00", bsa(2), "Minimal gaming")
    at_desk.page.goto(f"/compliance?{ON_DAY}")
    at_desk.press("Take it up")
    at_desk.sign()
    at_desk.press("Decide on a report")
    at_desk.type(Narrative="Bought in, and hardly played")
    at_desk.sign()
    at_desk.sees("To report", "Deadline", "hardly played")
    at_desk.press("Save the summary")
    at_desk.type(Your_password=PASSWORD)
    assert "hardly played" in at_desk.saved("Confirm", "button")


def administrators(at_desk, server):
    at_desk.sign_in("admin")
    at_desk.press("Users")
    at_desk.press("Add a user")
    at_desk.type(User_id="new")
    at_desk.box("Viewer: read the books").check()
    at_desk.sign()
    at_desk.sees("Your half of the one-time code", check=True)
    first = at_desk.main.locator("#secret").inner_text()
    at_desk.sign_in("admin2", "/approvals")
    at_desk.press("User new is to be added")
    at_desk.sign()
    second = at_desk.main.locator("#secret").inner_text()
    at_desk.context.clear_cookies()
    at_desk.page.goto("/")
    at_desk.press("I have a one-time code")
    at_desk.sees("Choose your password", check=True)
    own = dict.fromkeys(("New_password", "New_password_again"), "a long password")
    at_desk.type(User="New", First_half=first, Second_half=second, **own)
    at_desk.enter()
    at_desk.sign_in("admin2")
    at_desk.press("Users and tokens")
    at_desk.press("Make a token")
    at_desk.type(Holder="board")
    at_desk.main.locator("[value=read]").check()
    at_desk.sign()
    at_desk.sees("Copy it now", check=True)
    token = at_desk.main.locator("pre").inner_text()
    assert server.get("/v1/checkpoint", token).status_code == 401
    at_desk.press("Go on")
    at_desk.sign_in("admin", at_desk.page.url.partition("?")[0])
    at_desk.sees("is to be made for board", check=True)
    at_desk.sign()
    assert server.get("/v1/checkpoint", token).status_code == 200
    at_desk.press("Users and tokens")
    at_desk.press("Revoke: board")
    at_desk.sign()
    assert server.get("/v1/checkpoint", token).status_code == 401


def viewer(at_desk):
    at_desk.sign_in("New", f"/reports/drop?{ON_DAY}", "a long password")
    at_desk.type(To=NEXT_DAY)
    at_desk.box("Group by").select_option("table")
    at_desk.press("Show")
    saved = json.loads(at_desk.saved("JSON"))
    assert [(row["table"], row["drop"]) for row in saved["rows"]] == [
        ("B1", "15000.00"),
        ("B2", "300.00"),
    ]
    at_desk.press("Sign out")
    at_desk.page.go_back()
    at_desk.sees("Sign in")


@pytest.mark.parametrize(("kind", "script"), [("sqlite", True), ("postgres", False)])
def test_each_role_does_its_work(kind, script, new_db, open_office, browser, details, tmp_path):
    with open_office(new_db(kind)) as server:
        at_desk = Person(browser, server, script)
        clerk(at_desk, server.ledger, tmp_path)
        auditors(at_desk, server.ledger)
        month_end(at_desk, tmp_path)
        surveillance(at_desk)
        compliance(at_desk, server.ledger, details, tmp_path)
        administrators(at_desk, server)
        viewer(at_desk)
        assert at_desk.complaints == []
        assert projections.verify(server.ledger).ok


def test_every_screen_passes_axe_and_fits_both_widths(office, browser):
    at_desk, faults = Person(browser, office), []
    page, fetched = at_desk.page, set()
    page.on("request", lambda request: fetched.add(request.url))
    page.goto("/sign-in")
    faults += serious_faults(page)
    at_desk.sign_in("all")
    odd = "/day?day=2026-02-01", "/day?as_of=never", f"/day?{ON_DAY}&as_of=30", "/nowhere"
    for address in (*addresses(office.at), *odd):
        if any(word in address for word in ("format=", "receipt", "checkpoint", "/blank")):
            continue
        page.goto(address)
        if "/?" in address:
            expect(page.locator(".chart").first).to_be_visible()
        faults += serious_faults(page)
        for width in (400, 1366):
            page.set_viewport_size({"width": width, "height": 768})
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append((address, "is wider than", width))
    assert faults == at_desk.complaints == []
    assert all(url.startswith(office.url) for url in fetched)


def test_a_report_prints_whole_with_its_heading_on_every_sheet(office, browser):
    at_desk = Person(browser, office)
    at_desk.sign_in("all", f"/reports/trail?{ON_DAY}&columns=all&as_of=50")
    sheets = printed(at_desk.page)
    assert len(sheets) > 1 and "Sign out" not in sheets[0]
    assert all("Audit trail, Monday 5" in one and "as the ledger stood" in one for one in sheets)
    for address in ("/reports/drop?month=2026-01&to_date=true&columns=all", f"/day?{ON_DAY}"):
        at_desk.page.goto(address)
        assert "14,500.00" in printed(at_desk.page)[0]


def test_the_keyboard_alone_steps_through_days_and_searches(office, browser):
    at_desk = Person(browser, office)
    at_desk.sign_in("viewer", f"/day?day={NEXT_DAY}")
    keys = at_desk.page.keyboard
    with at_desk.page.expect_navigation():
        keys.press("ArrowLeft")
    for key in ("Tab", "Enter", "Tab"):
        keys.press(key)
    expect(at_desk.page.get_by_label("The day before")).to_be_focused()
    keys.press("/")
    keys.type("F1")
    at_desk.enter()
    at_desk.sees("A fill of 2,000.00 on slip 7")


def test_the_floor_refreshes_itself_and_says_when_it_cannot(open_office, browser):
    with open_office() as server:
        at_desk, ledger = Person(browser, server), server.ledger
        at_desk.page.clock.install()
        at_desk.sign_in("surveillance")
        at_desk.press("Floor")
        send = Script(ledger, "NOW", f"{ledger.calendar.today()}T06:00:00")
        send.sent += [{}] * 100
        send.open().deal(1, PLAYER_WINS)
        at_desk.page.clock.run_for(15_000)
        expect(at_desk.main.get_by_text("Player wins, 9 to 5")).to_be_visible()
        server.stop()
        at_desk.page.clock.run_for(15_000)
        expect(at_desk.main.get_by_text("not up to date")).to_be_visible()
