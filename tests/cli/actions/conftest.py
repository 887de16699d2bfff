from pathlib import Path
from xml.etree import ElementTree

import pytest
import xmlschema

from cli.actions.import_files import import_files
from cli.commands.questions import question_as_json
from cli.readers import Options
from tests.support.fincen import BATCH, answer_to, today
from tests.support.fincen_checker import errors


@pytest.fixture
def imports(ledger, tmp_path, monkeypatch):
    """Imports text or bytes into `ledger`. The outcome has `counts`, `said`, `asked`, `codes`."""
    monkeypatch.chdir(tmp_path)

    def imports(content, name="file.csv", quarantine=False, sender="test", **options):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        [outcome] = import_files(
            ledger, [name], Options(**options), sender=sender, quarantine=quarantine
        )
        result = outcome.result
        outcome.counts = result.accepted, result.duplicates, len(result.refused)
        asked = [question_as_json(outcome, q)["message"] for q in outcome.open_questions]
        outcome.said = "\n".join(map(str, [*asked, *outcome.refusals(), *outcome.warnings()]))
        outcome.asked = [question.code for question in outcome.open_questions]
        outcome.codes = {warning.code for warning in outcome.cautions.values()}
        return outcome

    return imports


@pytest.fixture(scope="session")
def schema(shared):
    return xmlschema.XMLSchema11(shared / "fincen/EFL_CTRXBatchSchema.xsd")


@pytest.fixture
def checked(schema):
    """A batch's activities, once it has passed the schema and the guide's checks."""

    def check(result, expected=(), sent=None):
        schema.validate(result.stdout)
        assert errors(result.stdout_bytes, sent or today()) == set(expected)
        return ElementTree.fromstring(result.stdout_bytes).findall("{*}Activity")

    return check


@pytest.fixture
def write(pitledger, enter, vault, details):
    """Writes a batch of CTRs. A, B and C each have 12,000 in, and an identity."""
    own = ({"tax_number": f"00054739{n}", "id_number": f"FAKE867{n}"} for n in range(3))
    vault.set({patron: details | numbers for patron, numbers in zip("ABC", own, strict=True)})
    for patron in "ABC":
        enter("buy_in", amount="12000", patron=patron)
    return lambda *options: pitledger(*BATCH, *options).stdout


@pytest.fixture
def answer(pitledger):
    """Loads FinCEN's answer to a batch. `with_file` gives the batch's file too."""

    def answer(batch, *options, status=0, text=None, with_file=False, **how):
        text = answer_to(batch, **how) if text is None else text
        for name, content in (("batch.xml", batch), ("answer.xml", text)):
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        given = ("answer.xml", "--batch", "batch.xml") if with_file else ("answer.xml",)
        return pitledger("ctr", "acknowledge", *given, *options, status=status).output

    return answer
