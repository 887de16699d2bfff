import json
from dataclasses import dataclass
from datetime import time
from io import BytesIO

import pytest
import xlsxwriter

from cli.actions.import_outcome import ImportOutcome
from cli.commands.questions import question_as_json
from cli.readers import Options, Setting, Unreadable, read
from cli.readers.records.lines import is_void
from ledger.values.days import Calendar
from ledger.values.money import Currency


@dataclass
class Read:
    reading: ImportOutcome
    lines: list

    @property
    def rows(self):
        assert (self.refused, self.reading.open_questions) == ({}, [])
        return [json.loads(line.json) for line in self.lines]

    @property
    def refused(self):
        return {line.number: str(line.refusal) for line in self.lines if line.refusal}

    def column(self, field):
        return [row.get(field) for row in self.rows]


@pytest.fixture(scope="session")
def reads(tmp_path_factory):
    """Read text or bytes as a file of a ledger in Los Angeles, with these options."""
    folder = tmp_path_factory.mktemp("files")

    def reads(content, name="hands.csv", currency="USD", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        calendar = Calendar("America/Los_Angeles", "06:00")
        setting = Setting(Options(**options), calendar, time(6), Currency.named(currency))
        reading = ImportOutcome(name)
        lines = reading.lines(read(str(folder / name), setting), setting.options)
        return Read(reading, [line for line in lines if not is_void(line)])

    return reads


@pytest.fixture(scope="session")
def stops(reads):
    """The line and message of a file's first question, or with which it is refused whole."""

    def stops(content, **options):
        try:
            reading = reads(content, **options).reading
        except Unreadable as fault:
            return f"{fault.line}: {fault.message}"
        return "{line}: {message}".format(**question_as_json(reading, reading.open_questions[0]))

    return stops


@pytest.fixture(scope="session")
def xlsx():
    """A workbook's bytes, with a sheet for each list of rows."""

    def xlsx(*sheets, corner=(0, 0), finish=lambda sheet: None):
        saved = BytesIO()
        settings = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
        with xlsxwriter.Workbook(saved, settings) as book:
            for rows in sheets:
                sheet = book.add_worksheet()
                for index, row in enumerate(rows):
                    sheet.write_row(corner[0] + index, corner[1], row)
                finish(sheet)
        return saved.getvalue()

    return xlsx
