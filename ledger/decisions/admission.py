"""The way in for a new command: drop it if it is a duplicate, run the guards, then the rules."""

from collections.abc import Sequence

from ledger.commands import MAX_ID, Command, Proposal
from ledger.decisions.guards import GUARDS, require_short
from ledger.decisions.handlers import decide
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events.base import record_key


def admit(
    work: UnitOfWork, command: Command[Proposal], key: bytes, as_if_signed: bool = False
) -> bool:
    """Decide a command whose `key` has been looked up. Returns False if it is a duplicate."""
    earlier = work.known.get(key)
    if earlier is None:
        require_short("id", command.record, MAX_ID)
        for guard in GUARDS.get(type(command.proposal), ()):
            guard(work, command)
        work.known[key] = decide(work, command, as_if_signed)
    elif earlier.fingerprint != command.fingerprint:
        raise Refusal(
            "id-reused",
            f"id {command.record} belongs to a record with other values (event "
            f"{earlier.position}); if that one is wrong, mend it with `correct`; give this one a "
            "new id only if it is another transaction",
        )
    return earlier is None


def admit_all(
    work: UnitOfWork, commands: Sequence[Command[Proposal]], keys: Sequence[bytes]
) -> int:
    """Admit every command or none. Returns how many were new."""
    start, accepted = len(work.events), 0
    for index, (command, key) in enumerate(zip(commands, keys, strict=True)):
        try:
            accepted += admit(work, command, key)
        except Refusal as refusal:
            for event in work.events[start:]:
                work.known.pop(record_key(event.source, event.record), None)
            work.undo(start)
            refusal.index = index
            raise
    return accepted
