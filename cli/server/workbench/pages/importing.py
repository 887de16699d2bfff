"""Uploading a file: its questions, how it is read and what would be refused, and then recording.

The file goes back and forth inside the form, so no server keeps it.
"""

import zlib
from base64 import b64decode, b64encode
from hashlib import sha256
from typing import Any, get_args

from cli.actions.blank_paperwork import blank_paperwork
from cli.actions.import_outcome import ImportOutcome
from cli.actions.import_upload import Sample, import_upload
from cli.readers import Options, options
from cli.render import FORMATS
from cli.server import limits
from cli.server.workbench.forms import PASSWORD, Field, Form
from cli.server.workbench.import_choices import Choices
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.visit import Visit
from cli.server.workbench.wording import PageWording, as_sentence
from ledger.acting.desk import chip_sets_of
from ledger.aggregates.act import sender_of
from ledger.baccarat.wagers import Variant
from ledger.errors import BadRecord

_HISTORY = "A hand history's game"
_CHOICES = (
    Field("kind", "choice", choices=options.KINDS, title="Kind of file"),
    Field("sheet"),
    Field("dates", "choice", choices=get_args(options.DateOrder)),
    Field(
        "date_cells",
        "choice",
        choices={"swapped": "Day and month were swapped", "as-stored": "They are right"},
    ),
    Field("decimal", "choice", choices={"point": "Point: 1,234.50", "comma": "Comma: 1.234,50"}),
    Field(
        "zero",
        "choice",
        choices={
            "ten": "A ten or a picture",
            "none": "No card",
            "either": "Whichever the rules give",
        },
    ),
    Field(
        "card_order",
        "choice",
        choices={
            "slots": "Player, Banker, in turn, in six places",
            "dealt": "As they were dealt, with no gaps",
            "hands": "Player's cards, then Banker's",
            "banker-first": "Banker's cards, then Player's",
        },
    ),
    Field(
        "denominations",
        "choice",
        choices={"values": "What the chips are worth", "pieces": "How many chips there are"},
    ),
    Field("date_hands", "choice", choices=get_args(options.DateOrder)),
    Field("repeated_hour", "choice", choices=get_args(options.RepeatedHour)),
    Field("file_timezone", hint="Such as Asia/Macau, or +08:00."),
    Field("encoding", hint="Such as cp1252, gb18030 or big5."),
    Field("separator", hint="Such as ; or tab."),
    Field("table", hint="For rows that name none."),
    Field("day", "day", hint="For an aged list: the day of its balances."),
    Field("source", hint="For rows that name none."),
    Field("decks", "whole", group=_HISTORY),
    Field("rules.variant", "choice", choices=get_args(Variant), group=_HISTORY),
    Field("rules.tie_pays", "whole", hint="8, if it is left empty.", group=_HISTORY),
    Field("rules.commission", hint="A rate: 0.05 is 5%.", group=_HISTORY),
    Field("rules.commission_step", "money", group=_HISTORY),
)
_QUARANTINE = Field(
    "quarantine",
    "flag",
    title="Record the rest, and quarantine the refused rows",
    hint="Each becomes an exception until it is imported mended.",
)
_MOST_REFUSALS = 200
_XLSX = FORMATS["xlsx"][1]


def upload(visit: Visit) -> PageResponse:
    form, signing = visit.form(_CHOICES), visit.form([_QUARANTINE, PASSWORD])
    choices = Choices(form.typed, [field.name for field in _CHOICES])
    form.typed = choices.typed
    context: dict[str, Any] = {"outcome": None, "file": None, "choices": choices}
    if visit.is_post:
        with form.marking():
            name, content = _file(visit)
            context["file"] = name, b64encode(zlib.compress(content, 1)).decode()
            values: dict[str, Any] = {"rules": {}, "columns": {}} | form.values()
            source = values.pop("source", "")
            given = options.gathered(values, None, visit.ledger.currency).answered(choices.answers)
            context["checked"] = sha256(ascii((name, source, given)).encode() + content).hexdigest()
            step = visit.request.form.get("step")
            if step == "record" or (step == "enter" and visit.request.form.get("password")):
                with signing.marking():
                    if visit.request.form.get("checked") != context["checked"]:
                        raise BadRecord(
                            "conflicting-values",
                            "your choices changed, so nothing was recorded",
                            "look at this first",
                        )
                    return _record(visit, name, content, given, source, signing)
            how = {"sender": sender_of(visit.user), "source": source, "dry_run": True}
            context |= _findings(*import_upload(visit.ledger, name, content, given, **how))
    return visit.page(
        "import", form=form, signing=signing, megabytes=limits.UPLOAD_BYTES >> 20, **context
    )


def blank(visit: Visit) -> PageResponse:
    kinds = [kind for kind in get_args(options.Paper) if kind == visit.asked("kind")]
    name = f"{kinds[0] if kinds else 'paperwork'}.xlsx"
    sets = sorted(chip_sets_of(visit.ledger.reader))
    return visit.download(name, blank_paperwork(kinds or get_args(options.Daily), (), sets), _XLSX)


def _file(visit: Visit) -> tuple[str, bytes]:
    if upload := visit.request.uploads.get("file"):
        return upload
    sent, unpacker = visit.request.form, zlib.decompressobj()
    try:
        content = unpacker.decompress(b64decode(sent.get("content", "")), limits.UPLOAD_BYTES + 1)
    except (ValueError, zlib.error):
        content = b""
    if not unpacker.eof:
        raise BadRecord("missing-field", "first choose a file")
    return sent.get("name", ""), content


def _findings(outcome: ImportOutcome, sample: Sample) -> dict[str, Any]:
    """What the page shows of a dry run."""
    keys = dict.fromkeys(key for _, row in sample for key in row if row[key] is not None)
    refused = outcome.result.refused[:_MOST_REFUSALS]
    return {
        "outcome": outcome,
        "refused": refused,
        "questions": outcome.open_questions[:_MOST_REFUSALS],
        "details": [*outcome.details(PageWording())],
        "at_fault": {row.values.get("option", row.field) for row in refused},
        "sample": sample,
        "keys": [key for key in keys if key not in ("table_assumed", "rules", "order", "joins")],
    }


def _record(
    visit: Visit, name: str, content: bytes, given: Options, source: str, signing: Form
) -> PageResponse:
    confirmed = signing.values()
    signer = visit.signer(confirmed["password"])
    how = {"sender": signer.sender, "signer": signer, "quarantine": confirmed["quarantine"]}
    outcome, _ = import_upload(visit.ledger, name, content, given, source=source, **how)
    if outcome.failed:
        raise BadRecord(
            "conflicting-values",
            "{verdict} {refusals}",
            verdict=outcome.verdict(),
            refusals=" ".join(map(as_sentence, outcome.refusals())),
        )
    return visit.done(
        "/import", " ".join([outcome.verdict(), *map(as_sentence, outcome.warnings())])
    )
