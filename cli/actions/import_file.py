"""Imports one file. It is read again for as long as that finds more of its questions."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from typing import IO

from cli.actions.changed_answers import changed_answers
from cli.actions.import_outcome import ImportOutcome
from cli.actions.known_rows import KnownRows
from cli.actions.layout_memory import LayoutMemory, Reading, differences
from cli.readers import Options, Setting, Unreadable, read
from cli.readers.options import Remembered
from cli.readers.remarks import Caution, OpenQuestion, Remark, SheetRead
from ledger.events.base import record_key
from ledger.importing import importer
from ledger.importing.line import Line
from projections.books.doubts import doubts, lookalike_patrons
from projections.upkeep import Follower

Progress = Callable[[str, int, int], object]
"""Is told what is being done, how much of it is done, and how much there is."""
Items = Iterable[Line | Remark]
_MOST_READINGS = 5


class FileImporter:
    """Imports the files of one command. Each sees the rows and the answers of those before it."""

    def __init__(self, into: importer.Importer, known: KnownRows, follower: Follower) -> None:
        self._importer, self._ledger = into, into.ledger
        self._known, self._follower = known, follower
        self._memory = LayoutMemory(into.ledger, into.sender)

    def run(self, file: str, stream: IO[bytes], options: Options, show: Progress) -> ImportOutcome:
        self._file, self._stream, self._show = file, stream, show
        setting = Setting.of(self._ledger, options, self._importer.source, self._importer.sender)
        setting = setting._replace(recall=self._memory.recall)
        outcome = self._attempt(setting, may_differ=False)
        if outcome.likely_answers():
            self._find_other_questions(outcome, setting)
        elif outcome.is_held:
            if changes := [*self._about_changes(outcome, setting)]:
                outcome.open_questions = changes
            if not outcome.open_questions:
                outcome = self._attempt(setting, may_differ=True)
        outcome.put_questions_first()
        for sheet in outcome.sheets:
            outcome.remembered += filter(None, [self._memory.used(sheet, options)])
        is_rehearsed = self._importer.is_dry_run and not outcome.failed
        self._memory.next_file(self._memory.to_record(outcome.sheets) if is_rehearsed else [])
        return outcome

    def _read(self, setting: Setting) -> Iterator[Line | Remark]:
        doing = f"Checking {ImportOutcome(self._file).name}"
        return read(self._file, setting, lambda *done: self._show(doing, *done), self._stream)

    def _lines(self, outcome: ImportOutcome, items: Items, options: Options) -> Iterator[Line]:
        """The lines that are left for the importer. `outcome` takes note of the rest."""
        unanswered = (item for item in items if not self._is_answered(item))
        return outcome.lines(self._known.sift(unanswered, options), options)

    def _is_answered(self, item: Line | Remark) -> bool:
        """Whether it is a question about a row that an earlier import has recorded."""
        if type(item) is not OpenQuestion or not item.record:
            return False
        return bool(
            self._importer.reader.first_events([record_key(self._importer.source, item.record)])
        )

    def _attempt(self, setting: Setting, *, may_differ: bool) -> ImportOutcome:
        """Record the file, unless it has a question, a refusal, or is read in a new way."""
        outcome, into = ImportOutcome(self._file), self._importer

        def written(done: int, total: int) -> None:
            doing = "Checking" if into.is_dry_run else "Recording"
            self._show(f"{doing} {outcome.name}", done, total)
            if not into.is_dry_run:
                self._follower.follow(done, total)

        def reading() -> importer.Reading:
            outcome.is_held = not may_differ and any(map(self._other_readings, outcome.sheets))
            return outcome.reading(self._memory.to_record(outcome.sheets))

        lines = self._lines(outcome, self._read(setting), setting.options)
        try:
            result = into.run(outcome.name, lines, written, reading)
        except Unreadable as fault:
            return outcome.stopped(fault)
        self._follower.finish()
        passed = not result.is_rejected and (into.quarantine or not result.refused)
        failed = not (passed and result.complete)
        outcome.finish(result, written=passed and not into.is_dry_run, failed=failed)
        if not failed:
            self._warn_of_doubts(outcome)
        return outcome

    def _warn_of_doubts(self, outcome: ImportOutcome) -> None:
        result = outcome.result
        for line, event in result.doubtful:
            for code, text in doubts(self._ledger, event):
                outcome.warn(Caution(line, code, text, apart=code != "future-time"))
        for patron, text in lookalike_patrons(self._ledger, result.patrons, result.days):
            line = result.patrons[patron]
            outcome.warn(Caution(line, "lookalike", text, apart=True, field="patron"))

    def _find_other_questions(self, outcome: ImportOutcome, setting: Setting) -> None:
        """Go on with the likely answers, to find the questions that the open ones hide."""
        last = outcome
        for _ in range(_MOST_READINGS):
            setting = setting._replace(options=setting.options.answered(last.likely_answers()))
            last = ImportOutcome(self._file)
            with suppress(Unreadable):
                for _ in self._lines(last, self._read(setting), setting.options):
                    pass
            if not last.likely_answers():
                break
            outcome.ask(last.open_questions, about_rows=False)
        # Questions about rows hold only for the last reading, which is the likeliest.
        outcome.forget_row_questions()
        outcome.ask(last.open_questions)

    def _other_readings(self, sheet: SheetRead) -> list[Reading]:
        """The earlier readings of a sheet's layout that today's differs from."""
        readings = self._memory.readings(sheet.layout)
        return [reading for reading in readings if next(differences(sheet, reading), None)]

    def _about_changes(self, outcome: ImportOutcome, setting: Setting) -> Iterator[OpenQuestion]:
        """Ask about each sheet that is read in a new way, or that is recorded in an old one."""
        result, options = outcome.result, setting.options
        is_all_known = not (
            result.accepted or result.refused or result.to_propose or outcome.open_questions
        )
        for sheet in outcome.sheets:
            others = self._other_readings(sheet)
            changed = {item.option for other in others for item, _ in differences(sheet, other)}
            # The same rows may come again with their dates and numbers in another style.
            if not others or (is_all_known and changed <= {"dates", "decimal"}):
                continue
            counts = [self._standing(sheet, reading, setting) for reading in others]
            if any(counts):
                others = [reading for reading, count in zip(others, counts, strict=True) if count]
            elif (
                options.change_answers or others[-1] is not self._memory.readings(sheet.layout)[-1]
            ):
                continue
            changes = [*differences(sheet, others[-1])]
            yield changed_answers(self._ledger, sheet, others, changes, max(counts))

    def _standing(self, sheet: SheetRead, earlier: Reading, setting: Setting) -> int:
        """How many rows the ledger holds as an earlier reading has them, and today's does not."""
        today = {_digest(item) for item in self._read(setting) if isinstance(item, Line)}

        def recall(layout: str) -> Remembered:
            return earlier.answers if layout == sheet.layout else self._memory.recall(layout)

        before = setting._replace(options=setting.options.less_remembered(), recall=recall)
        for _ in range(_MOST_READINGS):
            outcome = ImportOutcome(self._file)
            outcome.is_held = True
            items = self._read(before)
            changed = (i for i in items if not isinstance(i, Line) or _digest(i) not in today)
            try:
                lines = self._lines(outcome, changed, before.options)
                result = self._importer.run(outcome.name, lines, reading=outcome.reading)
            except Unreadable:
                return 0
            if result.duplicates or not outcome.likely_answers():
                break
            before = before._replace(options=before.options.answered(outcome.likely_answers()))
        return result.duplicates


def _digest(line: Line) -> bytes:
    return sha256(line.json).digest()[:12]
