"""The aggregates: each decides what may happen in one stream, and records what did."""

from ledger.aggregates.access import Access
from ledger.aggregates.act import Act
from ledger.aggregates.amounts import Amounts, Slip
from ledger.aggregates.base import Aggregate
from ledger.aggregates.chip_sets import ChipSets
from ledger.aggregates.filings import DayFilings
from ledger.aggregates.imported_shoe import ImportedShoe
from ledger.aggregates.marker import Marker
from ledger.aggregates.office import Alias, Property, ThresholdSettings
from ledger.aggregates.opening import MovedOpenings, Opening
from ledger.aggregates.program import Program
from ledger.aggregates.shoe import Shoe
from ledger.aggregates.taken_back import TakenBack
from ledger.events import streams

# The aggregate for each first part of a stream's name.
_KINDS: dict[str, type[Aggregate]] = {
    streams.THRESHOLDS: ThresholdSettings,
    "shoe": Shoe,
    "history": ImportedShoe,
    "table": Opening,
    "moved": MovedOpenings,
    "entry": Amounts,
    "held": Amounts,
    "copy": Amounts,
    "slip": Slip,
    "marker": Marker,
    "program": Program,
    streams.CHIP_SETS: ChipSets,
    "link": Alias,
    "ctr": DayFilings,
    "act": Act,
    "proposal": Act,
    streams.ACCESS: Access,
    streams.PROPERTY: Property,
    streams.TAKEN_BACK: TakenBack,
}


def blank(stream: str) -> Aggregate:
    """An aggregate with no events, of the kind that a stream's name calls for."""
    return _KINDS.get(stream.partition("/")[0], Aggregate)(stream)
