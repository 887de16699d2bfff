"""Phrases that many of the readers' messages hold."""

from ledger.messages import ByInterface, Message

_FIELDS = {
    "at": "time",
    "day": "gaming date",
    "date": "calendar date",
    "serial": "receipt number",
    "slip": "slip number",
    "marker": "marker number",
    "box": "box number",
    "by": "employee who wrote it",
    "kind": "kind",
    "other": "other money",
    "free": "coupons",
    "sets": "chips of another set",
    "foreign": "foreign cash, at its worth",
    "as_of": "day of the balances",
    "issued_on": "date of issue",
    "prepared": "employee who prepared it",
    "approved": "employee who approved it",
    "issued": "amount issued",
    "drawn": "front money drawn",
    "repaid": "amount repaid",
    "transferred": "amount sent to the cage",
    "in": "cash in",
    "out": "cash out",
    "on": "wager",
    "net": "net win",
    "returned": "return, with the stake",
    "player": "Player's cards",
    "banker": "Banker's cards",
    "cards": "cards of both hands",
}


def field_in_words(field: str) -> str:
    """What a column that is read as this field holds, such as `receipt number`."""
    return _FIELDS.get(field) or field.replace("_at", " time").replace("_", " ")


def verbatim(text: str) -> Message:
    """Text as it stands in a file, or should: `Tie bet`."""
    return Message(ByInterface("`{text}`", page="“{text}”"), text=text)


def first_few(names: list[str], most: int) -> Message:
    """Names in quotes, with "and more" in place of those after the first `most`."""
    if len(names) > most:
        return Message("{names:quoted} and more", names=names[:most])
    return Message("{names:quoted}", names=names)


def column_for(field: str) -> Message:
    """The words `--column day=HEADER`."""
    return Message(
        ByInterface("<option column> {name}=HEADER", page="the column that holds <field {name}>"),
        name=field,
    )


def no_column_for(field: str) -> Message:
    """The words `--column id=`, which read a field from no column."""
    return Message(
        ByInterface("<option column> {name}=", page="“Leave out” above the <field {name}> column"),
        name=field,
    )
