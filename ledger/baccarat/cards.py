"""A card is text: rank and suit (`KH`), a rank alone (`K`), or `0` for a ten or a picture."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

RANKS = "A23456789TJQK"
SUITS = "SHDC"
DECK = tuple(rank + suit for rank in RANKS for suit in SUITS)
SOME_TEN = "0"

_POINTS = dict(zip(RANKS, (1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0), strict=True))
VALUE = {card: _POINTS[card[0]] for card in (*DECK, *RANKS)} | {SOME_TEN: 0}

_RANK_NAMES = "ACE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING"
_RANK_OF = {
    spelling: rank
    for number, (rank, name) in enumerate(zip(RANKS, _RANK_NAMES.split(), strict=True), 1)
    for spelling in (rank, name, str(number), f"{number:02}", f"{number}.0")
}
_SUIT_OF = {
    spelling: name[0]
    for name, signs in {"SPADE": "♠♤", "HEART": "♥♡", "DIAMOND": "♦♢", "CLUB": "♣♧"}.items()
    for spelling in (name[0], name, name + "S", *signs)
}
_SPELLINGS = {"0": SOME_TEN, "0.0": SOME_TEN} | _RANK_OF
# Nothing joins two digits: `1 2` is two cards, and no queen.
_JOINT = re.compile(r"\s+OF\s+|(?<![\d\s_:.])[\s_:.]+|[\s_:.]+(?![\d\s_:.])|[\ufe0e\ufe0f]")


@lru_cache(maxsize=4096)
def read_card(text: str) -> str | None:
    """The card that `KH`, `hk`, `10♦`, `S.13`, `King of Hearts` or `9.0` names, if any."""
    word = _JOINT.sub("", text.strip().upper())
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    for cut in range(1, min(len(word), 9)):
        for rank, suit in ((word[:cut], word[cut:]), (word[cut:], word[:cut])):
            if rank in _RANK_OF and suit in _SUIT_OF:
                return _RANK_OF[rank] + _SUIT_OF[suit]
    return None


def read_suit(text: str) -> str | None:
    """The suit that `h`, `Hearts` or `♥` names, if any."""
    return _SUIT_OF.get(_JOINT.sub("", text.upper()))


def total(hand: Iterable[str]) -> int:
    points = 0
    for card in hand:
        points += VALUE[card]
    return points % 10


def is_pair(first: str, second: str) -> bool | None:
    """Whether two cards share a rank; None when a `0` hides the answer."""
    if SOME_TEN in (first, second) and VALUE[first] == VALUE[second]:
        return None
    return first[0] == second[0]


def could_be(seen: str, card: str) -> bool:
    """Whether two sightings, either of which may lack suit or rank, can be of one card."""
    if SOME_TEN in (seen, card):
        return VALUE[seen] == VALUE[card]
    return seen.startswith(card) or card.startswith(seen)


def excess(counts: Mapping[str, int], decks: int) -> str | None:
    """Describe the first card, rank or group of which `decks` decks hold too few."""
    by_rank = dict.fromkeys(RANKS + SOME_TEN, 0)
    for card, count in counts.items():
        if len(card) == 2 and count > decks:
            return f"{count} of {card}, and holds {decks}"
        by_rank[card[0]] += count
    for rank in RANKS:
        if by_rank[rank] > 4 * decks:
            return f"{by_rank[rank]} of rank {rank}, and holds {4 * decks}"
    tens = sum(by_rank[rank] for rank in "TJQK" + SOME_TEN)
    return f"{tens} tens and pictures, and holds {16 * decks}" if tens > 16 * decks else None
