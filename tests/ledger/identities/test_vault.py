import pytest
import xlsxwriter
from freezegun import freeze_time

import projections
from cli.server.workbench.wording import as_sentence
from ledger import Ledger, Refusal, Unavailable
from ledger.identities import PatronIdentity, Vault
from ledger.identities.fincen_errors import patron_errors
from tests.support.records import Script, rows

SECRETS = ("Quuxworthy", "Zebulon", "000547391", "000-54-7391", "FAKE8675", "Figment")
ERASE = "patron", "erase", "A", "--reason", "asked to"


def flags(fields):
    return [f"--{name.replace('_', '-')}={value}" for name, value in fields.items()]


def test_no_file_or_log_holds_a_name_or_a_tax_number(pitledger, enter, details, tmp_path):
    enter("buy_in", amount="12000", patron="A")
    roster = f"patron,{','.join(details)}\nB,{','.join(details.values())}\n"
    logs = [
        pitledger("patron", "set", "A", *flags(details)).output,
        pitledger("patron", "load", "-", input=roster).output,
        pitledger("patron", "load", "-", input=roster.replace("US", "?"), status=1).output,
        pitledger("patron", "load", "-", input=roster.partition("\n")[2], status=1).output,
        pitledger("patron", "show", "A", "--full", "--reason", "Mr Quuxworthy", status=1).output,
        pitledger("patron", "set", "C000547391", *flags(details), status=1).output,
    ]
    for command in ("patron show A --full --reason audit", "report ctr --format fincen-xml"):
        result = pitledger(*command.split())
        assert "Quuxworthy" in result.stdout
        assert "000547391" in result.stdout
        logs.append(result.stderr)
    others = "patron list,patron show A,report ctr,trail --format json,export out,patron backup ids"
    logs += [pitledger(*command.split()).output for command in others.split(",")]
    files = {path.name: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert {"pitledger.db", "pitledger.db-wal", "events.jsonl", "ids"} <= files.keys()
    everything = b"".join([*files.values(), *map(str.encode, logs)]).lower()
    assert [secret for secret in SECRETS if secret.lower().encode() in everything] == []
    assert files["pitledger.db.identity.key"].strip() not in files["pitledger.db-wal"]


def test_the_log_tells_of_setting_reading_and_erasing(on_stored, stored, details):
    on_stored("patron", "set", "A", *flags(details))
    assert "unchanged" in on_stored("patron", "set", "A", "--city", "Nowhere").stdout
    masked = on_stored("patron", "show", "A", "--format", "json").json()
    assert (masked["last_name"], masked["tax_number"]) == ("Q***", "***7391")
    on_stored("patron", "show", "A", "--full", status=2)
    on_stored("patron", "show", "A", "--full", "--reason", "a subpoena")
    assert "--override-retention" in on_stored(*ERASE, status=1).stderr
    on_stored(*ERASE, "--override-retention")
    assert "erased at position 4" in on_stored("patron", "show", "A", status=1).stderr
    trail = rows(stored, "trail", patron="A")
    assert [row["type"] for row in trail] == [f"identity.{w}.1" for w in ("set", "read", "erased")]
    assert trail[-1]["data"]["override"] is True
    assert projections.verify(stored).ok


def test_erasing_leaves_no_ciphertext_and_no_report_changed(house, enter, vault, details, tmp_path):
    enter("buy_in", amount="12000", patron="A")
    vault.set({"A": details})
    [(sealed,)] = vault.db.query("SELECT sealed FROM identities")
    before = projections.report(house, "ctr")
    vault.erase("A", "asked to", override=True)
    assert not any(sealed[:40] in path.read_bytes() for path in tmp_path.glob("*.db*"))
    assert projections.report(house, "ctr", as_of=before.position) == before
    assert (before.rows[0]["identity"], rows(house, "ctr")[0]["identity"]) == ("on file", "erased")


def test_retention_runs_five_years_from_the_last_cash(pitledger, tmp_path, details):
    with (
        freeze_time("2015-01-01T12:00:00Z"),
        Ledger.create(tmp_path / "pitledger.db", timezone="UTC") as ledger,
    ):
        Vault(ledger).set({"A": details})
        send = Script(ledger, start="2016-03-01T12:00:00")
        send("buy_in", amount="10", patron="B")
        send("link_patron", patron="B", same_as="A")
    with freeze_time("2021-03-01T12:00:00Z"):
        assert "kept until 2021-03-01" in pitledger(*ERASE, status=1).stderr
    with freeze_time("2021-03-02T12:00:00Z"):
        assert "is erased" in pitledger(*ERASE).stdout


def test_a_missing_or_wrong_key_reads_and_writes_nothing(house, vault, details, tmp_path):
    vault.set({"A": details})
    (tmp_path / "wrong").write_text("00" * 32)
    for name, message in (("wrong", "does not open"), ("absent", "cannot read")):
        with pytest.raises(Unavailable, match=message):
            Vault(house, tmp_path / name).set({"B": details})
    assert vault.patrons() == ["A"]
    assert not (tmp_path / "absent").exists()


def test_a_row_opens_only_as_its_own_patron(vault, details):
    vault.set({"A": details})
    vault.db.query("UPDATE identities SET patron = ?", b"B")
    with pytest.raises(Unavailable, match="does not open"):
        vault.masked(["B"])


def test_a_backup_moves_identities_but_not_erased_ones(pitledger, vault, details, db):
    vault.set({"A": details, "B": details})
    pitledger("patron", "backup", "ids")
    pitledger("patron", "backup", "ids", status=1)
    pitledger(*ERASE, "--override-retention")
    pitledger("export", "bundle")
    pitledger("--db", db, "restore", "bundle")
    moved = "--db", db, "--key", "pitledger.db.key"
    assert "patron restore" in pitledger(*moved, "patron", "show", "B", status=1).stderr
    assert pitledger(*moved, "patron", "restore", "ids").stdout.endswith(": A\n")
    assert [r["patron"] for r in pitledger(*moved, "patron", "list", "--format=json").json()] == [
        "B"
    ]
    assert "not a file" in pitledger("patron", "restore", "bundle/checkpoint", status=1).stderr


def test_details_can_be_typed_at_a_prompt(pitledger, vault):
    said = pitledger("patron", "set", "A", input="Madeup\nAl\n" + "\n" * 30).stdout
    assert "still needs birth_date" in said
    assert vault.read(["A"])["A"] == PatronIdentity(last_name="Madeup", first_name="Al")


@pytest.mark.parametrize(
    "fields",
    [
        {"birth_date": "1970-02-31"},
        {"birth_date": "2999-01-01"},
        {"tax_number": "54739"},
        {"zip": "2134"},
        {"country": "France"},
        {"first_name": "x" * 36},
        {"last_name": "a\x1b[2Jb"},
    ],
)
def test_a_detail_that_no_filing_could_hold_is_refused(details, fields):
    with pytest.raises(Refusal, match=f"`{next(iter(fields))}` must be"):
        PatronIdentity().updated(details | fields)


def test_a_visitor_from_abroad_needs_no_tax_number(details):
    abroad = {"country": "FR", "id_country": "FR", "id_kind": "passport"}
    blank = dict.fromkeys(("state", "zip", "tax_number", "id_state"), "")
    assert PatronIdentity().updated(details | blank | abroad).missing() == []
    assert PatronIdentity().updated(details | blank).missing() == [*blank]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("patron,last_name,birth_date\nA,Müller,1961-02-03\n", ()),
        ("Members\r\n\r\nPatron ID;Surname;DOB\r\nA;Müller;3 Feb 1961\r\n", ()),
        ("patron\tlast name\tbirth date\nA\tMüller\t02/03/1961\n", ("--dates=mdy",)),
        ("card,nom,dob\nA,Müller,19610203\n", ("--column=patron=card", "--column=last_name=nom")),
    ],
)
def test_a_roster_is_read_as_people_save_it(pitledger, vault, text, options):
    pitledger("patron", "load", "-", *options, input=text.encode("utf-8-sig"))
    assert vault.read(["A"])["A"] == PatronIdentity(last_name="Müller", birth_date="1961-02-03")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B,02/03/1961,", "-:3: `birth_date` can be read two ways; give --dates"),
        ("B,,1.23E+08", "-:3: a spreadsheet rounded `tax_number`"),
        (",1961-02-03,", "-:3: `patron` is empty"),
        ("A,1999-01-01,", "-:3: an earlier row gives A other details"),
        ("A,someday,", "-:3: an earlier row gives A other details"),
        ('B,"1961', "-:3: the row cannot be split"),
    ],
)
def test_a_roster_with_a_fault_stores_nothing(pitledger, vault, row, message):
    text = f"patron,birth_date,tax_number\nA,1961-02-03,\n{row}\n"
    assert message in pitledger("patron", "load", "-", input=text, status=1).stderr
    assert vault.patrons() == []


def test_all_faults_of_a_row_are_reported_at_once(pitledger, vault):
    text = "patron,birth_date,country,tax_number\nA,someday,Atlantis,12\n"
    said = pitledger("patron", "load", "-", input=text, status=1).stderr
    assert [f"`{name}`" in said for name in ("birth_date", "country", "tax_number")] == [True] * 3


def test_a_roster_may_be_a_workbook_with_places_by_name(pitledger, vault):
    with xlsxwriter.Workbook("roster.xlsx") as book:
        sheet, padded = book.add_worksheet(), book.add_format({"num_format": "00000"})
        sheet.write_row(0, 0, ["Patron ID", "ZIP", "State", "Country"])
        sheet.write_row(1, 0, [73, 2134, "Massachusetts", "United States"], padded)
        sheet.write_row(2, 0, ["B", "", "Québec", "canada"])
        sheet.write_row(3, 0, ["C", "", "", "Hong Kong"])
    pitledger("patron", "load", "roster.xlsx")
    assert vault.read(["00073", "B", "C"]) == {
        "00073": PatronIdentity(zip="02134", state="MA", country="US"),
        "B": PatronIdentity(state="QC", country="CA"),
        "C": PatronIdentity(country="HK"),
    }


@pytest.mark.parametrize(
    ("place", "field"), [("NV,XX", "country"), ("ZZ,US", "state"), ("Nevda,USA", "state")]
)
def test_a_place_that_does_not_exist_is_refused(pitledger, vault, place, field):
    text = f"Player Card #,State,Country\nA,{place}\n"
    said = pitledger("patron", "load", "-", input=text, status=1).stderr
    assert f"`{field}` is no known" in said and said.count("-:2:") == 1


def test_an_identity_is_refused_with_every_detail_that_is_wrong():
    with pytest.raises(Refusal) as raised:
        PatronIdentity().updated({"birth_date": "someday", "country": "Atlantis", "city": "Reno"})
    assert [fault.field for fault in (raised.value, *raised.value.others)] == [
        "birth_date",
        "country",
    ]


def test_an_objection_of_fincens_names_its_detail():
    [error] = patron_errors(PatronIdentity(birth_date="2020-01-02"), "2020-01-01")
    assert (error.code, error.field) == ("C39", "birth_date")
    assert str(error) == "`birth_date` is after the transaction; check it (FinCEN's C39)"
    assert "`" not in as_sentence(error.text)
