"""Reads a batch of CTRs, and FinCEN's acknowledgement of one (pp. 63-68 of its guide)."""

import re
from typing import NamedTuple, NoReturn
from unicodedata import normalize
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from msgspec import json

from ledger.errors import BadRecord
from ledger.messages import Message

# The errors that Attachment A calls primary. An acknowledgement gives them as warnings too.
_PRIMARY = "B5 C8 C32 C33 D12 D14 D26 D28 E6 E7 E17 E18 E36 E37 E39 F7 F8 F17 F18"
_PERSONAL = re.compile(
    "Raw.*|(PartyIdentification|Phone|Account)NumberText|(IndividualBirthDate|ElectronicAddress)Text"
)
_PEOPLE = "50", "17", "23"
_LONGEST_ERROR = 700
_AS_IT_CAME = "give the file as it came"


class NamedFile(NamedTuple):
    name: str
    content: bytes


class Activity(NamedTuple):
    number: int
    """Its SeqNum."""
    sent: str
    personal: list[str] | None
    """The details of its people, if they can be had."""


class SentFile(NamedTuple):
    activities: list[Activity]
    codes: set[str]
    """The transmitter's control code and tax number."""
    content: bytes
    """All that it says but the filing date, however the file was laid out or saved."""


class Answer(NamedTuple):
    bsa_id: str
    errors: list[str]
    to_correct: bool


def read_batch(file: NamedFile) -> SentFile:
    root = _tree(file)
    if not (elements := root.findall("Activity")):
        _refuse(file, "this is not a batch of CTRs", "give the file that was sent to FinCEN")
    activities = [
        Activity(
            _number(file, activity),
            re.sub(r"^(\d{4})(\d\d)", r"\1-\2-", _text(activity.find("FilingDateText"))),
            [
                _text(detail)
                for party in activity.iterfind("Party")
                if _text(party.find("ActivityPartyTypeCode")) in _PEOPLE
                for detail in party.iter()
                if _PERSONAL.fullmatch(detail.tag)
            ],
        )
        for activity in elements
    ]
    codes = root.iterfind(".//Party[ActivityPartyTypeCode='35']//PartyIdentificationNumberText")
    content = [(e.tag, e.get("SeqNum"), _text(e)) for e in root.iter() if e.tag != "FilingDateText"]
    return SentFile(activities, {*map(_text, codes)}, json.encode(content))


def read_answers(file: NamedFile) -> dict[int, Answer]:
    """The answer to each activity, under its SeqNum."""
    root, answers = _tree(file), {}
    activities = root.findall("EFilingSubmissionXML/EFilingActivityXML")
    if any(part.get("StatusCode", "A") != "A" for part in (root, *root)):
        _refuse(file, "FinCEN did not acknowledge the batch", "mend it, and write it again")
    if not activities:
        _refuse(file, "this is not an acknowledgement", "give the XML file that has the BSA ids")
    for activity in activities:
        number, bsa_id = _number(file, activity), _text(activity.find("BSAID"))
        if not re.fullmatch("[0-9]{14}", bsa_id):
            _refuse(
                file,
                "activity {number} has no BSA id of 14 digits",
                "download it again",
                number=number,
            )
        errors = [error for error in activity.findall("EFilingActivityErrorXML") if len(error)]
        answers[number] = Answer(bsa_id, [*map(_error, errors)], any(map(_is_primary, errors)))
    if len({answer.bsa_id for answer in answers.values()}) < len(activities):
        _refuse(file, "it gives a SeqNum or a BSA id twice", "download it again")
    return answers


def _error(error: Element) -> str:
    code, element, text = (
        _text(error.find(name)) for name in ("ErrorTypeCode", "ErrorElementNameText", "ErrorText")
    )
    return f"{code} {element}: {text}".strip()[:_LONGEST_ERROR]


def _is_primary(error: Element) -> bool:
    """Any level but a plain warning counts too."""
    code, level = (_text(error.find(name)).upper() for name in ("ErrorTypeCode", "ErrorLevelText"))
    return code in _PRIMARY.split() or level not in ("", "WARN", "WARNING")


def _tree(file: NamedFile) -> Element:
    """Without namespaces. A DOCTYPE is refused, and with it every entity and outside file."""
    builder, parser = TreeBuilder(), expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = lambda name, attributes: builder.start(
        name.rpartition(" ")[2], attributes
    )
    parser.EndElementHandler = lambda name: builder.end(name.rpartition(" ")[2])
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = lambda *_: _refuse(
        file, "it has a DOCTYPE, which FinCEN's files do not", _AS_IT_CAME
    )
    try:
        parser.Parse(file.content.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        _refuse(file, "this is not whole XML ({error})", _AS_IT_CAME, error=str(error))
    return builder.close()


def _number(file: NamedFile, element: Element) -> int:
    text = element.get("SeqNum", "").strip()
    if not re.fullmatch("[0-9]{1,15}", text):
        _refuse(file, "an activity has the SeqNum {text:quoted}", _AS_IT_CAME, text=text)
    return int(text)


def _text(element: Element | None) -> str:
    return "" if element is None else " ".join(normalize("NFC", element.text or "").split())


def _refuse(file: NamedFile, fault: str, remedy: str, **values: object) -> NoReturn:
    why, what_to_do = Message(fault, **values), Message(remedy, **values)
    raise BadRecord(
        "unreadable-file",
        "{file}: {why}",
        "{what_to_do}",
        file=file.name,
        why=why,
        what_to_do=what_to_do,
    )
