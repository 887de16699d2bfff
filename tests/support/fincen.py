"""FinCEN's side of the loop: its answer to a batch, laid out as on p. 68 of its guide."""

import re
from datetime import datetime
from xml.sax.saxutils import escape
from zoneinfo import ZoneInfo

BATCH = "report", "ctr", "--format", "fincen-xml"


def answer_to(batch, first_id=1, errors=None):
    """`errors` gives, for an activity's place from 0, each error's code and text."""
    activities = []
    for place, number in enumerate(re.findall(r'Activity SeqNum="(\d+)">\s*<fc2:[EF]', batch)):
        own = [
            f'<EFilingActivityErrorXML SeqNum="{n}"><ErrorElementNameText>Element'
            "</ErrorElementNameText><ErrorLevelText>WARN</ErrorLevelText>"
            f"<ErrorText>{escape(text)}</ErrorText><ErrorTypeCode>{code}</ErrorTypeCode>"
            "</EFilingActivityErrorXML>"
            for n, (code, text) in enumerate((errors or {}).get(place, ()), 1)
        ]
        activities.append(
            f'<EFilingActivityXML SeqNum="{number}"><BSAID>{bsa(first_id + place)}</BSAID>'
            + ("".join(own) or '<EFilingActivityErrorXML SeqNum="1"/>')
            + "</EFilingActivityXML>"
        )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<EFilingBatchXML StatusCode="A" SeqNum="1">'
        f'<EFilingSubmissionXML StatusCode="A" SeqNum="1">{"".join(reversed(activities))}'
        "</EFilingSubmissionXML></EFilingBatchXML>"
    )


def bsa(number):
    return f"31{number:012}"


def today():
    return datetime.now(ZoneInfo("America/Los_Angeles")).date()


def texts(node, name):
    return [found.text or "" for found in node.findall(f".//{{*}}{name}")]


def lines(node):
    codes = texts(node, "CurrencyTransactionActivityDetailTypeCode")
    return dict(zip(codes, map(int, texts(node, "DetailTransactionAmountText")), strict=True))
