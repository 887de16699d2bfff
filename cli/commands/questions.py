"""Shows an import's open questions at the command line, as text and as JSON."""

import shlex

from cli.actions.import_outcome import ImportOutcome
from cli.commands.common import say
from cli.readers.remarks import Answer, OpenQuestion

MOST_SHOWN = 50


def as_typed(answer: Answer) -> str:
    """An answer as it is typed in a shell, such as `--column 'patron=Rated As'`."""
    flag = f"--{answer.option.replace('_', '-')}"
    return f"{flag} {shlex.quote(answer.value)}" if answer.value else flag


def tell_question(outcome: ImportOutcome, question: OpenQuestion) -> None:
    say(f"{outcome.place(question.line)}: question: {question.wording}", err=True, fg="red")
    width = max((len(as_typed(answer)) for answer in question.answers), default=0)
    for number, answer in enumerate(question.answers):
        likely = " (likely)" if number == 0 else ""
        say(f"    {as_typed(answer):<{width}}  {answer.meaning}{likely}", err=True)


def question_as_json(outcome: ImportOutcome, question: OpenQuestion) -> dict[str, object]:
    """An entry of `refused`."""
    choices: dict[str, list[str]] = {}
    for answer in question.answers:
        choices.setdefault(answer.option, []).append(answer.value)
    return {
        "file": outcome.name,
        "line": question.line,
        "code": "bad-record",
        "cause": "unreadable-file",
        "field": next(iter(choices), None),
        "message": question.wording.worded(),
        "questions": [
            {"option": option, "choices": values, "field": None, "column": question.column}
            for option, values in choices.items()
        ],
        "question": question.code,
        "sheet": question.sheet or None,
        "samples": [*question.samples],
        "answers": [
            {"option": answer.option, "value": answer.value, "meaning": answer.meaning.worded()}
            for answer in question.answers
        ],
    }
