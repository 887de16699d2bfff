"""A log whose reads check each earlier event against the root of a checkpoint."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache

from ledger.errors import Damaged
from ledger.events import decode
from ledger.events.base import predecessor_in, record_key
from ledger.evidence.problems import VerifyProblem
from ledger.evidence.seal_check import check_streams, damage_in_block
from ledger.signing.merkle import BLOCK, Tree, includes, inclusion_proof, leaf_hashes
from ledger.signing.notes import Checkpoint
from ledger.store.database import Rows
from ledger.store.log import Log, LogRow

_BLOCKS_IN_MEMORY = 256


class Prover:
    """Proves events a block at a time, and collects what is wrong.

    The roots of the blocks are the leaves of a smaller tree of the same shape and the same root.
    """

    def __init__(self, log: Log, checkpoint: Checkpoint) -> None:
        self.log, self.checkpoint = log, checkpoint
        self.proved: set[int] = set()
        self.problems: list[VerifyProblem] = []
        self._leaves = lru_cache(_BLOCKS_IN_MEMORY)(self._prove_block)
        self._hash_of = cache(self._hash_of_blocks)

    def check(self, rows: Sequence[LogRow]) -> None:
        earlier = [row for row in rows if 0 < row.position <= self.checkpoint.size]
        for row, leaf in zip(earlier, leaf_hashes(row.line for row in earlier), strict=True):
            block, place = divmod(row.position - 1, BLOCK)
            leaves = self._leaves(block)
            if leaves and leaves[place] != leaf:
                self.report("seal", row.position, "this event changed while it was being checked")
            self.proved.add(row.position)
        check_streams([(row.position, row.stream, b"", row.line) for row in earlier], self.problems)

    def report(self, kind: str, position: int, message: str) -> None:
        self.problems.append(VerifyProblem(kind, position, message))

    def _prove_block(self, block: int) -> list[bytes]:
        """The block's leaf hashes, or none if they are not the checkpoint's."""
        _, size, root = self.checkpoint
        first, last, blocks = block * BLOCK + 1, min((block + 1) * BLOCK, size), -(-size // BLOCK)
        tree, rows = Tree(), self.log.select_between(first, last)
        tree.extend(leaves := leaf_hashes(row.line for row in rows))
        with suppress(Damaged):
            proof = inclusion_proof(block, blocks, self._hash_of)
            if includes(block, blocks, tree.root(), proof, root):
                return leaves
        fault = f"events {first} to {last} do not lead to the root of the verified checkpoint"
        problems = damage_in_block(self.log, block, size) or [VerifyProblem("seal", first, fault)]
        self.problems.append(problems[0])
        return []

    def _hash_of_blocks(self, low: int, high: int) -> bytes:
        return self.log.range_hash(low * BLOCK, min(high * BLOCK, self.checkpoint.size))


class ProvedLog(Log):
    """A read returns what is stored, whether or not it holds. `prover.problems` says if it does.

    The tree shows that an event is in the log, but not that none follows it in its stream. So a
    stream's last events, or a record's id, can be hidden from these reads.
    """

    def __init__(self, prover: Prover, horizon: int) -> None:
        super().__init__(prover.log.db, horizon)
        self.prover = prover

    def until(self, position: int) -> Log:
        return ProvedLog(self.prover, min(position, self.horizon))

    def select_streams(self, streams: Sequence[str]) -> list[LogRow]:
        rows, seen = super().select_streams(streams), Counter[str]()
        for row in rows:
            with suppress(Damaged):
                event = decode(row.line)
                if event.version != seen[event.stream] + 1:
                    fault = "an earlier event of this one's stream is missing, or filed in another"
                    self.prover.report("index", row.position, fault)
                seen[event.stream] = event.version
        return rows

    def select_between(self, first: int, last: int) -> list[LogRow]:
        self.prover.check(rows := super().select_between(first, last))
        return rows

    def lines_between(self, first: int, last: int) -> list[bytes]:
        return [row.line for row in self.select_between(first, last)]

    def positions(self, keys: Sequence[bytes]) -> dict[bytes, int]:
        indexed, ids = super().positions(keys), {}
        predecessors = {key: at for key in indexed if (at := predecessor_in(key))}
        for row in self.select_positions([*indexed.values(), *predecessors.values()]):
            with suppress(Damaged):
                if (event := decode(row.line)).starts_record:
                    ids[row.position] = record_key(event.source, event.record)
        for key, position in indexed.items():
            if ids.get(position) != ids.get(predecessors.get(key, 0), key):
                fault = "the index of record ids leads here by mistake"
                self.prover.report("index", position, fault)
        return indexed

    def range_hash(self, low: int, high: int) -> bytes:
        return self.prover.log.until(self.horizon).range_hash(low, high)

    def _rows(self, rows: Rows) -> list[LogRow]:  # type: ignore[override]
        self.prover.check(stored := Log._rows(rows))
        return stored
