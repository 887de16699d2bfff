"""The workbench's words for the names that programs and the command line use."""

import re
from collections.abc import Callable
from datetime import date
from typing import get_args

from cli.render.text import heading, inert
from ledger.baccarat.wagers import Wager
from ledger.days import Calendar
from ledger.events.cash import CashIn, CashOut, MarkerKind
from ledger.events.office import ExceptionCode

REPORT_TITLES = {
    "drop": "Master game report",
    "days": "Gaming days",
    "ctr": "Currency transaction reports",
    "mtl": "Multiple transaction log",
    "filings": "Register of CTRs",
    "slips": "Slip register",
    "trail": "Audit trail",
}
_LABELS = {
    # Fields and columns.
    "at": "Time",
    "day": "Gaming day",
    "for_day": "Gaming day",
    "play_win": "Win by the cards",
    "handle": "Staked",
    "positions": "Records",
    "summary": "What",
    "message": "What",
    "data": "Details",
    "on": "Bet on",
    "code": "Kind",
    "net": "Net win",
    "of": "Record",
    "source": "Sending system",
    "sender": "Sent by",
    "signed": "Signatures",
    "to_table": "Right table",
    "to_time": "Right time",
    "to_day": "Right gaming day",
    "closer_time": "Right time of the closer",
    "every_bet": "Every bet is recorded",
    "same_as": "Same person as",
    "bsa_id": "BSA ID",
    "ctr": "CTR",
    "mtl": "Transaction log",
    "ein": "EIN",
    "tcc": "Transmitter control code",
    "zip": "ZIP code",
    "ssn": "SSN",
    "itin": "ITIN",
    "ez": "EZ",
    "id_kind": "Document",
    "id_number": "Document number",
    "id_country": "Issuing country",
    "id_state": "Issuing state",
    "tax_kind": "Kind of tax number",
    "min": "Minimum bet",
    "max": "Maximum bet",
    "min_length": "Shortest password",
    "lock_minutes": "Minutes of lock-out",
    "password_days": "Days that a password lasts",
    "attempts": "Wrong passwords before a lock-out",
    "sha256": "Fingerprint of the text",
    "dragon7": "Dragon 7",
    "panda8": "Panda 8",
    "lucky6": "Lucky 6",
    **{
        f"{hand[0]}{n}": f"{hand.title()}'s card {n}"
        for hand in ("player", "banker")
        for n in (1, 2, 3)
    },
    # Options of reports and imports.
    "as_of": "As of",
    "as_signed": "As signed",
    "base_from": "Base period from",
    "base_to": "Base period to",
    "detail": "Each transaction",
    "unnamed": "Cash with no patron",
    "moved": "Only those that moved",
    "allow_unknown": "Mark missing details as unknown",
    "override_retention": "Erase it all the same",
    "dates": "Order of dates",
    "decimal": "Decimal mark",
    "zero": "A third card of 0",
    "date_hands": "Hands that became dates",
    "file_timezone": "The file's time zone",
    "column": "Columns",
    "ignore": "Columns to leave out",
    "dmy": "Day, month, year",
    "mdy": "Month, day, year",
    "ymd": "Year, month, day",
    "log": "Table log",
    "history": "Hand history",
    # Types of record.
    "open_table": "Opener",
    "close_table": "Closer",
    "buy_in": "Buy-in",
    "spoil_slip": "Spoiled slip",
    "issue_marker": "Marker issued",
    "repay_marker": "Marker repaid",
    "transfer_marker": "Marker to the cage",
    "collect_commission": "Commission collected",
    "waive_commission": "Commission waived",
    "correct_round": "Correct a round",
    "close_day": "Sign off a day",
    "link_patron": "Link two patrons",
    "set_thresholds": "Cash thresholds",
    "set_filer": "The casino's details",
    "file_ctr": "Record a filing",
    # Exceptions whose codes say too little.
    "uncounted": "Not counted",
    "unclosed": "Not closed",
    "gap": "Gap in play",
    "slip-gap": "Missing slip",
    "round-gap": "Missing rounds",
    "commitment-mismatch": "Shuffle mismatch",
    "future-time": "Dated in the future",
}


def label(name: str) -> str:
    """The words for a field, a column, an option, a code, or one of a fixed set of values."""
    return _LABELS.get(name) or heading(name.replace("-", "_"))


_STATUSES = {
    "open": ("Open", "live"),
    "left open": ("Left open", "bad"),
    "history": ("Hand history", "quiet"),
    "estimated": ("Not counted", "warn"),
    "uncounted": ("Not counted", "warn"),
    "counted": ("Counted", "info"),
    "signed": ("Signed", "good"),
    "changed": ("Changed since signed", "bad"),
    "amend": ("To amend", "bad"),
    **{status: (label(status), "bad") for status in ("missing", "overdue", "disabled")},
    **{status: (label(status), "warn") for status in ("due", "corrected", "incomplete")},
    **{status: (label(status), "good") for status in ("filed", "active", "on file")},
}


def status(name: str) -> tuple[str, str]:
    """The words and the colour of a status."""
    return _STATUSES.get(name, (label(name), "quiet"))


def report_title(name: str) -> str:
    return REPORT_TITLES.get(name) or label(name)


def sender(name: str) -> str:
    kind, _, who = inert(name).partition(":")
    forms = {
        "user": "{}",
        "cli": "{}, at the command line",
        "python": "A program",
        "init": "Set-up",
    }
    return forms[kind].format(who or "Someone") if kind in forms else inert(name)


def long_day(day: str) -> str:
    when = date.fromisoformat(day)
    return f"{when:%A} {when.day} {when:%B %Y}"


def _quoted(name: str) -> str:
    return f"“{label(name.replace('-', '_'))}”"


_VALUES = [
    value
    for kind in (CashIn, CashOut, MarkerKind, Wager, ExceptionCode)
    for value in get_args(kind)
    if re.search("[-_0-9]", value)
]
_TYPES = "|".join(name for name in _LABELS if "_" in name)
Rewording = list[tuple[str, str | Callable[[re.Match[str]], str]]]
_IN_SENTENCES: Rewording = [
    (rf"(?<= )({'|'.join(_VALUES)})(?= |$)", lambda found: label(found[1]).lower()),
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
    (r"^([-a-z]+) \d+(?= is not explained)", lambda found: f"{label(found[1])}"),
    (r"`pitledger approve [^`]*` shows what one would change", "Open one to see its effect"),
    (r"`pitledger trail [^`]*` shows the events", "Each links to its records"),
    (r"`pitledger user password [^`]*`", "“Change password”"),
    (r"`pitledger (user|token) (list|add)`", "“Users and tokens”"),
    (r"`pitledger patron (set[^`]*` or `[^`]*load[^`]*|list)`", "the patron's “Identity”"),
    (r"`pitledger ctr filer`", _quoted("set_filer")),
    (r"Import a `set_thresholds` record", f"Set the {_quoted('set_thresholds')}"),
    (r"`controls --trust`", "“Controls”"),
    (r"`pitledger ([^`]*)`", r"the operator's command “\1”"),
    (r" \(--user\)| or scope(?= `)| or PITLEDGER_\w+", ""),
    (r"`report (\w+)`", lambda found: f"“{report_title(found[1])}”"),
    (r"`(correct|void|reject|approve)` it", r"\1 it"),
    (r"a `correct` of it", "a correction of it"),
    (
        r"give --(dates|decimal|zero|date-hands|repeated-hour) [a-z]+\b(?!.*--(?!\1)).*",
        lambda found: f"choose under {_quoted(found[1])}",
    ),
    (r"HEADER --column", "HEADER and --column"),
    (r"give --column FIELD=.*?, or (leave it out) with --ignore .*", r"say what it holds, or \1"),
    (r"--column (\w+)=HEADER", lambda found: f"the column that holds {_quoted(found[1].lower())}"),
    (r"--column (\w+)=(?!\S*\w)", lambda found: f"no column for {_quoted(found[1])}"),
    (r"(?<![^ (])--([a-z][-a-z]+)", lambda found: _quoted(found[1])),
    (r"`(?:\w+\.)?(\w+)`", lambda found: _quoted(found[1])),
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
    text = _reworded(inert(message), [*_IN_ADVICE, _IN_SENTENCES[0]])
    first = text.partition(" ")[0]
    # An id keeps its case.
    text = text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
    return text if text.endswith((".", "?")) else f"{text}."
