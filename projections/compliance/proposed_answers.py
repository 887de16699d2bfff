"""The proposals that would settle a CTR, and wait for a second person."""

from ledger.aggregates.act import act_in
from ledger.events.amendments import RecordCorrected
from ledger.events.base import Ref
from ledger.events.compliance import CtrFiled
from projections.books.snapshot import Snapshot
from projections.compliance.cash_book import positions_of
from projections.compliance.ctr import Ctr
from projections.descriptions.sentences import named


class ProposedAnswers:
    """Each is a filing that was typed, or a patron for cash that has none."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._filings: dict[tuple[str, str, str], int] = {}
        self._namings: dict[Ref, int] = {}
        self._reader = snapshot.reader
        for proposal in snapshot.proposals:
            act = act_in(proposal.content)
            if isinstance(act, CtrFiled):
                person = snapshot.links.person(act.patron)
                self._filings[act.for_day, person, act.part] = proposal.position
            elif isinstance(act, RecordCorrected) and act.patron:
                self._namings[act.of] = proposal.position

    def to(self, ctr: Ctr) -> int | None:
        """The position of the proposal. Unnamed cash has one only if all of its records do."""
        cash = ctr.cash
        if cash.patron:
            return self._filings.get((cash.day, cash.patron, cash.part))
        events = self._reader.at(positions_of(cash.transactions)) if self._namings else []
        namings = [self._namings.get(named(event)) for event in events]
        return namings[0] if namings and all(namings) else None
