"""A bundle: the log exported as three plain files, which can be verified with no database."""

import gzip
import json
import zlib
from codecs import BOM_UTF8, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from ledger.errors import BadRecord, Damaged
from ledger.events import decode
from ledger.runtime.batches import batches
from ledger.runtime.files import PRIVATE_FOLDER, whole_file
from ledger.signing.merkle import Tree, leaf_hashes
from ledger.signing.notes import BadEvidence
from ledger.store.batch import EventBatch
from ledger.store.database import Database
from ledger.store.log import PAGE, Log, create_log
from ledger.store.reader import EventReader
from ledger.store.sqlite import SQLite

EVENTS, CHECKPOINT, PUBLIC_KEY = "events.jsonl", "checkpoint", "public.key"
COMPRESSED_EVENTS = f"{EVENTS}.gz"
# Far above the longest event that a record can make.
_LONGEST_LINE = 1 << 24


def export(log: Log, first_key: str, folder: Path, compress: bool = False) -> int:
    """Write the log as it stands now, whatever is appended meanwhile. Returns its size."""
    folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    if any(
        (folder / name).exists() for name in (EVENTS, COMPRESSED_EVENTS, CHECKPOINT, PUBLIC_KEY)
    ):
        raise BadRecord(
            "already-exists", "{folder} already holds a bundle", "name a new folder", folder=folder
        )
    head, tree = log.head(), Tree()

    def pages() -> Iterator[bytes]:
        for rows in log.stored(0, head.size):
            lines = [row[3] for row in rows]
            tree.extend(leaf_hashes(lines))
            yield b"\n".join([*lines, b""])
        if b"".join(tree.edge) != head.edge:
            raise Damaged(f"{log.db.name}: the events do not give the signed root")

    if compress:
        _write(folder / COMPRESSED_EVENTS, _gzipped(pages()))
    else:
        _write(folder / EVENTS, pages())
    _write(folder / PUBLIC_KEY, [f"{first_key}\n".encode()])
    _write(folder / CHECKPOINT, [head.checkpoint.encode()])
    return head.size


def _gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """With no name or time in its header, so that one log always gives the same file."""
    packer = zlib.compressobj(wbits=zlib.MAX_WBITS + 16)
    yield from map(packer.compress, chunks)
    yield packer.flush()


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    with whole_file(path) as file:
        file.writelines(chunks)


def read_evidence(path: Path) -> str:
    """Read a key, checkpoint or receipt, which mail or a shell may have saved in its own way."""
    with path.open("rb") as file:
        data = file.read(2 * _LONGEST_LINE)
        if file.read(1):
            raise BadEvidence(f"it is larger than {len(data) >> 20} MB, so it was not read")
    return data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n").strip() + "\n"


@contextmanager
def scratch_store(*, shared: bool) -> Iterator[Database]:
    """An empty database for `load`. One that other processes can open outlives a `kill -9`."""
    if not shared:
        with closing(SQLite(None)) as db:
            yield db
        return
    with (
        TemporaryDirectory(prefix="pitledger-") as folder,
        closing(SQLite(Path(folder, "bundle.db"), create=True)) as db,
    ):
        db.query("PRAGMA journal_mode = MEMORY")
        db.query("PRAGMA synchronous = OFF")
        yield db


def load(folder: Path, db: Database) -> Log:
    """Fill an empty database with a bundle's lines, unchanged, so that `verify` can check them."""
    path = folder / COMPRESSED_EVENTS
    if not path.exists():
        path = folder / EVENTS
    elif (folder / EVENTS).exists():
        raise BadRecord(
            "ambiguous",
            "{folder} holds both {plain} and {compressed}, so neither was checked",
            "move one of them out",
            folder=folder,
            plain=EVENTS,
            compressed=COMPRESSED_EVENTS,
        )
    try:
        return _load(path, read_evidence(folder / CHECKPOINT), db)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise BadEvidence(f"{path} is cut short or damaged ({error}); copy it again") from None


def _load(path: Path, checkpoint: str, db: Database) -> Log:
    log = Log(db)
    with db.transaction(), gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        start = file.readline(_LONGEST_LINE)
        if start.endswith(b"\r\n") or start.startswith((BOM_UTF8, BOM_UTF16_LE)):
            raise BadRecord(
                "unreadable-file",
                "{path} has been saved again with other line ends or another encoding, "
                "so it was not checked",
                "copy the bundle byte for byte, for example in a zip file",
                path=path,
            )
        file.seek(0)
        create_log(db)
        lines = iter(partial(file.readline, _LONGEST_LINE), b"")
        for page in batches((line.removesuffix(b"\n") for line in lines), PAGE):
            log.append(batch_of(page, log), lambda _: checkpoint)
    if not log.tree.size:
        raise BadEvidence(f"{path} is empty")
    return log


def batch_of(lines: list[bytes], log: Log) -> EventBatch:
    """Make a batch of lines, unchanged. A line that cannot be decoded gets no stream."""
    first, names, firsts = log.tree.size + 1, [""] * len(lines), []
    for place, line in enumerate(lines):
        with suppress(Damaged):
            event = decode(line)
            names[place] = event.stream
            if event.starts_record:
                firsts.append(replace(event, position=first + place))
    ids = EventReader(log).record_ids(firsts)
    return EventBatch(first, names, b"\n".join([*lines, b""]), ids)


def copy(source: Log, db: Database) -> None:
    """Copy a whole log into an empty database, inside the caller's transaction."""
    head, log = source.head(), Log(db)
    create_log(db)
    for rows in source.stored(0, head.size):
        log.append(batch_of([row[3] for row in rows], log), lambda _: head.checkpoint)
