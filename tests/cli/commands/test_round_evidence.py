"""`evidence` and `check-evidence`, for each kind of round, and against a forger."""

import html
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from ledger import Ledger
from ledger.evidence.round_file.contents import proved_events
from ledger.evidence.round_file.files import check_file, make_file
from ledger.evidence.round_file.page import read_page, write_page
from ledger.evidence.round_file.story import tell
from ledger.signing.notes import BadEvidence, verifiers
from tests.support.disputed import HISTORY, table_log
from tests.support.house import House
from tests.support.people import ROLES, Staff
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, TWO, Script, rows
from tests.support.tampering import lines_of, reseal

FILE = Path("round.html")
MISDEAL = "The round is a misdeal, and has no result"
LIMITED = "OK FOR WHAT IT SHOWS"


@pytest.fixture
def disputed(house, pitledger):
    Path("log.jsonl").write_text(table_log())
    Path("hands.csv").write_text(HISTORY)
    pitledger("import", "log.jsonl", "hands.csv", "--quarantine")
    return house


@pytest.fixture
def make(house, pitledger):
    """Writes a round's file, and gives its text."""
    pitledger("key", "show", "--output", "keys.txt")

    def run(round, *more):
        place = ["L1"] if str(round).startswith("R") else ["B1", "--day", DAY, "--shoe", 1]
        pitledger("evidence", "--table", *place, "--round", round, *more, "--output", FILE)
        return FILE.read_text()

    return run


@pytest.fixture
def check(pitledger):
    def run(page=None, *more, status=0):
        if page is not None:
            FILE.write_bytes(page if isinstance(page, bytes) else page.encode())
        return pitledger("check-evidence", FILE, "--public-key", "keys.txt", *more, status=status)

    return run


def words(page):
    story = page.partition("<main>")[2].partition("<details>")[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", story)).split())


def forge(page, keep=lambda sealed: True, add=(), **changes):
    """The page that a forger gets by running the ledger's own code on other contents."""
    contents = read_page(page)
    events = sorted([*filter(keep, contents.events), *add], key=lambda sealed: sealed.position)
    contents = replace(contents, events=events, **changes)
    return write_page(contents, tell(contents, *proved_events(contents)))


def test_a_round_is_told_card_by_card_with_all_that_came_later(disputed, make, check):
    told = words(make(2))
    for expected in (
        "Table B1, shoe 1, round 2",
        "Dealer D3 Supervisor S1",
        "Began 2026-01-05 10:00:07",
        "Player has 5, so Player draws. Player's third card is the 4 of clubs. Player has 9.",
        "Banker has 5 and Player's third card is worth 4, so Banker draws.",
        "Player wins, 9 to 7.",
        "loses, for a net of -1,500.00 USD",
        "Banker has 5 and Player's third card is worth 9, so Banker stands.",
        "Banker wins, 5 to 4, as corrected",
        "P1 3 Banker won 1,500.00 USD 75.00 USD 1,425.00 USD 1,425.00 USD",
        "P2 Tie cancelled",
        "P9 Player lost 40.00 USD 0.00 USD -40.00 USD 40.00 USD",
        "a card fell face up",
    ):
        assert expected in told
    said = check().stdout
    assert said.startswith("OK: ") and "net was 40.00 USD, where -40.00 USD was due" in said
    assert "was left out: a correction" in said and "newer change of dealer" in said


@pytest.mark.parametrize(
    ("round", "result", "verdict", "finding"),
    [
        (1, "Player wins, 9 to 5", "OK", "88.88 USD, where 77.77 USD was due"),
        (3, "Banker wins, 8 to 5", "INCOMPLETE", None),
        (4, "The round is void", "OK", None),
        (5, MISDEAL, LIMITED, "worth 9, so Banker stands"),
        (6, "Player wins, 9 to 5", "OK", None),
        (7, MISDEAL, LIMITED, "Banker: king of clubs, 4 of spades, 5 of hearts"),
        (8, "The round has no result", "INCOMPLETE", None),
        ("R-16", "Player wins, 9 to 5", LIMITED, None),
        ("R-17", "Banker wins, 8 to 5", LIMITED, "0.00 USD, where -5.00 USD was due"),
        ("R-18", "The round has no result", "INCOMPLETE", "Banker: king of clubs, 4 of spades, 5"),
        ("R-19", "A tie at 7", LIMITED, None),
    ],
)
def test_every_kind_of_round_has_a_file(disputed, make, check, round, result, verdict, finding):
    page, is_ok = make(round), verdict != "INCOMPLETE"
    assert check(status=int(not is_ok)).stdout.startswith(f"{verdict}: ")
    answer = check(None, "--format", "json", status=int(not is_ok)).json()
    assert (answer["ok"], answer["result"], answer["complete"]) == (is_ok, result, verdict == "OK")
    assert [finding in one for one in answer["findings"][:1]] == [True] * bool(finding)
    assert ("This file is incomplete" in page) != is_ok
    assert round in (1, "R-16") or not re.search("EARLIER|FIRST|77\\.77|88\\.88", page)


@pytest.mark.parametrize(
    ("round", "other", "verdict"), [(3, "EARLIER", "INCOMPLETE"), (5, "P4", LIMITED)]
)
def test_other_rounds_complete_a_proof_only_when_asked(
    disputed, make, check, round, other, verdict
):
    other = rf"\"patron\":\"{other}\""
    assert other not in make(round) and check(status=None).stdout.startswith(verdict)
    assert other in make(round, "--with-other-rounds") and check().stdout.startswith("OK: ")


def test_a_mended_row_of_a_history_keeps_its_misdraw(disputed, pitledger, make, check):
    Path("hands.csv").write_text(HISTORY.replace("KC 4S 5H", "KC 4S"))
    pitledger("import", "hands.csv")
    assert "A tie at 4" in words(make("R-18")) and "5 of hearts" in check().stdout


def test_a_correction_under_dual_control_names_both_users(passwords, house, enter, make, check):
    enter.open().deal(1, PLAYER_WINS)
    staff, (player, banker) = Staff(house).dual_control(), BANKER_WINS
    fix = {"type": "correct_round", "table": "B1", "day": DAY, "shoe": "1", "round": 1}
    fix |= {"player": player, "banker": banker, "reason": "misread"}
    staff.auditor2.approve(staff.auditor.submit(fix).proposal)
    assert "Signed by approver auditor2, proposer auditor." in words(make(1))
    assert "Banker wins, 8 to 5, as corrected" in check().stdout


def test_a_round_abandoned_at_the_close_does_not_show_the_tray(enter, make, check):
    enter.open()("bet", round=1, on="player", amount="5")
    enter("close_table", amount="4242.42")
    assert "table.closed" not in make(1) and "abandoned" in check().stdout


def test_each_round_of_a_floor_checks_and_holds_only_its_own(ledger):
    ledger.submit(House(5, [{"commission_due": "marked"}, {"variant": "ez"}], days=2).records)
    rounds = rows(ledger, "replay")
    assert len(rounds) > 10
    for row in rounds:
        page = make_file(ledger.log, row["position"])[0].decode()
        story = check_file(page, verifiers(ledger.created.key)).story
        assert (story.faults, story.gaps, story.round.context.dealer) == ([], [], row["dealer"])
        assert set(re.findall(r'round\\":(\d+)', page)) == {str(row["round"])}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("4 of clubs", "5 of clubs"),
        ("9&#9827;", "8&#9827;"),
        ("1,425.00", "1,525.00"),
        ("so Banker draws", "so Banker stands"),
        (r"\"card\":\"4C\"", r"\"card\":\"5C\""),
        (r"\"amount\":150000", r"\"amount\":250000"),
        ("</style>", ".box { display: none }</style>"),
        ("</main>", "<p hidden>Paid in full</p></main>"),
        ("</html>", "</html><script>document.write('x')</script>"),
        ("</html>", "</html>" + " " * 2**25 + "Paid in full"),
        ("check();", ""),
        ('"utc_offset": -480', '"utc_offset": -420'),
        ('"round": 2', '"round": 3'),
        ('"format": 1', '"format": 2'),
        ('"events": [', '"events": '),
    ],
    ids=lambda text: text[:20],
)
def test_any_change_to_the_file_fails(disputed, make, check, old, new):
    page = make(2)
    assert old in page
    assert check(page.replace(old, new, 1), status=1).stdout.startswith("FAILED: do not rely")


@pytest.mark.parametrize("round", [2, 4, 6, "R-16"])
def test_no_event_of_play_can_be_dropped_with_an_all_clear(disputed, make, round):
    page, keys = make(round), verifiers(disputed.created.key)
    steps = check_file(page, keys).story.steps
    dropped = [step.event.position for step in steps if step.part == "play"]
    assert len(dropped) >= 7
    for position in dropped:
        try:
            story = check_file(forge(page, lambda e, at=position: e.position != at), keys).story
        except BadEvidence:
            continue
        assert story.faults or story.gaps, position


@pytest.mark.parametrize(
    ("dropped", "message"),
    [
        ("bet.placed", "a bet is missing"),
        ("bet.settled", "missing from the record"),
        ('"on":"player"', "missing from the record"),
        ('"rules":', "the rules in force are missing"),
        ("ledger.created", "first event"),
    ],
)
def test_a_forger_cannot_drop_a_bet_a_settlement_or_the_rules(disputed, make, dropped, message):
    with pytest.raises(BadEvidence, match=message):
        forge(make(6), lambda sealed: dropped not in sealed.line)


@pytest.mark.parametrize(
    ("round", "dropped"),
    [
        (6, "card.dealt|round.decided|bet.settled"),
        (2, '"tie".*"withdrawn"|bet.cancelled'),
        (2, '"dealer":"D3"'),
        (2, "irregularity"),
    ],
)
def test_a_file_with_events_taken_out_does_not_pass(disputed, make, check, round, dropped):
    page = make(round, "--with-other-rounds")
    check()
    forged = forge(page, lambda sealed: not re.search(dropped, sealed.line))
    assert check(forged, status=1).stdout.startswith("INCOMPLETE")


def test_a_round_that_lost_a_card_says_so_and_cannot_lose_a_bet(enter, make, check):
    enter.open()("bet", round=1, on="player", amount="5", patron="P1")
    enter("bet", round=1, on="tie", amount="5", patron="P2")
    enter("card", round=1, hand="player", card="2S")
    enter("gap", reason="the reader failed")
    page = make(1)
    said = check().stdout
    assert "follow the rules" not in said and "due to Banker, and 2 bet(s) were never" in said
    check(forge(page, lambda sealed: '"P1"' not in sealed.line), status=1)


def test_a_void_round_with_no_bet_cannot_lose_its_cards(enter, make, check):
    enter.open().deal(1, PLAYER_WINS)
    enter("void_round", round=1, reason="wrong shoe", signed=TWO)
    page = make(1)
    check()
    check(forge(page, lambda sealed: not re.search("card.dealt|decided", sealed.line)), status=1)


def test_two_tens_taken_from_a_round_with_no_bet_give_no_plain_ok(enter, make, check):
    enter.open()
    cards = "KS", "QH", "2C", "3D", "5C", "4H"
    for hand, card in zip(["player", "banker"] * 3, cards, strict=True):
        enter("card", round=1, hand=hand, card=card)
    page = make(1)
    assert check().stdout.startswith("OK: ")
    said = check(forge(page, lambda sealed: not re.search('"KS"|"QH"', sealed.line))).stdout
    assert said.startswith(LIMITED) and "a further ten" in said


def test_a_history_does_not_claim_to_have_every_bet(disputed, make, check):
    said = check(forge(make("R-17"), lambda sealed: '"record":"h3"' not in sealed.line)).stdout
    assert said.startswith(LIMITED) and "no later row added a bet" in said


def test_quoted_rules_pass_only_if_they_are_the_standard_ones(disputed, make, check):
    page = make("R-17")
    rules = read_page(page).quoted_rules.replace('["tie","8"]', '["tie","9"]')
    assert "not the standard ones" in check(forge(page, quoted_rules=rules), status=1).stdout
    assert "standard rules" not in make("R-17", "--with-other-rounds")


def test_a_forger_cannot_bring_in_another_round_or_ledger(disputed, make, ledger):
    page, fourth = make(6), read_page(make(4)).events
    with pytest.raises(BadEvidence, match="does not belong"):
        forge(page, add=[sealed for sealed in fourth if "bet.placed" in sealed.line])
    Script(ledger).open().deal(1, PLAYER_WINS)
    foreign = make_file(ledger.log, ledger.position)[0].decode()
    with pytest.raises(BadEvidence, match="not the one that the ledger signed"):
        forge(page, add=read_page(foreign).events[-1:])
    with pytest.raises(BadEvidence, match="none of the given keys"):
        check_file(foreign, verifiers(disputed.created.key))


def test_times_moved_to_another_clock_are_told_as_such(disputed, make, check):
    said = check(forge(make(6), utc_offset=60), status=1).stdout
    assert said.startswith("INCOMPLETE") and "not the time on the clocks" in said


@pytest.mark.parametrize(
    ("type", "change", "fault"),
    [
        ("bet.settled.1", {"net": 9900}, "wins, for a net of 95.00 USD after a commission of 5.00"),
        ("round.decided.1", {"winner": "player"}, "The result is wrong"),
        ("card.dealt.1", {"card": "7C"}, "cards that the drawing rules do not give"),
    ],
)
def test_a_ledger_that_breaks_the_rules_is_told_as_such(
    house, enter, pitledger, make, check, type, change, fault
):
    enter.open()("bet", round=1, on="banker", amount="100")
    enter.deal(1, BANKER_WINS)
    events = lines_of(house)
    [event for event in events if event["type"] == type][-1].update(change)
    reseal(house, events)
    assert fault in words(make(1))
    said = check(status=1).stdout
    assert "but they break the rules" in said and fault in said


def test_an_earlier_key_vouches_for_a_rotated_one_but_not_a_recovered_one(
    disputed, pitledger, make, check
):
    pitledger("key", "rotate")
    pitledger("key", "rotate")
    make(6)
    assert f"Endorsed by  {disputed.created.key}" in check().stdout
    Path("pitledger.db.key").unlink()
    pitledger("key", "recover", "--reason", "lost")
    make(6)
    assert "none of the given keys" in check(status=1).stdout
    pitledger("key", "show", "--output", "keys.txt")
    check()


def test_a_file_changed_in_transit_passes_or_is_told_why_not(disputed, make, check):
    page = make(6)
    check(page.replace("\n", "\r\n"))
    check(page.encode("utf-16"))
    assert "line breaks were changed" in check(page.replace("\n", "\r\r\n"), status=1).stdout
    assert "cut short" in check(page[:5000], status=1).stdout
    Path("keys.txt").write_text("no key")
    assert "cannot be read" in check(page, status=2).stderr


def test_what_users_typed_stays_text(enter, make, check):
    typed = "</script><evil>{{7*7}}\u202e\x1b 庄"
    enter.open()("bet", round=1, on="player", amount="5", patron=typed)
    enter("void_round", round=1, reason=typed, signed={"a": typed, "b": "E2"})
    page = make(1)
    assert page.isascii() and "<evil" not in page and page.count("</script>") == 2
    assert "Patron </script><evil>{{7*7}}\\u202e\\u001b 庄" in words(page)
    check()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--table B1 --round 99 -o a.html", 1, "no round has table B1, round 99"),
        ("--table B1 --round 1 -o a.html", 2, "2 rounds have"),
        ("--position 1 -o a.html", 1, "no event of a round"),
        ("--position 99999999999999999999 -o a.html", 1, "no event of a round"),
        ("--table B1 -o a.html", 2, "name the round"),
        ("--table B1 --round 1 --day soon -o a.html", 2, "not a date"),
        ("--position 9 -o a.pdf", 2, "end its name in .html"),
    ],
)
def test_a_round_that_is_not_named_plainly_is_refused(enter, pitledger, arguments, status, message):
    enter.open().deal(1, PLAYER_WINS)
    enter("shuffle", shoe="2", decks=8)
    enter.deal(1, BANKER_WINS)
    assert message in pitledger("evidence", *arguments.split(), status=status).stderr
    assert not list(Path().glob("a.*"))


def test_only_those_who_investigate_make_a_file(passwords, house, enter, pitledger):
    enter.open().deal(1, PLAYER_WINS)
    Staff(house)
    asked = "evidence", "--table", "B1", "--round", 1, "-o", FILE, "--user"
    may = [role for role in ROLES if pitledger(*asked, role, status=None).exit_code == 0]
    assert may == ["auditor", "compliance", "surveillance"]


def test_a_receipt_is_told_with_money_as_money(pitledger):
    with Ledger.create("pitledger.db", timezone="Asia/Kuwait", currency="KWD") as ledger:
        Script(ledger).open()("bet", round=1, on="player", amount="12.5", patron="P1")
        receipt = ledger.prove(ledger.position)
        Path("keys.txt").write_text(ledger.created.key)

    def told(text, status=0):
        Path("receipt").write_text(text, "utf-8")
        return pitledger("check-receipt", "receipt", "--public-key", "keys.txt", status=status)

    assert all(text in told(receipt).stdout for text in ("12.500 in chips", "KWD", "10:00:03+03"))
    without, _, last = receipt.rpartition("— ")
    assert "smallest unit" in told(without).stdout
    assert "names the currency" in told(f"{without}— {last[:-9]}AAAAAAAA\n", 1).stderr
