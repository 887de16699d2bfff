"""Words the question that comes when a known layout is to be read another way."""

from cli.actions.layout_memory import Difference, Reading, in_words
from cli.readers.remarks import Answer, OpenQuestion, SheetRead
from ledger import Ledger
from ledger.events import streams
from ledger.events.imports import AnswersGiven, FileImported
from ledger.messages import ByInterface, Joined, Message
from projections.books.as_of import AsOf, ledger_as_of
from projections.books.origins import part_with

_MOST_NAMED = 5
_TAKE_BACK = ByInterface(
    "`pitledger void-import {number} --reason TEXT`, by two people",
    page="“Take back import {number}”",
)


def changed_answers(
    ledger: Ledger,
    sheet: SheetRead,
    earlier: list[Reading],
    changes: list[Difference],
    standing: int,
) -> OpenQuestion:
    """`standing` is how many of the file's rows the ledger holds as they were read before."""
    events = sorted((e for reading in earlier for e in reading.events), key=lambda e: e.position)
    with ledger_as_of(ledger) as as_of:
        imports = dict(filter(None, (_import_of(as_of, e) for e in events[-_MOST_NAMED:])))
    recorded: list[object] = [*imports.values()] or [Message("an earlier file of this command")]
    if unnamed := len(events[:-_MOST_NAMED]):
        recorded.append(Message("{count:,} earlier imports", count=unnamed))
    text = Message(
        "sheets with these headers were read with {before}, and this one would be read with "
        "{now}. Recorded the old way: {recorded}. {remedy}",
        before=Joined(" and ", [in_words(item, before, sheet) for item, before in changes]),
        now=Joined(" and ", [in_words(item, item.value, sheet) for item, _ in changes]),
        recorded=Joined("; ", recorded),
        remedy=_remedy(standing, max(imports, default=0)),
    )
    meaning = Message("what was recorded is right, and these sheets are now written the new way")
    answers = () if standing else (Answer("change_answers", "", meaning),)
    return OpenQuestion(
        0, "changed-answer", text, answers, sheet=sheet.sheet, has_likely=False, imports=(*imports,)
    )


def _remedy(standing: int, last: int) -> Message:
    take_back = Message(_TAKE_BACK, number=last or "ID")
    if not standing:
        return Message("If that was wrong, first take it back, with {how}", how=take_back)
    return Message(
        "{count:,} of this file's rows are among those, and would count twice. If the old way was "
        "wrong, take their import back, with {how}, and then import this file again. If it was "
        "right, give the old answers",
        count=standing,
        how=take_back,
    )


def _import_of(as_of: AsOf, answers: AnswersGiven) -> tuple[int, Message] | None:
    """An import's id, and its file, rows and days. A dry run's answers have none."""
    if not (answers.position and (last := part_with(as_of, answers.position))):
        return None
    events = as_of.reader.in_streams([streams.imported(last.number)])
    parts = [event for event in events if isinstance(event, FileImported)]
    # Records are imported in order of time, and the answers come after the last of them.
    ends = range(max(last.first, answers.position - _MOST_NAMED), answers.position)
    records = as_of.reader.at(sorted({parts[0].first, *ends}))
    days = sorted({e.day for e in records if e.day and not isinstance(e, AnswersGiven)})
    rows = sum(part.accepted for part in parts)
    return last.number, Message(
        "import {number} ({file:quoted}, {rows:,} {unit}, {days})",
        number=last.number,
        file=last.file,
        rows=rows,
        unit="row" if rows == 1 else "rows",
        days=" to ".join(dict.fromkeys(days[:1] + days[-1:])) or "no day",
    )
