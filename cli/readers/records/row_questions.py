"""Asks whether to record a row, and knows the answers that were given."""

from collections.abc import Iterator

from cli.readers.formats.cells import FileSheet
from cli.readers.options import Setting
from cli.readers.remarks import OpenQuestion, about_row
from ledger.messages import Message

_SKIP = Message("leave the row out")


class RowQuestions:
    """Call `skips` for each doubt about a row. `asked` then gives those that had no answer."""

    def __init__(self, sheet: FileSheet, setting: Setting) -> None:
        self._sheet, self._setting = sheet, setting
        self._open: list[OpenQuestion] = []

    def skips(
        self,
        line: int,
        code: str,
        text: Message,
        keep: Message | None,
        likely: str | None = "skip",
        record: str = "",
    ) -> bool:
        """Whether the user leaves the row out. `keep` is None if it cannot be recorded."""
        answer = self._setting.options.row_answer(self._sheet.label, line)
        if answer is None or (answer == "keep" and keep is None):
            question = about_row(
                line, self._sheet.label, code, text, keep=keep or _SKIP, skip=_SKIP, likely=likely
            )
            answers = question.answers if keep else question.answers[:1]
            self._open.append(question._replace(answers=answers, record=record))
        return answer == "skip"

    def skips_remarked(self, line: int, says: Message, record: str = "") -> bool:
        text = Message("{says} may mean that the row does not count", says=says)
        return self.skips(line, "unsure-status", text, Message("record it"), "keep", record)

    def skips_struck(self, line: int) -> bool:
        if line not in self._sheet.struck:
            return False
        text = Message("the row is struck through, or a cell of it is")
        return self.skips(line, "struck-through", text, Message("record it as it stands"))

    def skips_future(self, line: int, at: str | None, record: str = "") -> bool:
        if not at or at[:10] <= self._setting.tomorrow:
            return False
        text = Message("the row is dated {day}, which is in the future", day=at[:10])
        keep = Message("record it with that date")
        return self.skips(line, "future-time", text, keep, record=record)

    def is_open(self, line: int) -> bool:
        return bool(self._open) and self._open[-1].line == line

    def asked(self) -> Iterator[OpenQuestion]:
        return iter(self._open)
