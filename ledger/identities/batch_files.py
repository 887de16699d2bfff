"""Keeps the file of each batch of CTRs, encrypted.

A file is kept in parts: its start, each CTR, and its end. So the erasure of one person's identity
can take their CTR out, without the key, and leave the other people's.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ledger.api import Ledger
from ledger.errors import Refusal, Unavailable
from ledger.events import streams
from ledger.events.compliance import BatchWritten, IdentityErased
from ledger.identities.cipher import REMEDY, Cipher
from ledger.messages import Message

_BLOCK = 512
_END_OF_PART = b"."
"""The cipher pads with spaces, so a part must not end with one."""
_ERASED = b"<!-- A CTR was erased here, with the identity that it held. -->\n"
Row = tuple[int, int, bytes]
"""A batch's position, the place of a part, and that part as it is stored."""


class KeptFile(NamedTuple):
    xml: bytes
    erased: int
    """How many of its CTRs are gone."""


class BatchFiles:
    def __init__(self, ledger: Ledger, cipher: Cipher) -> None:
        self._reader, self._db, self._cipher = ledger.reader, ledger.database, cipher

    def keep(self, position: int, parts: Sequence[bytes]) -> None:
        """Call it in the transaction that records the batch."""
        packed = (zlib.compress(part) + _END_OF_PART for part in parts)
        rows = [
            (position, place, self._cipher.seal((position, place), part, _BLOCK))
            for place, part in enumerate(packed)
        ]
        self._db.insert("batches", rows)

    def read(self, batch: BatchWritten) -> KeptFile:
        sql = "SELECT part, sealed FROM batches WHERE position = ?"
        stored: dict[int, bytes] = dict(self._db.query(sql, batch.position))
        erased = self._erased_parts(batch)
        self.require_key()
        parts = []
        for place in range(len(batch.ctrs) + 2):
            if place in erased:
                parts.append(_ERASED)
            elif packed := self._cipher.open((batch.position, place), stored.get(place, b"")):
                parts.append(zlib.decompress(packed.removesuffix(_END_OF_PART)))
            else:
                raise _damaged(batch)
        xml = b"".join(parts)
        if not erased and self._cipher.mark(xml) != batch.file_mark:
            raise _damaged(batch)
        return KeptFile(xml, len(erased))

    def require_key(self) -> None:
        rows = self._db.query("SELECT position, part, sealed FROM batches LIMIT 3")
        if rows and not any(self._cipher.open((at, place), sealed) for at, place, sealed in rows):
            fault = "{path}: this key does not open the batches; {remedy}"
            raise Unavailable(Message(fault, path=self._cipher.path, remedy=REMEDY))

    def erase(self, patron: str) -> None:
        """Delete each CTR that holds this id's details."""
        for batch in self._written():
            for place, ctr in enumerate(batch.ctrs, 1):
                if patron in ctr.identities:
                    self._delete(batch.position, place)

    def rows(self) -> list[Row]:
        return [*self._db.query("SELECT position, part, sealed FROM batches ORDER BY 1, 2")]

    def restore(self, saved: Sequence[Row]) -> int:
        """Bring back the parts that are missing or damaged. Returns in how many batches."""
        stored = {(at, place): sealed for at, place, sealed in self.rows()}
        wanted: dict[int, list[Row]] = defaultdict(list)
        for at, place, sealed in saved:
            is_whole = self._cipher.open((at, place), stored.get((at, place), b""))
            if not is_whole and self._cipher.open((at, place), sealed):
                wanted[at].append((at, place, sealed))
        restored = 0
        for batch in (batch for batch in self._written() if batch.position in wanted):
            erased = self._erased_parts(batch)
            if rows := [row for row in wanted[batch.position] if row[1] not in erased]:
                for at, place, _ in rows:
                    if (at, place) in stored:
                        self._delete(at, place)
                self._db.insert("batches", rows)
                restored += 1
        return restored

    def _written(self) -> list[BatchWritten]:
        return [batch.written for batch in self._reader.ctr_batches()]

    def _erased_parts(self, batch: BatchWritten) -> set[int]:
        names = {streams.identity(id) for ctr in batch.ctrs for id in ctr.identities}
        erased = {
            event.patron
            for event in self._reader.in_streams(names)
            if isinstance(event, IdentityErased) and event.position > batch.position
        }
        return {place for place, ctr in enumerate(batch.ctrs, 1) if erased & {*ctr.identities}}

    def _delete(self, position: int, place: int) -> None:
        self._db.query("DELETE FROM batches WHERE position = ? AND part = ?", position, place)


def _damaged(batch: BatchWritten) -> Refusal:
    return Refusal(
        "unknown-reference",
        "the file of batch {number} is missing, or is not what the log sealed",
        "bring it back with <command patron restore>",
        field="batch",
        number=batch.number,
    )
