"""Accounts for every column of a sheet: it is read, is harmless, is left out, or is asked about."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cli.readers.columns.units import is_in_other_currency
from cli.readers.formats.cells import FileSheet, plain
from cli.readers.options import Setting
from cli.readers.phrases import field_in_words
from cli.readers.remarks import Answer, Fact, OpenQuestion, Remark, Settled
from ledger.messages import Message

_SAMPLES, _LONGEST_SAMPLE = 3, 60


class Doubt(NamedTuple):
    """What an unread column could hold."""

    likely: str | None
    """The field that it probably holds. None if it is probably of no use to the books."""
    others: Sequence[str] = ()
    is_unclear: bool = False
    """Whether it may matter though no field is likely, as a column of money may."""
    note: Message | None = None
    """What to do, where no answer about the column may be enough."""


def account_for_columns(
    sheet: FileSheet,
    setting: Setting,
    read: Mapping[str, str],
    doubt_of: Callable[[str], Doubt | None],
) -> Iterator[Remark]:
    """`read` has the field of each column that is read. `doubt_of` is None of a harmless one."""
    paths = [sheet.headers[column] for column in read if column in sheet.nesting]
    # A JSON object counts as read through its members, and they through it.
    parents = {sheet.headers[column].rpartition(".")[0] for column in sheet.nesting}
    unread = [
        column
        for column, header in sheet.headers.items()
        if column not in read and header not in parents
        if not any(header.startswith(f"{path}.") for path in paths)
    ]
    yield Fact("ignored", [sheet.headers[column] for column in unread])
    for column, field in read.items():
        if column in sheet.samples:
            yield Settled("column", field, column)
    left_out, filled = {*map(sheet.named, setting.options.ignore)}, sheet.samples.__contains__
    doubts = {c: None if c in left_out else doubt_of(c) for c in filter(filled, unread)}
    proposed = Counter(doubt.likely for doubt in doubts.values() if doubt)
    for column, doubt in doubts.items():
        if doubt is None:
            yield Settled("column", "", column)
            continue
        if is_in_other_currency(sheet, column, setting.currency):
            doubt = Doubt(None, is_unclear=True)
        elif doubt.likely and proposed[doubt.likely] > 1 and doubt.likely != "other":
            # Nothing says which of them it is.
            doubt = Doubt(None, [doubt.likely, *doubt.others], is_unclear=True)
        yield _question(sheet, column, doubt, read)


def _question(sheet: FileSheet, column: str, doubt: Doubt, read: Mapping[str, str]) -> OpenQuestion:
    header, name = sheet.headers[column], sheet.option_name(column)
    answers = [
        Answer(
            "column", f"{field}={name}", Message("it holds the {what}", what=field_in_words(field))
        )
        for field in dict.fromkeys(filter(None, [doubt.likely, *doubt.others]))
    ]
    ignore = Answer("ignore", name, Message("leave it out"))
    text = Message("column {column:quoted} is not read", column=header)
    rivals = [other for other, field in read.items() if field == doubt.likely != "other"]
    if rivals:
        text = Message(
            "columns {first:quoted} and {second:quoted} could both hold <field {name}>",
            first=sheet.headers[rivals[0]],
            second=header,
            name=doubt.likely,
        )
        first = Message("read {first:quoted}, and leave this out", first=sheet.headers[rivals[0]])
        answers.insert(0, ignore._replace(meaning=first))
    elif doubt.likely:
        text = Message(
            "{text}, and may hold the {what}", text=text, what=field_in_words(doubt.likely)
        )
        answers.append(ignore)
    else:
        answers.insert(0, ignore)
    if doubt.note:
        text = Message("{text}: {note}", text=text, note=doubt.note)
    has_likely = bool(doubt.likely and not rivals) or not (doubt.is_unclear or rivals)
    samples = tuple(plain(cell)[:_LONGEST_SAMPLE] for cell in sheet.samples[column][:_SAMPLES])
    return OpenQuestion(
        sheet.line, "unread-column", text, tuple(answers), samples, header, has_likely=has_likely
    )
