"""Reads the names of winners and wagers as people type them."""

from functools import lru_cache
from typing import get_args

from cli.readers.values.cells import Cell, is_nothing, key, plain
from ledger.baccarat.wagers import Wager
from ledger.errors import BadRecord, Refusal, shown
from ledger.records import base

_OTHER_NAMES = {
    "player_pair": "pp ppair 闲对 閒對",
    "banker_pair": "bp bpair 庄对 莊對",
    "dragon7": "dragonseven",
    "panda8": "pandaeight",
    "lucky6": "luckysix 幸运6 幸運6 幸运六 幸運六",
    "player_bonus": "playerdragonbonus dragonbonusplayer",
    "banker_bonus": "bankerdragonbonus dragonbonusbanker",
}
_WAGERS: dict[str, str] = {
    name: wager
    for wager in get_args(Wager)
    for name in (key(wager), *_OTHER_NAMES.get(wager, "").split())
}


def winner(cell: Cell) -> str | None:
    return None if is_nothing(cell) else _winner(plain(cell))


@lru_cache(maxsize=256)
def _winner(text: str) -> str:
    try:
        return base.winner(key(text))
    except Refusal:
        # Refused again, in the file's own spelling.
        return base.winner(text)


def wager(cell: Cell) -> str | None:
    word = key(plain(cell))
    if is_nothing(cell) or word in ("none", "nobet"):
        return None
    word = word.removesuffix("bet")
    try:
        return _WAGERS.get(word) or base.winner(word)
    except Refusal:
        raise BadRecord(
            "bad-value",
            f"{shown(plain(cell))} is not a wager; use one of {', '.join(get_args(Wager))}",
        ) from None
