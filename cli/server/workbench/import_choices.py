"""What has been chosen on the import page: above each column, and under each question."""

from collections.abc import Collection

from cli.readers.phrases import field_in_words
from cli.readers.remarks import Answer, Preview
from cli.server.workbench.forms import Typed
from ledger.messages import Message

# How the page says back each answer that has no box of its own.
_SAID = {
    "column": "read {subject:quoted} as <field {meaning}>",
    "ignore": "leave out column {value:quoted}",
    "means": "{subject:quoted} means <choice {meaning}>",
    "keep_row": "record row {value}",
    "skip_row": "leave out row {value}",
    "skip_sheet": "leave out sheet {value:quoted}",
    "change_answers": "read these headers in the new way from now on",
}


class Choices:
    """An answer comes as `OPTION VALUE`. One that has a box among `fields` is put into it."""

    def __init__(self, typed: Typed, fields: Collection[str]) -> None:
        # Those under the questions come last, and so overrule what is chosen above a column.
        sent = typed.getlist("answer")
        sent += [value for name, value in typed.multi_items() if name.startswith("answer.")]
        boxes, by_subject = dict[str, str](), dict[object, Answer]()
        for option, _, value in (text.partition(" ") for text in sent):
            if option in fields and value:
                boxes[option] = value
            elif option in _SAID and (option != "means" or "=" in value):
                answer = _answer(option, value)
                by_subject[_column_of(answer) or answer[:2]] = answer
        self.answers = [*by_subject.values()]
        self.typed = Typed([*(i for i in typed.multi_items() if i[0] not in boxes), *boxes.items()])
        self.has_fields = any(map(self.typed.get, fields))

    @staticmethod
    def field_label(field: str) -> str:
        words = field_in_words(field)
        return words[:1].upper() + words[1:]

    @staticmethod
    def value_of(answer: Answer) -> str:
        return f"{answer.option} {answer.value}"

    def above(
        self, preview: Preview, column: str, read_as: str | None
    ) -> tuple[dict[str, str], str]:
        """The options above a column, and the chosen one. `read_as` is its field if none is."""
        name = _option_name(preview, column)
        chosen = next((self.value_of(a) for a in self.answers if _column_of(a) == name), "")
        usual = "As found" if chosen else self.field_label(read_as) if read_as else "Not read"
        options = {"": usual, f"ignore {name}": "Leave out"}
        options |= {
            f"column {field}={name}": self.field_label(field)
            for field in sorted(preview.fields, key=self.field_label)
        }
        if chosen not in options:
            options[chosen] = self.field_label(chosen.removeprefix("column ").partition("=")[0])
        return options, chosen

    def unshown(self, previews: list[Preview]) -> list[Answer]:
        """The answers that no control above a column holds."""
        shown = {_option_name(p, column) for p in previews if p.fields for column in p.headers}
        return [answer for answer in self.answers if _column_of(answer) not in shown]


def _answer(option: str, value: str) -> Answer:
    meaning, _, subject = value.partition("=")
    if option == "means":
        subject, _, meaning = value.rpartition("=")
    template = "read no column as <field {meaning}>" if option == "column" and not subject else ""
    said = Message(template or _SAID[option], value=value, subject=subject, meaning=meaning)
    return Answer(option, value, said)


def _column_of(answer: Answer) -> str | None:
    if answer.option == "column":
        return answer.value.partition("=")[2]
    return answer.value if answer.option == "ignore" else None


def _option_name(preview: Preview, column: str) -> str:
    header = preview.headers[column]
    return f"{preview.sheet}!{header}" if preview.sheet else header
