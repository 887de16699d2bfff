"""An import's open questions at the command line: listed, asked at a terminal, or as JSON."""

import shlex
from collections.abc import Mapping

import click

from cli.actions.import_outcome import ImportOutcome
from cli.commands.common import say
from cli.readers import Options
from cli.readers.remarks import Answer, OpenQuestion

_MOST_SHOWN = 50


def as_typed(answer: Answer) -> str:
    """An answer as it is typed in a shell, such as `--column 'patron=Rated As'`."""
    flag = f"--{answer.option.replace('_', '-')}"
    return f"{flag} {shlex.quote(answer.value)}" if answer.value else flag


def tell_questions(outcome: ImportOutcome) -> None:
    questions = outcome.open_questions
    for question in questions[:_MOST_SHOWN]:
        _tell(outcome, question, [*map(as_typed, question.answers)])
    if rest := len(questions[_MOST_SHOWN:]):
        say(f"{outcome.name}: {rest:,} more questions; --format json lists them all", err=True)
    if sum(question.is_about_row for question in questions) > 1:
        say("--keep-row all or --skip-row all answers every question about a row.", err=True)
    if 1 < len(questions) <= _MOST_SHOWN and all(q.has_likely and q.answers for q in questions):
        likely = " ".join(dict.fromkeys(as_typed(question.answers[0]) for question in questions))
        say(f"If each likely answer is right, import {outcome.name} with: {likely}", err=True)


def _tell(outcome: ImportOutcome, question: OpenQuestion, labels: list[str]) -> None:
    say(f"{outcome.place(question.line)}: question: {question.wording}", err=True, fg="red")
    width = max(map(len, labels), default=0)
    for number, (label, answer) in enumerate(zip(labels, question.answers, strict=True)):
        likely = " (likely)" if number == 0 and question.has_likely else ""
        say(f"    {label:<{width}}  {answer.meaning}{likely}", err=True)


def ask_at_terminal(outcome: ImportOutcome) -> list[Answer]:
    """The answers to go on with. None, if the user stops or a question has no answer to give."""
    if not all(question.answers for question in outcome.open_questions):
        return []
    answers: list[Answer] = []
    for question in outcome.open_questions:
        numbers = [str(number + 1) for number in range(len(question.answers))]
        _tell(outcome, question, numbers)
        typed = click.prompt(
            "Its number, or q to stop and write nothing",
            type=click.Choice([*numbers, "q"], case_sensitive=False),
            show_choices=False,
            err=True,
        )
        if typed == "q":
            return []
        answers.append(question.answers[int(typed) - 1])
        if typed != "1" and not question.is_about_row:
            # The later questions were found with the likely answer, and may no longer arise.
            break
    return answers


def question_as_json(outcome: ImportOutcome, question: OpenQuestion) -> dict[str, object]:
    """An entry of `refused`."""
    choices: dict[tuple[str, str | None], list[str]] = {}
    for option, value, _ in question.answers:
        field, _, header = value.partition("=")
        if option == "column":
            choices.setdefault((option, field), []).append(header)
        else:
            choices.setdefault((option, None), []).extend(filter(None, [value]))
    message = question.wording.worded()
    if question.answers:
        message += f"; give {' or '.join(map(as_typed, question.answers))}"
    return {
        "file": outcome.name,
        "line": question.line,
        "code": "bad-record",
        "cause": "unreadable-file",
        "field": next((field or option for option, field in choices), None),
        "message": message,
        "questions": [
            {"option": option, "choices": sorted(values), "field": field, "column": question.column}
            for (option, field), values in choices.items()
        ],
        "question": question.code,
        "sheet": question.sheet or None,
        "samples": [*question.samples],
        "answers": [
            {
                "option": answer.option,
                "value": answer.value,
                "meaning": answer.meaning.worded(),
                "likely": question.has_likely and answer is question.answers[0],
            }
            for answer in question.answers
        ],
        "imports": [*question.imports],
    }


def options_at_fault(field: str | None, values: Mapping[str, object]) -> list[dict[str, object]]:
    """The `questions` of a refusal or a warning: the option that could mend it, if one could."""
    option = values.get("option", field)
    if option not in ("column", *Options.__struct_fields__) or option == "table":
        return []
    field = field if option == "column" and field != option else None
    return [{"option": option, "choices": [], "field": field, "column": None}]
