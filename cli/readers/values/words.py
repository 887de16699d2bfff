"""Reads winners, wagers, statuses and other phrases, as people and vendors write them."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import permutations, product
from typing import Literal, get_args

from cli.readers.formats.cells import Cell, is_nothing, key, plain
from cli.readers.spellings import meanings, section
from ledger.baccarat.wagers import Wager
from ledger.errors import BadRecord
from ledger.messages import Message

Status = Literal["cancelled", "pending", "settled"]
_MOST_WORDS = 4


def phrase(text: str, known: Mapping[str, str]) -> str | None:
    """What a phrase stands for, though it is shortened or in another order, as `Amt of Fill` is."""
    return known.get(key(text)) or next(filter(None, map(known.get, _wordings(text[:80]))), None)


@lru_cache(maxsize=1024)
def _wordings(text: str) -> list[str]:
    parts = [word for word in split(text) if word not in section("cells")["fillers"]]
    if parts[_MOST_WORDS:]:
        return []
    full = meanings("abbreviations")
    forms = [dict.fromkeys([word, full.get(word, word.removesuffix("s"))]) for word in parts]
    return ["".join(words) for order in permutations(forms) for words in product(*order)]


@cache
def _pattern(names: str, around: str, is_filled: bool) -> tuple[re.Pattern[str], dict[str, str]]:
    known = meanings(names) | {key(wager): wager for wager in get_args(Wager) if names == "wagers"}
    filler = "|".join(section("around")[around])
    name = "|".join(sorted(known, key=len, reverse=True))
    needs_filler = rf"(?=(?:{filler})|.*(?:{filler})$)" if is_filled else ""
    return re.compile(f"{needs_filler}(?:{filler}){{0,3}}?({name})(?:{filler}){{0,3}}"), known


@lru_cache(maxsize=1024)
def _meaning(text: str, names: str, around: str, is_filled: bool = False) -> str | None:
    """`is_filled` asks for one of the words `around` beside the name, as in `Banker bet`."""
    pattern, known = _pattern(names, around, is_filled)
    return known[match[1]] if (match := pattern.fullmatch(key(text[:80]))) else None


def winner(cell: Cell) -> str | None:
    if is_nothing(cell):
        return None
    if meaning := _meaning(plain(cell), "winners", "winners"):
        return meaning
    raise BadRecord(
        "bad-value",
        "winner {cell:quoted} is not player, banker or tie",
        field="winner",
        cell=plain(cell),
    )


def wager(cell: Cell) -> str | None:
    if is_nothing(cell) or key(text := plain(cell)) in ("none", "nobet"):
        return None
    # A bet on `Banker natural` is no bet on Banker.
    side = "natural" not in key(text) and _meaning(text, "winners", "winners")
    if meaning := _meaning(text, "wagers", "wagers") or side:
        return meaning
    raise BadRecord(
        "bad-value",
        "{cell:quoted} is not a wager",
        "use one of {wagers}",
        field="on",
        cell=text,
        wagers=[Message("<choice {name}>", name=name) for name in get_args(Wager)],
    )


def staked_on(header: str) -> str | None:
    """The wager whose stakes a column such as `Banker bet` holds."""
    return _meaning(header, "wagers", "stakes", is_filled=True)


def side_bet(header: str) -> str | None:
    """The wager that a header such as `Tie` or `B Pair` names, unless it could name a hand."""
    wager = _meaning(header, "wagers", "stakes")
    return None if wager in ("player", "banker") else wager


def status(cell: Cell) -> Status | None:
    """What a cell such as `Cancelled` or `VOID - wrong table` says of its row, if it is known."""
    return _status(cell[:80]) if isinstance(cell, str) else None


@lru_cache(maxsize=1024)
def _status(text: str) -> Status | None:
    words = {key(text), *map(key, re.findall(r"[A-Z]?[a-z]+|[^\W_a-z]+", text))}
    known = section("status")
    if words & {"not", "no", "non"}:
        return "pending" if words & {"settled", "resolved"} else None
    return next((name for name in get_args(Status) if words.intersection(known[name])), None)


def variant(cell: Cell) -> str | None:
    """The rules of a game such as `Speed Baccarat A` or `No Commission Baccarat`, if known."""
    return _variant(plain(cell)[:80])


@lru_cache(maxsize=1024)
def _variant(text: str) -> str | None:
    parts, known = split(text), section("variants")
    runs = {"".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}
    for name in ("no-commission", "ez"):
        if any(word in runs or (not word.isascii() and word in text) for word in known[name]):
            return name
    rest = {part for part in parts if len(part) > 1 and not part.isdigit()}
    return "standard" if rest and rest <= {*known["standard"]} else None


def split(text: str) -> list[str]:
    """The words of a header or a cell, in lower case: `playerBet_2` has player, bet and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", plain(text)).casefold().replace("#", " no ")
    return re.findall(r"[^\W_]+", spaced)


def truth(cell: Cell) -> bool | None:
    word, known = key(plain(cell)), section("cells")
    return True if word in known["yes"] else False if word in known["no"] else None
