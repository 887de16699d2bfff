"""Knows a file's rows again, so that nothing is recorded twice."""

from collections.abc import Iterable, Iterator

from cli.actions.known_records import KnownRecords
from cli.actions.known_rounds import KnownRounds
from cli.readers import Options
from cli.readers.records.hand_history import table_of
from cli.readers.remarks import Remark
from ledger.importing.importer import Importer
from ledger.importing.line import Line


class KnownRows:
    def __init__(self, importer: Importer) -> None:
        self._records = KnownRecords(importer.ledger, importer.source)
        self._rounds = KnownRounds(importer.ledger, importer)

    def close(self) -> None:
        self._rounds.close()

    def sift(
        self, items: Iterable[Line | Remark], file: str, options: Options
    ) -> Iterator[Line | Remark]:
        """A file's lines and remarks, less the rows that the ledger holds."""
        return self._rounds.sift(self._records.sift(items), table_of(file))
