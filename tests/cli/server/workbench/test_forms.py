"""What a form does with mistakes and with being sent twice, and what links carry."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from urllib.parse import parse_qs, urlsplit
from zipfile import ZipFile

import pytest

import projections
from cli.actions.verifications import keep_verdict
from ledger import Ledger
from ledger.evidence.problems import VerifyProblem
from ledger.identities import Vault
from projections.books.index import Index
from tests.support.browsing import Visitor
from tests.support.office import NEXT_DAY, ON_DAY
from tests.support.people import PASSWORD
from tests.support.records import DAY, Script, rows

AT = f"{NEXT_DAY} 12:00"
FILL = {"table": "B1", "at": AT, "slip": "90", "amount": "5"}


@pytest.fixture(scope="module")
def user(office):
    return Visitor(office, "all")


def review(user, type, **typed):
    return user.send(user.get(f"/acts/{type}"), **typed)


@pytest.mark.parametrize(
    ("type", "typed", "marked", "words"),
    [
        ("fill", FILL | {"amount": "1,50"}, "amount", "not an amount"),
        ("fill", FILL | {"amount": "20.000"}, "amount", "more decimal places"),
        ("fill", FILL | {"amount": "-5"}, "amount", "not an amount"),
        ("fill", FILL | {"amount": ""}, "amount", "is missing"),
        ("fill", FILL | {"amount": "0"}, "amount", "above zero"),
        ("fill", FILL | {"slip": "7", "series": "A"}, "slip", "already used"),
        ("fill", FILL | {"slip": "9" * 16}, "slip", "Slip"),
        ("fill", FILL | {"table": " "}, "table", "Fill this in"),
        ("fill", FILL | {"table": "B" * 200}, "table", "Table"),
        ("fill", FILL | {"at": NEXT_DAY}, "at", "like 2026-03-08 21:30."),
        ("fill", FILL | {"at": "2026-11-01 01:30"}, "at", "came twice"),
        ("fill", FILL | {"request": "none"}, "request", "none"),
        ("fill", FILL | {"chips.key": ["25"], "chips.value": ["2"]}, "chips.value", "add up to 50"),
        ("fill", FILL | {"chips.key": [""], "chips.value": ["2"]}, "chips.value", "not an amount"),
        ("close_table", {"table": "B9", "at": AT, "amount": "1"}, "table", "not open"),
        (
            "repay_marker",
            FILL | {"marker": "M1", "tender": "cash", "amount": "3001"},
            "amount",
            "3,000.00",
        ),
        ("void", {"record": "f1", "reason": "typo"}, "record", "no record"),
        ("close_day", {"day": NEXT_DAY}, "day", "not finished"),
    ],
)
def test_a_refused_form_keeps_what_was_typed_and_marks_the_field(user, type, typed, marked, words):
    page = review(user, type, **typed)
    assert (page.status, page.marked) == (422, [marked]) and words in page.text
    kept = dict(page.form()[1])
    assert all(kept[name] == typed[name] for name in ("table", "at", "record") if name in typed)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (" $1,234.5 ", "1,234.50"),
        ("１２３", "123.00"),
        (".25", "0.25"),
        ("1,000,000", "1,000,000.00"),
    ],
)
def test_an_amount_is_read_as_people_type_it(user, typed, read):
    page = review(user, "buy_in", table=" B1 ", at=f"{NEXT_DAY}  9:05", amount=typed)
    assert f"Buy-in of {read}." in page.text and "no table of this name" not in page.text


def test_nothing_is_recorded_without_the_password(user, office):
    page, position = review(user, "fill", **FILL), office.ledger.position
    for password in ("", "wrong"):
        assert user.send(page, step="sign", password=password).marked == ["password"]
    assert dict(user.send(page, step="edit").form()[1])["slip"] == "90"
    assert office.ledger.position == position


def test_a_form_that_is_sent_twice_acts_once(user, office):
    def buy_in(amount):
        return review(user, "buy_in", table="B1", at=AT, amount=amount, patron="TWICE")

    page = buy_in("11")
    with ThreadPoolExecutor(3) as pool:
        answers = [*pool.map(user.sign, [page] * 3), user.sign(page)]
    assert len({answer.path for answer in answers}) == 1
    assert all("Signed and recorded" in answer.text for answer in answers)
    # The same sum, entered again on purpose, is another buy-in.
    again = buy_in("11")
    assert "Already recorded?" in again.text and user.sign(again).marked == ["is_another"]
    user.send(again, step="sign", password=PASSWORD, is_another="true")
    assert rows(office.ledger, "patrons", "buy_in", patron="TWICE") == [("22.00",)]
    token = user.get("/tokens/create")
    made = [user.send(token, name="once", scopes="feed", password=PASSWORD) for _ in range(2)]
    assert ["pit_" in page.text for page in made] == [True, False]
    assert sum("for once" in what for (what,) in rows(office.ledger, "approvals", "what")) == 1


def test_an_act_whose_answer_was_lost_is_not_doubled(user, office):
    page = review(user, "buy_in", table="B1", at=AT, amount="13", patron="LOST")
    first = user.sign(page)
    office.ledger.database.query("DELETE FROM sent_forms")
    assert user.sign(page).path == first.path
    assert rows(office.ledger, "patrons", "buy_in", patron="LOST") == [("13.00",)]


def test_a_day_that_changed_while_it_was_read_is_not_signed(user, office):
    page = review(user, "close_day", day=DAY)
    Script(office.ledger, "B2")("count", id="late", day=DAY, amount="300")
    again = user.sign(page)
    assert "The day changed" in again.text and rows(office.ledger, "days", "signers", day=DAY) == [
        (None,)
    ]
    assert "The day is signed off" in user.sign(again).text


def test_one_explanation_answers_every_finding_of_a_cause(user, office):
    queue = user.get(f"/exceptions?{ON_DAY}&code=cash-variance")
    [link] = [link for link in queue.links if link.startswith("/acts/explain")]
    user.sign(user.send(user.get(link), reason="Passed to surveillance"))
    explained = rows(office.ledger, "exceptions", "code explained", day=DAY, table="B1")
    assert {code for code, is_so in explained if is_so} == {"cash-variance", "win-variance"}


def test_an_import_records_only_what_was_checked(user, office):
    files = {"file": ("buy-ins.csv", f"id,type,at,table,amount\nu1,buy_in,{AT},B1,1.500\n")}
    asked = user.send(user.get("/import"), files=files)
    checked, position = user.send(asked, decimal="comma"), office.ledger.position
    changed = user.send(checked, decimal="point", step="record", password=PASSWORD)
    assert "choices changed" in changed.text and office.ledger.position == position
    user.send(checked, decimal="comma", step="record", password=PASSWORD)
    [(data, sender)] = rows(office.ledger, "trail", "data sender", record="u1")
    assert (data["amount"], sender) == ("1500.00", "user:all")


def test_the_past_says_so_offers_no_act_and_carries_across_links(user, office):
    before_count = rows(office.ledger, "trail", "position", record="box")[0][0] - 1
    page = user.get(f"/table?table=B1&{ON_DAY}&as_of={before_count}")
    assert "This is the past" in page.text and "Not counted" in page.text
    links = {urlsplit(link).path: parse_qs(urlsplit(link).query) for link in page.links}
    wanted = {"table": ["B1"], "day": [DAY], "as_of": [str(before_count)]}
    assert links["/slips"] == links["/replay"] == wanted
    assert links["/exceptions"]["as_of"] == wanted["as_of"]
    assert links[f"/records/{office.at.F1}"] == {"as_of": wanted["as_of"]}
    assert not [path for path in links if path.startswith("/acts/")]
    assert user.get(f"/records/{before_count + 1}?as_of={before_count}").status == 404
    assert "held nothing yet" in user.get("/?as_of=2001-01-01").text


def test_a_long_list_is_paged_without_losing_a_row(user, office):
    send = Script(None, "MANY", "2026-02-02T10:00:00")
    office.ledger.submit(
        [send.make("fill", slip=n, series="Z", amount=1) for n in range(230)], source="x"
    )
    for address in ("/slips?day=2026-02-02", "/reports/trail?day=2026-02-02"):
        pages = [user.get(f"{address}&page={number}") for number in (1, 2, 3)]
        records = [{link for link in page.links if "/records/" in link} for page in pages]
        assert [len(own) for own in records] == [100, 100, 30] and len(set.union(*records)) == 230
        assert ["Next" in page.text for page in pages] == [True, True, False]


def test_evidence_shows_the_commands_verdict_and_doubts_one_of_another_tree(
    user, office, pitledger
):
    pitledger("verify", "--db", office.db, "--no-record")
    assert "No verification" in user.get("/evidence").text
    pitledger("verify", "--db", office.db)
    assert "Passed" in user.get("/evidence").text
    root = projections.verify(office.ledger).root
    office.ledger.database.query(
        "UPDATE verifications SET verdict = replace(verdict, ?, 'AA')", root
    )
    assert "no longer the one that was verified" in user.get("/evidence").text


def test_the_evidence_screen_runs_a_quicker_check_and_keeps_a_failure_in_view(user, office):
    def check(**fields):
        return user.send(user.get("/evidence"), **fields)

    office.ledger.database.query("DELETE FROM verifications")
    note = office.ledger.checkpoint_at(50)
    assert check(scope="since").marked == ["checkpoint"]
    page = check(scope="since", checkpoint=note).text
    assert "extends the checkpoint of 50 events" in page and "It did not check" in page
    assert "no record that events 1 to 50" in page
    failed = projections.Verdict(problems=[VerifyProblem("view", 7, "the books were edited")])
    keep_verdict(office.ledger.database, failed, "cli:root")
    page = check(scope="seal").text
    assert "rules were not checked" in page and "books were edited" in page
    assert "failed a check" in user.get("/").text
    page = check().text
    assert "failed a check" not in user.get("/").text
    assert "books were edited" not in page and "day and a half" not in page
    office.ledger.database.query("UPDATE verifications SET finished_at = '2026-01-01T00:00:00Z'")
    assert "day and a half" in user.get("/evidence").text
    office.ledger.database.query("DELETE FROM verifications")


def test_a_damaged_view_is_told_in_each_interfaces_own_words(user, office, pitledger):
    database, key = office.ledger.database, f"{Index.name}/table/high_limit"
    projections.catch_up(office.ledger)
    database.insert("views", [(key, 0, b"")])
    try:
        verdict = pitledger("verify", "--db", office.db, "--format", "json", status=1).json()
        page = user.get("/evidence").text
    finally:
        database.query("DELETE FROM views WHERE key = ?", key)
        database.query("DELETE FROM verifications")
    [problem] = verdict["problems"]
    assert problem["message"].endswith("at `table high_limit`; run `pitledger rebuild`")
    assert "messages" not in verdict and "text" not in problem
    assert "at “table high_limit”; run the operator's command “rebuild”." in page
    assert "`" not in page


def test_a_history_under_another_key_is_told_on_a_page_without_options(user, office, tmp_path):
    with Ledger.create(tmp_path / "other.db", timezone="UTC") as other:
        verdict = projections.verify(office.ledger, public_key=other.created.key)
    assert "--public-key" in verdict.problems[0].message
    keep_verdict(office.ledger.database, verdict, "cli:root")
    page = user.get("/evidence").text
    office.ledger.database.query("DELETE FROM verifications")
    assert "This history is signed with another key than the public key given." in page
    assert "`" not in page and "--public-key" not in page


def test_a_link_amends_its_own_record_when_another_system_uses_the_id(user, office):
    send = Script(office.ledger, "TWIN", "2026-03-03T10:00:00")
    send("buy_in", id="twin", amount=1)
    send("buy_in", id="twin", amount=2, source="other")
    unclear = review(user, "void", record="twin", reason="typo")
    assert unclear.marked == ["record"] and "give “Sending system”" in unclear.text
    for position, amount in (
        (office.ledger.position - 1, "1.00"),
        (office.ledger.position, "2.00"),
    ):
        page = user.send(user.get(f"/acts/void?of={position}"), reason="typo")
        assert f"That record: Buy-in of {amount}" in page.text


def test_a_refusal_gives_times_on_the_propertys_clock(user, office):
    Script(office.ledger, "AHEAD", "2062-01-05T10:00:00")("open_table", id="ahead", amount=1)
    page = review(user, "close_table", table="AHEAD", at=AT, amount="1")
    assert "wrongly dated 2062-01-05 10:00" in page.text


def test_an_ambiguous_column_is_a_question_until_one_is_chosen(user):
    files = {"file": ("two.csv", "player,banker,on,stake,bet size\n9 K,2 3,player,5,70\n")}
    asked = user.send(user.get("/import"), files=files)
    assert "could both hold “Amount”" in user.send(asked).text
    assert "Amount from “bet size”" in user.send(asked, answer="column amount=bet size").text


def test_a_clerk_is_told_of_a_record_that_only_compliance_may_open(office):
    clerk = Visitor(office, "clerk")
    page = clerk.sign(review(clerk, "cage", at=AT, kind="deposit", amount="5"))
    assert page.status == 200 and "Signed and recorded as cage-" in page.text


def test_a_detail_can_be_removed_and_a_batch_is_written_once(user, office, details):
    def send(path, **typed):
        return user.send(user.get(path), password=PASSWORD, **typed)

    Script(office.ledger, None)("cage", id="big", kind="deposit", amount="12000", patron="Q", at=AT)
    send("/identity/set?patron=Q", **details | {"middle_name": "Wrong"})
    assert send("/identity/set?patron=Q", city="Reno", clear="city").marked == ["city"]
    send("/identity/set?patron=Q", clear="middle_name")
    held = Vault(office.ledger).unlogged(["Q"])["Q"]
    assert (held.middle_name, held.last_name) == ("", details["last_name"])
    form = user.get("/compliance/batch?period=all")
    pages = [user.send(form, password=PASSWORD, allow_unknown="true") for _ in range(2)]
    assert ["Save the batch" in page.text for page in pages] == [True, False]
    assert "written once" in pages[1].text


def test_a_months_pack_is_saved_whole_or_its_form_says_why_not(user):
    form = user.get(f"/month?month={DAY[:7]}")
    pack = ZipFile(BytesIO(user.send(form, what="pack").response.content))
    assert any("journal" in name for name in pack.namelist())
    assert user.send(form, what="pack", by="true").marked == ["what"]
    mapping = {"accounts": ("map.csv", b"Account,Maps to\nIncome:Tabels,4100\n")}
    assert user.send(form, what="pack", files=mapping).marked == ["accounts"]


def test_a_new_day_of_detection_moves_a_deadline(user):
    opened = user.send(user.get("/case/open"), patron="P1", text="A word", password=PASSWORD)
    address = f"/case/report?id={opened.response.url.params['id']}"
    user.send(user.get(address), text="Why", password=PASSWORD)
    page = user.send(user.get(address), text="Why", detected=NEXT_DAY, password=PASSWORD)
    assert "by 2026-02-05" in page.text


def test_a_form_shows_all_of_its_faults_at_once(user):
    page = review(user, "fill", table="", at="noon", slip="7a", request="none", amount="1.005")
    assert page.marked == ["table", "at", "slip", "request", "amount"]
