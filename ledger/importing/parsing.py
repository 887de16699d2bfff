"""Parses a file's lines into commands in batches, in another process if the file is long."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import islice
from typing import Any, NamedTuple, Union

from msgspec import msgpack

from ledger.commands import Command, Deal, Proposal
from ledger.days import Calendar
from ledger.errors import Refusal
from ledger.events import CATALOGUE
from ledger.events.office import LedgerCreated
from ledger.importing.line import Line
from ledger.money import Currency
from ledger.processes import Pool
from ledger.records.parser import Parser

Parsed = tuple[list[Line], list[Command[Proposal] | Refusal]]

_SHARED_AFTER_LINES = 30_000
# Enough to keep the rules busy while the other process starts.
_BATCHES_AHEAD = 8
_AnyProposal: Any = Union[(*CATALOGUE.values(), Deal)]
_unpack = msgpack.Decoder(list[Command[_AnyProposal] | None]).decode


class LineParser(NamedTuple):
    """The settings that parsing needs, in a form that can be sent to another process."""

    created: LedgerCreated
    source: str
    sender: str

    def parser(self) -> Parser:
        made = self.created
        return Parser(
            Calendar(made.timezone, made.day_starts), Currency(made.currency, made.places)
        )

    def command(self, parser: Parser, line: Line) -> Command[Proposal] | Refusal:
        if line.refusal:
            return line.refusal
        try:
            return (parser.hand if line.hand else parser.record)(
                line.json, self.source, self.sender
            )
        except Refusal as refusal:
            return refusal.with_traceback(None)

    def packed(self, texts: list[bytes]) -> bytes:
        """Parse records in a worker, to MessagePack. A refused one is None, and is parsed again."""
        parser = self.parser()
        parsed = [self.command(parser, Line(0, text)) for text in texts]
        return msgpack.encode([None if isinstance(one, Refusal) else one for one in parsed])

    def batches(self, lines: Iterable[Line], size: int, pool: Pool | None) -> Iterator[Parsed]:
        """Each batch of lines, with a command or a refusal for each line."""
        parser, source = self.parser(), iter(lines)
        ahead: deque[tuple[list[Line], Future[bytes] | None]] = deque()
        while True:
            while len(ahead) < _BATCHES_AHEAD and (some := list(islice(source, size))):
                is_plain = not any(line.hand or line.refusal for line in some)
                if pool and is_plain and some[0].number > _SHARED_AFTER_LINES:
                    ahead.append((some, pool.submit(self.packed, [line.json for line in some])))
                else:
                    ahead.append((some, None))
            if not ahead:
                return
            some, elsewhere = ahead.popleft()
            done = _unpack(elsewhere.result()) if elsewhere else [None] * len(some)
            pairs = zip(done, some, strict=True)
            yield some, [command or self.command(parser, line) for command, line in pairs]
