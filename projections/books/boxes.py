"""Posts what a drop box held besides the ledger's own cash."""

from collections.abc import Iterator

from msgspec.structs import replace

from ledger.aggregates.settings import FreeItems
from ledger.events import streams, taking_back
from ledger.events.cash import BoxCounted
from ledger.store.reader import EventReader
from projections.books.posting_batch import PostingBatch
from projections.books.postings import FOREIGN, FREE_APART, FREE_IN_DROP, VOUCHERS, Posting

_FREE = FREE_APART, FREE_IN_DROP


class BoxPostings:
    def __init__(self, reader: EventReader, batch: PostingBatch) -> None:
        self._reader, self._batch = reader, batch
        self._setting: FreeItems | None = None

    def post_parts(self, count: Posting, box: BoxCounted) -> None:
        """Call whenever a count is posted. Its parts have its day, table and shift."""
        for part in self._parts(count, box):
            if count.subject == self._batch.position:
                self._batch.post_new(part)
            else:
                self._batch.restate(part.key, part)

    def _parts(self, count: Posting, box: BoxCounted) -> Iterator[Posting]:
        amounts = box.foreign, box.vouchers, box.coupons + box.promotional_chips
        for part, (kind, amount) in enumerate(
            zip((FOREIGN, VOUCHERS, ""), amounts, strict=True), 1
        ):
            if amount:
                yield replace(
                    count,
                    part=part,
                    kind=kind or self._free_kind(count.day),
                    amount=0 if count.is_void else amount,
                    movement="counted",
                    nature="box",
                    marker_table=count.table,
                )

    def _free_kind(self, day: str) -> str:
        if self._setting is None:
            stored = self._reader.until(self._batch.position).as_stored()
            self._setting = FreeItems(taking_back.standing(stored.in_streams([streams.FREE_ITEMS])))
        return FREE_IN_DROP if self._setting.are_drop_on(day) else FREE_APART

    def follow_setting(self) -> None:
        """Call when the setting for free items has changed, so that they go in or out of drop."""
        self._setting, batch = None, self._batch
        where = f"movement <> '' AND nature = 'box' AND kind IN ({', '.join(map(repr, _FREE))})"
        free = [*batch.remembered(batch.stored.select(where)), *batch.postings]
        for key in sorted({posting.key for posting in free if posting.kind in _FREE}):
            if was := batch.standing_at(key):
                batch.replace(was, replace(was, kind=self._free_kind(was.day)))
