"""Rewords messages that were written for the command line, and sentences about events."""

import re
from collections.abc import Callable
from typing import get_args

from cli.render.text import inert
from cli.server.workbench.words import LABELS, label, report_title
from ledger.baccarat.wagers import Wager
from ledger.days import Calendar
from ledger.events.cash import CashIn, CashOut, MarkerKind
from ledger.events.credit import WriteOffKind
from ledger.events.office import ExceptionCode


def _quoted(name: str) -> str:
    return f"“{label(name.replace('-', '_'))}”"


_VALUES = [
    value
    for kind in (CashIn, CashOut, MarkerKind, WriteOffKind, Wager, ExceptionCode)
    for value in get_args(kind)
    if re.search("[-_0-9]", value)
]
_TYPES = "|".join(name for name in LABELS if "_" in name)
Rewording = list[tuple[str, str | Callable[[re.Match[str]], str]]]
_OF_VALUES: Rewording = [
    (rf"(?<= )({'|'.join(_VALUES)})(?= |$)", lambda found: label(found[1]).lower())
]
_IN_SENTENCES: Rewording = [
    *_OF_VALUES,
    (rf"(?<= \()({_TYPES})(?=\) )", lambda found: label(found[1]).lower()),
    (r"; `correct` it with `\w+`$", "; correct it"),
    (
        r"(?:^|(?<=^by )|(?<=time ))"
        r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d(:\d\d)?)(\.\d+)?([-+]\d\d:\d\d)?(?![Z:\d])",
        r"\1 \2",
    ),
    (r"(?<=changed to )shoe/.*/", "shoe "),
    (r"(?<![^ ])(-?\d{4,}\.\d{2,4})(?=[ ,;:]|$)", lambda found: _grouped(found[1])),
]
_IN_ADVICE: Rewording = [
    (r"^([-a-z]+) \d+(?= is not explained)", lambda found: label(found[1])),
    (r"`pitledger approve [^`]*` shows what one would change", "Open one to see its effect"),
    (r"`pitledger trail [^`]*` shows the events", "Each links to its records"),
    (r"`pitledger user password [^`]*`", "“Change password”"),
    (r"`pitledger (user|token) (list|add)`", "“Users and tokens”"),
    (r"`pitledger patron (set[^`]*` or `[^`]*load[^`]*|list)`", "the patron's “Identity”"),
    (
        r"`pitledger case (queue|list)`",
        lambda found: "“Compliance”" if found[1] == "queue" else "“Cases”",
    ),
    (r"`pitledger report exceptions`", "“Exceptions”"),
    (r"`pitledger patron find`", "“Find a person”"),
    (
        r"`pitledger ctr (filed|amend)[^`]*`",
        lambda found: _quoted("file_ctr" if found[1] == "filed" else "amend_ctr"),
    ),
    (r"`pitledger template accounts`", "“a blank mapping”"),
    (r"give --changed-since (\d+)", r"ask for the changes since position \1"),
    (r" with --accounts", " under “Month end”"),
    (r"`pitledger ctr filer`", _quoted("set_filer")),
    (r"Import a `set_thresholds` record", f"Set the {_quoted('set_thresholds')}"),
    (r"`controls --trust`", "“Controls”"),
    (r"`pitledger ([^`]*)`", r"the operator's command “\1”"),
    (r" \(--user\)| or scope(?= `)| or PITLEDGER_\w+", ""),
    (r"`report (\w+)`", lambda found: f"“{report_title(found[1])}”"),
    (r"`(correct|void|reject|approve|link)` (it|them|the|or)", r"\1 \2"),
    (r"a `correct` of it", "a correction of it"),
    (
        r"give --(dates|decimal|zero|date-hands|repeated-hour|card-order|denominations)"
        r" [a-z]+\b(?!.*--(?!\1)).*",
        lambda found: f"choose under {_quoted(found[1])}",
    ),
    (r"name (it|that column) with --column \w+=HEADER", "say under “Columns” what it holds"),
    (r" \(`init` and `check` take --currency\)", ""),
    (r"HEADER --column", "HEADER and --column"),
    (r"give --column FIELD=.*?, or (leave it out) with --ignore .*", r"say what it holds, or \1"),
    (r"--column (\w+)=HEADER", lambda found: f"the column that holds {_quoted(found[1].lower())}"),
    (r"--column (\w+)=(?!\S*\w)", lambda found: f"no column for {_quoted(found[1])}"),
    (r"(?<![^ (])--([a-z][-a-z]+)", lambda found: _quoted(found[1])),
    (r"`(?:\w+\.)?(\w+)`", lambda found: _quoted(found[1])),
    (r"`([^`]+)`", r"“\1”"),
    (r"(?<=like \d{4}-\d\d-\d\d)T(\d\d:\d\d)[-:\d]*", r" \1"),
    (r"(?<=at \d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)[-+.:\d]*(?= \()", r" \1"),
    (r"(?<=\d{4}-\d\d-\d\d)T(?=\d\d:\d\d)", " "),
    (r"\b[a-z]+(_[a-z]+)+(?=[,;.]|$)", lambda found: found[0].replace("_", " ")),
]


def _grouped(number: str) -> str:
    whole, _, cents = number.partition(".")
    return f"{int(whole):,}.{cents}"


def _reworded(text: str, rules: Rewording) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def told(sentence: str) -> str:
    """A sentence about an event or a finding. It holds users' text, so little is changed."""
    return _reworded(inert(sentence), _IN_SENTENCES)


def advice(message: str, calendar: Calendar | None = None) -> str:
    """A refusal or a report's note, with the workbench's names in place of commands and options."""
    if calendar:
        message = re.sub(
            r"(?<=dated )[-0-9]+T[:0-9]+Z", lambda at: calendar.local(at[0])[:16], message
        )
    text = _reworded(inert(message), _IN_ADVICE + _OF_VALUES)
    first = text.partition(" ")[0]
    # An id keeps its case.
    text = text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
    return text if text.endswith((".", "?")) else f"{text}."
