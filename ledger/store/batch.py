"""A batch of encoded events that is ready to append, and its hashes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from ledger.signing.merkle import Node, Tree, leaf_hashes

# Enough of each leaf's hash is kept beside it to tell which event was changed.
HASH_PREFIX = 8


class RecordIds(NamedTuple):
    """The keys of some records, and the position at which each record starts."""

    keys: Sequence[bytes] = ()
    positions: Sequence[int] = ()

    @classmethod
    def of(cls, starts: Mapping[bytes, int]) -> Self:
        # In order, the ids of one table go into one page of an index together.
        keys = sorted(starts)
        return cls(keys, list(map(starts.__getitem__, keys)))


class EventBatch(NamedTuple):
    """The events of whole records, from position `first`, as columns for speed.

    `text` has a line for each event.
    """

    first: int
    streams: Sequence[str]
    text: bytes
    ids: RecordIds

    def lines(self) -> list[bytes]:
        return self.text.split(b"\n")[:-1]


class Seal(NamedTuple):
    """What a batch adds to a tree: hash prefixes, nodes, and the edge before and after."""

    hashes: list[bytes]
    nodes: list[Node]
    onto: list[bytes]
    edge: list[bytes]


def seal(batch: EventBatch, onto: list[bytes]) -> Seal:
    tree, leaves = Tree(batch.first - 1, onto), leaf_hashes(batch.lines())
    return Seal([leaf[:HASH_PREFIX] for leaf in leaves], tree.extend(leaves), onto, tree.edge)
