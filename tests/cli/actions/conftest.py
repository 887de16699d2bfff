from pathlib import Path

import pytest

from cli.actions.import_files import import_files
from cli.commands.questions import question_as_json
from cli.readers import Options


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
