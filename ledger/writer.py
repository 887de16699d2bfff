"""The append transaction: lock the head, check it, decide, seal, commit.

Commands are decided while the head is locked, on state that is known to be current. So writers
cannot interleave into an unlawful history, and none has to decide twice.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ledger.application import LedgerApplication
from ledger.days import now
from ledger.decisions import admit_all
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Damaged, Refusal
from ledger.events import Event, decode
from ledger.money import Currency
from ledger.signing.merkle import Tree, leaf_hashes
from ledger.signing.notes import BadEvidence, Checkpoint, Signer, Verifier
from ledger.store.log import PAGE, Head


class Receipt(NamedTuple):
    """How many records were new and how many were not, and how many events the ledger holds."""

    accepted: int
    duplicates: int
    position: int


class Writer:
    def __init__(
        self, pit: LedgerApplication, currency: Currency, find_signer: Callable[[Verifier], Signer]
    ) -> None:
        self.pit = pit
        self.work = UnitOfWork(pit, currency)
        self.find_signer = find_signer
        self._key = ""
        self._signer: Signer | None = None
        self._recorded_at = ""

    @contextmanager
    def appending(self) -> Iterator[UnitOfWork]:
        """Whatever is pending on the floor at the end of the block is durable after it."""
        log = self.pit.log
        with log.db.lock:
            try:
                with log.db.transaction():
                    head = log.head(lock=True)
                    if not log.checkpoint or head.checkpoint != log.checkpoint:
                        self._catch_up(head)
                    yield self.work
                    self.pit.commit(self.work, self.sign)
            except BaseException:
                # Memory may now be ahead of the log, or behind a commit that was not answered.
                self.work.forget()
                log.tree, log.checkpoint = Tree(), ""
                raise

    def submit(self, requests: Sequence[Sequence[Event]]) -> list[Receipt | Refusal]:
        """Store several requests in one commit, each of them whole or not at all."""
        answers: list[Receipt | Refusal] = []
        with self.appending() as work:
            everything = [command for commands in requests for command in commands]
            keys = iter(work.look_up(self.stamped(everything)))
            for commands in requests:
                try:
                    accepted = admit_all(work, commands, [next(keys) for _ in commands])
                    answers.append(Receipt(accepted, len(commands) - accepted, work.position))
                except Refusal as refusal:
                    answers.append(refusal)
        return answers

    def stamped(self, commands: Sequence[Event]) -> Sequence[Event]:
        # Recorded times never run backwards, even when a clock does.
        recorded_at = self._recorded_at = max(now(), self._recorded_at)
        for command in commands:
            command.recorded_at = recorded_at
        return commands

    def signer(self) -> Signer:
        key = self.work.current_key()
        if self._signer is None or key != self._key:
            self._signer, self._key = self.find_signer(Verifier.parse(key)), key
        return self._signer

    def sign(self, tree: Tree) -> str:
        signer = self.signer()
        return signer.sign(Checkpoint(signer.verifier.name, tree.size, tree.root()).text())

    def _catch_up(self, head: Head) -> None:
        """Follow other writers, and refuse to build on a head that its signature does not cover."""
        log, work = self.pit.log, self.work
        tree, known = head.tree(), log.tree.copy()
        rows = []
        if known.size and 0 < head.size - known.size <= PAGE:
            rows = log.select_notifications(known.size + 1, PAGE + 1)
            known.extend(leaf_hashes(row.state for row in rows))
        if rows and known.edge == tree.edge:
            work.follow(decode(row.state) for row in rows)
        else:
            work.forget()
            rows = log.select_notifications(head.size, 2) if head.size else []
            if log.max_notification_id() != head.size:
                raise Damaged(f"{log.db.name}: the log does not end where its head says")
        work.position = head.size
        if head.size:
            self._recorded_at = decode(rows[-1].state).recorded_at
            self._check_signature(head, tree)
        log.tree, log.checkpoint = tree, head.checkpoint

    def _check_signature(self, head: Head, tree: Tree) -> None:
        try:
            key = Verifier.parse(self.work.current_key())
            signed = key.open(head.checkpoint)
            if signed != Checkpoint(key.name, head.size, tree.root()).text():
                raise BadEvidence("it is for another tree")
            if len(head.edge) != 32 * head.size.bit_count():
                raise BadEvidence("the tree's edge has the wrong length")
        except (BadEvidence, IndexError) as fault:
            name = self.pit.log.db.name
            raise Damaged(f"{name}: the log's last checkpoint does not hold: {fault}") from None
