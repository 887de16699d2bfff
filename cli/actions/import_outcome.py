"""The outcome of importing one file, and the messages that report it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from cli.readers import Options, Unreadable
from cli.readers.formats.source import name_as_text
from cli.readers.options import KINDS
from cli.readers.phrases import no_column_for
from cli.readers.remarks import (
    Answer,
    Caution,
    Fact,
    Known,
    OpenQuestion,
    Preview,
    Remark,
    SheetRead,
    Skipped,
    row_name,
)
from cli.readers.values.conventions import MEANINGS
from ledger.events.imports import AnswersGiven
from ledger.importing.importer import Imported, Reading, Refused
from ledger.importing.line import Line
from ledger.messages import PLAIN, ByInterface, Message, Wording
from projections.descriptions.sentences import some

_AGAINST_THE_GAME = ("not-a-card", "card-not-due", "card-missing", "wrong-winner")
_FEWEST_TO_JUDGE, _MOST_SHOWN = 3, 20
_PHRASES = {
    "kind": "{}",
    "format": "{}",
    "packed": "packed with {}",
    "encoding": "{}",
    "separator": "separated by {!r}",
    "sheet": "sheet {!r}",
    "header_line": "header on line {}",
}
_WORDS = {
    **{kind: title.lower() for kind, title in KINDS.items()},
    "xls": "XLS",
    "ods": "ODS",
    "jsonl": "JSON Lines",
    "json": "JSON",
    "csv": "CSV",
    "xlsx": "XLSX",
    **{order: MEANINGS[order] for order in ("dmy", "mdy", "ymd")},
}


@dataclass
class FileWarning:
    """A warning, with its first line and its number of rows."""

    line: int
    code: str
    text: Message
    field: str | None
    count: int = 0

    @property
    def message(self) -> str:
        """`text`, in the words of the command line."""
        return self.text.worded()


@dataclass
class ImportOutcome:
    file: str
    result: Imported = field(default_factory=lambda: Imported(0, 0, [], 0))
    written: bool = False
    """Whether the rows that passed are in the ledger."""
    failed: bool = False
    is_missing: bool = False
    """Whether there was no such file to read."""
    how: dict[str, object] = field(default_factory=dict)
    previews: list[Preview] = field(default_factory=list)
    sheets: list[SheetRead] = field(default_factory=list)
    remembered: list[Message] = field(default_factory=list)
    """The earlier answers that its sheets were read with."""
    is_held: bool = False
    """Whether it must not be written, though it may have no open question yet."""
    skipped: Counter[str] = field(default_factory=Counter)
    cautions: dict[str, FileWarning] = field(default_factory=dict)
    open_questions: list[OpenQuestion] = field(default_factory=list)
    known: int = 0
    """The rows that were known again before they reached the importer."""
    proposals: list[int] = field(default_factory=list)
    """The positions of those that were made of its rows."""
    not_proposed: int = 0
    """How many of the refused rows were refused only as proposals, after the rest went in."""

    @property
    def name(self) -> str:
        return name_as_text(self.file)

    def lines(self, items: Iterable[Line | Remark], options: Options) -> Iterator[Line]:
        """Pass on a file's lines, and take note of the remarks among them."""
        named, asked = {*options.skip_row} - {"all"}, []
        try:
            for item in items:
                if isinstance(item, Line):
                    if named and row_name(item.sheet, item.number) in named:
                        self.skipped["as answered"] += 1
                    else:
                        yield item
                elif isinstance(item, OpenQuestion):
                    asked.append(item)
                else:
                    self._note(item)
        finally:
            self.ask(asked)

    def _note(self, remark: Remark) -> None:
        if isinstance(remark, Known):
            self.known += 1
        elif isinstance(remark, Skipped):
            self.skipped[remark.why] += 1
        elif isinstance(remark, Caution):
            self.warn(remark)
        elif isinstance(remark, Fact):
            self.how[remark.name] = remark.value
        elif isinstance(remark, Preview):
            self.previews.append(remark)
        elif isinstance(remark, SheetRead):
            self.sheets.append(remark)

    def ask(self, questions: Iterable[OpenQuestion], about_rows: bool = True) -> None:
        """Add questions, but for those that an answer to an open one would settle."""
        by_subject = {_subject(question): question for question in self.open_questions}
        for question in questions:
            if about_rows or not question.is_about_row:
                by_subject.setdefault(_subject(question), question)
        self.open_questions = [*by_subject.values()]

    def read_as(self, sheet: str) -> dict[str, str]:
        """The field that each column of a sheet was read as, by the column's key."""
        settled = (item for read in self.sheets if read.sheet == sheet for item in read.settled)
        return {item.name: item.value for item in settled if item.option == "column"}

    def forget_row_questions(self) -> None:
        self.open_questions = [q for q in self.open_questions if not q.is_about_row]

    def likely_answers(self) -> list[Answer]:
        """The first answer to each question about more than a row."""
        wider = [question for question in self.open_questions if not question.is_about_row]
        # The questions of a wrong kind of sheet would only mislead.
        return [q.answers[0] for q in wider if q.answers and q.code != "kind"]

    def put_questions_first(self) -> None:
        """Drop the counts and the refusals of rows that were read on a guess."""
        self.open_questions.sort(key=lambda question: question.is_about_row)
        if any(not question.is_about_row for question in self.open_questions):
            whole = [no for no in self.result.refused if no.cause == "unreadable-file"]
            self.result = Imported(0, 0, whole, self.result.position)
            self.skipped.clear()
            self.cautions = {
                code: self.cautions[code] for code in self.cautions if code == "encoding"
            }

    def reading(self, answers: Sequence[AnswersGiven] = ()) -> Reading:
        sha256, is_held = str(self.how.get("sha256", "")), self.is_held or bool(self.open_questions)
        return Reading(
            sha256,
            self.skipped.total(),
            self.known,
            answers,
            is_held,
            str(self.how.get("sheet", "")),
        )

    def warn(self, caution: Caution) -> None:
        line, code, text, apart, sheet, at_fault = caution
        key = f"{code} {sheet} {line} {text}" if apart else f"{code} {sheet}".strip()
        if key not in self.cautions:
            if sheet:
                text = Message("sheet {name:quoted}, {text}", name=sheet, text=text)
            self.cautions[key] = FileWarning(line, code, text, at_fault)
        self.cautions[key].count += 1

    def stopped(self, fault: Unreadable) -> Self:
        refused = Refused.of(self.name, fault.line, fault)
        self.result, self.failed = Imported(0, 0, [refused], 0), True
        return self

    def finish(self, result: Imported, *, written: bool, failed: bool) -> None:
        """Take the result, and warn of the file as a whole, as of columns that seem swapped."""
        self.result, self.written, self.failed = result, written, failed
        rows = result.accepted + result.duplicates + len(result.refused) + len(result.to_propose)
        if not (rows or self.open_questions):
            text = Message("the file has no rows to import; check how it was exported")
            self.warn(Caution(0, "empty", text))
        if result.accepted and result.duplicates:
            text = Message(
                "{seen:,} of {rows:,} rows had been seen before, and count only once",
                seen=result.duplicates,
                rows=rows,
            )
            self.warn(Caution(0, "overlap", text))
        if self.how.get("kind") == "history" and result.refused:
            self._diagnose_history(rows)

    def _diagnose_history(self, rows: int) -> None:
        causes = Counter[str](refused.cause for refused in self.result.refused)
        unlawful = sum(causes[cause] for cause in _AGAINST_THE_GAME)
        # With Player and Banker swapped, over half of all rounds are still lawful.
        if unlawful >= _FEWEST_TO_JUDGE and 4 * unlawful > rows:
            text = Message(
                "{unlawful:,} of {rows:,} rows break the rules: this may not be baccarat, or the "
                "Player and Banker columns may be swapped; see <option column>",
                unlawful=unlawful,
                rows=rows,
            )
            self.warn(Caution(0, "not-baccarat", text))
        # Other cards under a known id are another round, which no option could record twice.
        reused = [refused for refused in self.result.refused if refused.cause == "id-reused"]
        if reused and all(map(_has_other_cards, reused)) and not self.result.duplicates:
            text = Message(
                "some rows' ids belong to rounds with other cards. It may be that {reason}",
                reason=self._why_ids_are_taken(reused[0]),
            )
            self.warn(Caution(0, "ids-taken", text, field="id"))

    def _why_ids_are_taken(self, first: Refused) -> Message:
        if not first.values.get("is_in_file"):
            return Message(
                "another system has the same numbering: then give this one its own <option source>"
            )
        if self.how.get("rows_known_by") in ("id", "id and place"):
            return Message(
                "the column is no row id: leave it out with {no_ids}", no_ids=no_column_for("id")
            )
        return Message("a column of tables or dates is missing")

    def refusals(self) -> Iterator[Message]:
        """A message for each of the first refusals, and then a count of the rest."""
        every = self.result.refused
        most = _FEWEST_TO_JUDGE if "not-baccarat" in self.cautions else _MOST_SHOWN
        for refused in every[:most]:
            yield Message(
                ByInterface("{place}: {code}: {text}", page="{place}: {text}"),
                place=self.place(refused.line),
                code=refused.code,
                text=refused.text,
            )
        if rest := Counter(refused.code for refused in every[most:]):
            yield Message(
                ByInterface(
                    "{file}: also refused: {codes}; <option format> json lists them all",
                    page="{file}: {count:,} more were refused",
                ),
                file=self.name,
                codes=[f"{count:,} {code}" for code, count in rest.most_common()],
                count=rest.total(),
            )

    def warnings(self) -> Iterator[Message]:
        for warning in self.cautions.values():
            yield Message(
                "{place}: warning: {text}{rows}",
                place=self.place(warning.line),
                text=warning.text,
                rows=f" ({warning.count:,} rows)" if warning.count > 1 else "",
            )

    def verdict(self) -> str:
        """One line with the counts, and whether anything was written."""
        result = self.result
        counts = (
            [f"{result.accepted:,} accepted"] if result.accepted or not self.open_questions else []
        )
        if result.duplicates:
            counts.append(f"{result.duplicates:,} seen before")
        counts += [f"{count:,} skipped ({why})" for why, count in self.skipped.items()]
        if waiting := len(result.to_propose):
            counts.append(f"{waiting:,} {'proposed' if self.written else 'to be proposed'}")
        if refused := len(result.refused) - self.not_proposed:
            counts.append(f"{refused:,} {'quarantined' if self.written else 'refused'}")
        if self.not_proposed:
            counts.append(f"{self.not_proposed:,} refused")
        if asked := len(self.open_questions):
            counts.append(f"{asked:,} {'question' if asked == 1 else 'questions'} to answer")
        if not result.complete:
            ending = "Only part was written: run it again."
        else:
            kept = self.written and (result.accepted or refused)
            ending = "Recorded." if kept or self.proposals else "Nothing was written."
        if result.number:
            ending += f" This is import {result.number}."
        if self.proposals:
            ending += f" Nothing of proposal {some(self.proposals)} counts until it is approved."
        return f"{self.name}: {', '.join(counts)}. {ending}"

    def details(self, wording: Wording = PLAIN) -> Iterator[tuple[str, str]]:
        """How the file was read, a label and a text for each line."""
        yield from _details(self.how)
        for answers in self.remembered:
            yield "remembered", answers.worded(wording)

    def place(self, line: int) -> str:
        return f"{self.name}:{line}" if line else self.name


def _subject(question: OpenQuestion) -> object:
    """What two questions share if one answer settles both."""
    if question.code == "unread-column":
        return question.sheet, question.column
    if question.answers and question.answers[0].option in ("dates", "decimal"):
        return question.answers[0].option
    answers = frozenset(answer[:2] for answer in question.answers)
    return question.code, answers or (question.sheet, question.line)


def _has_other_cards(refused: Refused) -> bool:
    differing = refused.values.get("differing")
    return isinstance(differing, list) and ("player" in differing or "banker" in differing)


def _details(how: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if form := [
        phrase.format(how[name] if name == "sheet" else _WORDS.get(str(how[name]), how[name]))
        for name, phrase in _PHRASES.items()
        if name in how
    ]:
        yield "read as", ", ".join(form)
    for name, value in how.items():
        if name == "sheets":
            for of_sheet in value.values():
                yield from _details(of_sheet)
            continue
        if isinstance(value, dict):
            value = [key if key == text else f"{key}={text}" for key, text in value.items()]
        if name not in (*_PHRASES, "sha256") and value:
            text = ", ".join(value) if isinstance(value, list) else str(value)
            yield name.replace("rows_", "").replace("_", " "), _WORDS.get(text, text)
