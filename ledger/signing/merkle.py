"""The Merkle tree of RFC 6962, over SHA-256."""

from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256

# Complete subtrees of 2**KEPT_LEVEL leaves and more are stored, so a proof reads few leaves.
KEPT_LEVEL = 8
BLOCK = 1 << KEPT_LEVEL

Node = tuple[int, int, bytes]
"""A complete subtree's level, its number within that level, and its hash."""
RangeHash = Callable[[int, int], bytes]
"""Gives the hash of the leaves from the first index up to, but without, the second."""


def leaf_hashes(entries: Iterable[bytes]) -> list[bytes]:
    return [sha256(b"\0" + entry).digest() for entry in entries]


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


class Tree:
    """A tree's right edge: one hash for each set bit of its size, the largest subtree first."""

    def __init__(self, size: int = 0, edge: Iterable[bytes] = ()) -> None:
        self.size = size
        self.edge = list(edge)

    def copy(self) -> "Tree":
        return Tree(self.size, self.edge)

    def root(self) -> bytes:
        if not self.edge:
            return sha256().digest()
        root = self.edge[-1]
        for left in self.edge[-2::-1]:
            root = node_hash(left, root)
        return root

    def extend(self, leaves: Sequence[bytes]) -> list[Node]:
        """Add leaf hashes, a level at a time. Returns the new nodes that are worth keeping."""
        kept: list[Node] = []
        unpaired: list[bytes] = []
        row, start, level = list(leaves), self.size, 0
        while row:
            if level >= KEPT_LEVEL:
                kept += [(level, start + offset, node) for offset, node in enumerate(row)]
            if start % 2:
                row.insert(0, self.edge.pop())
            if len(row) % 2:
                unpaired.append(row.pop())
            pairs = zip(row[::2], row[1::2], strict=True)
            row = [sha256(b"\1" + left + right).digest() for left, right in pairs]
            start, level = start // 2, level + 1
        self.edge += reversed(unpaired)
        self.size += len(leaves)
        return kept


def split(size: int) -> int:
    """The largest power of two below `size`."""
    return 1 << (size - 1).bit_length() - 1


def inclusion_proof(index: int, size: int, hash_of: RangeHash) -> list[bytes]:
    proof, low, high = [], 0, size
    while high - low > 1:
        middle = low + split(high - low)
        if index < middle:
            proof.append(hash_of(middle, high))
            high = middle
        else:
            proof.append(hash_of(low, middle))
            low = middle
    return proof[::-1]


def includes(index: int, size: int, leaf: bytes, proof: Sequence[bytes], root: bytes) -> bool:
    if not 0 <= index < size or any(len(node) != 32 for node in (leaf, root, *proof)):
        return False
    last = size - 1
    for node in proof:
        if last == 0:
            return False
        if index % 2 or index == last:
            leaf = node_hash(node, leaf)
            while index and index % 2 == 0:
                index, last = index // 2, last // 2
        else:
            leaf = node_hash(leaf, node)
        index, last = index // 2, last // 2
    return last == 0 and leaf == root


def consistency_proof(old: int, size: int, hash_of: RangeHash) -> list[bytes]:
    proof, low, high = [], 0, size
    while old != high:
        middle = low + split(high - low)
        if old <= middle:
            proof.append(hash_of(middle, high))
            high = middle
        else:
            proof.append(hash_of(low, middle))
            low = middle
    if low:
        proof.append(hash_of(low, high))
    return proof[::-1]


def extends(old: int, size: int, old_root: bytes, root: bytes, proof: Sequence[bytes]) -> bool:
    """Whether the tree of `size` leaves begins with the tree of `old` leaves."""
    if not 0 < old <= size or any(len(node) != 32 for node in proof):
        return False
    if old == size:
        return not proof and old_root == root
    path = [old_root, *proof] if old.bit_count() == 1 else list(proof)
    if not proof:
        return False
    index, last = old - 1, size - 1
    while index % 2:
        index, last = index // 2, last // 2
    was = now = path[0]
    for node in path[1:]:
        if last == 0:
            return False
        if index % 2 or index == last:
            was, now = node_hash(node, was), node_hash(node, now)
            while index and index % 2 == 0:
                index, last = index // 2, last // 2
        else:
            now = node_hash(now, node)
        index, last = index // 2, last // 2
    return last == 0 and was == old_root and now == root
