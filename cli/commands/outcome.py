"""Asks before a doubtful act, and tells what came of it, or what would."""

import sys
from collections.abc import Callable
from decimal import Decimal

import click

from cli.commands.common import fail, say, say_json
from cli.render.text import readable
from ledger import Outcome
from ledger.acting.pipeline import Preview
from ledger.admin.codes import CODE_DAYS
from ledger.messages import PLAIN, Message


def confirm(check: Callable[[], list[Message]], yes: bool) -> None:
    """If `check` finds anything to confirm, the command ends here without an answer or `yes`."""
    for caution in (cautions := check()):
        say(f"  {caution}", err=True)
    if cautions and not yes:
        if not _confirmed("Sign all the same?"):
            fail("nothing was signed; answer what is listed first, or add --yes", 1)
        if check() != cautions:
            fail("the day changed while you were reading, so nothing was signed; run it again", 1)


def _confirmed(question: str) -> bool:
    try:
        return click.confirm(question, err=True)
    except click.Abort:
        return False


def tell(outcome: Outcome, form: str, done: str | None = None) -> None:
    """`done` says what was recorded, for an outcome that does not say so itself."""
    for warning in outcome.warnings:
        say(f"Warning: {warning}.", err=True)
    if form == "json":
        say_json(outcome.published())
        return
    lines = [message.as_sentence(PLAIN) for message in outcome.said]
    if outcome.proposal:
        until = "It works once" if outcome.secret else "Nothing changes until"
        lines[:0] = [
            f"Proposed, at position {outcome.proposal}. {until} another user runs:",
            f"  pitledger approve {outcome.proposal} --user ID",
        ]
    elif outcome.position and not outcome.secret:
        done = lines.pop(0).removesuffix(".") if lines else done or f"Recorded as {outcome.record}"
        lines.insert(0, f"{done}, at position {outcome.position}.")
    # A script keeps all that the command prints as the token.
    if outcome.secret:
        say(outcome.secret)
    for line in lines:
        say(line, err=bool(outcome.secret))
    if outcome.code:
        say(f"Your half of the one-time code is {outcome.code}")
        say("Give it to the user yourself, and to nobody else. It cannot be shown again.")
        say(f"They have {CODE_DAYS} days from the approval to enrol, with both halves.")


def tell_preview(preview: Preview, form: str) -> None:
    if form == "json":
        say_json(preview.published())
        return
    say(f"Dry run: {preview.effect.what}.")
    for line in _effect_in_words(preview):
        say(f"  {line}")
    say("Nothing was recorded.")


def show_and_confirm(preview: Preview, yes: bool) -> None:
    """Print an act's effect on standard error. At a terminal, the user can then stop it."""
    say(f"{preview.effect.what}.", err=True)
    for line in _effect_in_words(preview._replace(cautions=[])):
        say(f"  {line}", err=True)
    if sys.stdin.isatty() and not (yes or preview.cautions or _confirmed("Sign it?")):
        fail("nothing was signed", 1)


def _effect_in_words(preview: Preview) -> list[str]:
    effect, cautions = preview.effect, preview.cautions
    lines = [f"That record: {effect.amends}"] if effect.amends else []
    lines += effect.notes
    lines += [
        f"{one.day} {one.table}: win {_moved(one.win_before, one.win_after)}; "
        f"drop {_moved(one.drop_before, one.drop_after)}; "
        f"statistical drop {_moved(one.statistical_drop_before, one.statistical_drop_after)}"
        for one in effect.tables
    ] or ["No table's drop or win changes"]
    for verb, findings in (("Answers", effect.answered), ("Raises", effect.raised)):
        lines += [
            f"{verb} {row['code']}, {' '.join(filter(None, (row['day'], row['table'])))}: expected "
            f"{readable(row['expected'])}, found {readable(row['actual'])}"
            for row in findings
        ]
    if not (effect.answered or effect.raised):
        lines.append("No exception is raised or answered")
    if effect.days_left_out:
        lines.append(
            f"That is of its last days. It also concerns the {effect.days_left_out:,} before"
        )
    for verb, ctrs in (("Ends", effect.ctrs_ended), ("Raises", effect.ctrs_raised)):
        lines += [
            f"{verb} the CTR of {row['patron'] or 'an unnamed patron'} for {row['day']}: cash in "
            f"{readable(row['cash_in'])}, out {readable(row['cash_out'])}"
            for row in ctrs
        ]
    return [*lines, *(f"Note: {caution}" for caution in cautions)]


def _moved(*amounts: Decimal | None) -> str:
    before, after = (readable(amount) or "unknown" for amount in amounts)
    return f"stays {before}" if before == after else f"goes from {before} to {after}"
