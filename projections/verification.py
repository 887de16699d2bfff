"""`verify` and `restore`: nothing in a store or a bundle is trusted until it is derived again."""

from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from msgspec import Struct

from ledger import Ledger, Refusal
from ledger.api import Place, key_file, open_log, require_empty
from ledger.errors import Damaged, Unavailable
from ledger.events import office
from ledger.evidence import bundle
from ledger.evidence.keys import KeyFile
from ledger.evidence.notes import BadEvidence, Checkpoint, b64, verifiers
from ledger.evidence.problems import MOST_PROBLEMS, Problem, locate
from ledger.evidence.retrial import NONSENSE, Retrial, decoded
from ledger.evidence.seal import Hasher, KeyChain
from ledger.money import Currency
from ledger.store import connect
from ledger.store.log import PAGE, Head, Log
from ledger.store.sqlite import SQLite
from projections.folds import FOLDS
from projections.view_checks import ViewCheck

_OWN_WORD = "the ledger's own first event"


class Verdict(Struct):
    """`trusted` says who vouches for `key`, and `checkpoints` gives the sizes of outside ones."""

    ok: bool = False
    position: int = 0
    root: str | None = None
    problems: list[Problem] = []
    warnings: list[str] = []
    key: str | None = None
    trusted: str = _OWN_WORD
    checkpoints: list[int] = []


def verify(
    ledger: Ledger | Place,
    key: Place | None = None,
    *,
    public_key: str | None = None,
    checkpoints: Sequence[str] = (),
) -> Verdict:
    """Check a ledger, which may be too damaged to open. Keys and checkpoints are given as text."""
    if isinstance(ledger, Ledger):
        return _verdict(ledger.pit.log, ledger.keys, public_key, checkpoints)
    keys, log = key_file(ledger, key), open_log(ledger)
    with closing(log.db):
        return _verdict(log, keys, public_key, checkpoints)


def verify_bundle(
    folder: Place,
    *,
    public_key: str | None = None,
    checkpoints: Sequence[str] = (),
    restore_to: Place | None = None,
) -> Verdict:
    """Check an export. If it passes, `restore_to` names a new store to fill with it."""
    with ExitStack() as stack:
        scratch = stack.enter_context(closing(SQLite(None)))
        try:
            stated = bundle.read_evidence(Path(folder) / bundle.PUBLIC_KEY).strip()
            log = bundle.load(Path(folder), scratch)
        except (BadEvidence, OSError) as error:
            return Verdict(problems=[Problem("seal", None, f"this is no whole bundle: {error}")])
        verdict = _verdict(log, None, public_key, checkpoints)
        if any(stated != event.key for event, _ in KeyChain(log).keys[:1]):
            verdict.problems.append(Problem("key", 1, "public.key is not the key of event 1"))
            verdict.ok = False
        if verdict.ok and restore_to is not None:
            db = stack.enter_context(closing(connect(str(restore_to), create=True)))
            with db.transaction():
                require_empty(db)
                bundle.copy(log, db)
        return verdict


def _verdict(
    log: Log, keys: KeyFile | None, public_key: str | None, checkpoints: Sequence[str]
) -> Verdict:
    verdict = Verdict()
    try:
        _examine(log, verdict, keys, public_key, checkpoints)
    except Damaged as damage:
        verdict.problems.append(Problem("seal", None, str(damage).partition("; run")[0]))
    found = sorted(
        verdict.problems, key=lambda p: (p.position is None, p.kind == "view", p.position or 0)
    )
    verdict.problems = [locate(problem, log) for problem in found[:MOST_PROBLEMS]]
    verdict.ok = not found
    return verdict


def _examine(
    log: Log,
    verdict: Verdict,
    keys: KeyFile | None,
    public_key: str | None,
    checkpoints: Sequence[str],
) -> None:
    problems = verdict.problems
    with ExitStack() as stack:
        with log.db.transaction("read"):
            head = log.head()
            counts = {
                table: log.db.query(f"SELECT count(*) FROM {table}")[0][0]
                for table in ("events", "record_ids", "nodes")
            }
            views = [stack.enter_context(closing(ViewCheck(kind, log))) for kind in FOLDS]
        log, verdict.position = log.until(head.size), head.size
        chain = KeyChain(log)
        problems += chain.problems
        if counts["events"] > head.size:
            problems.append(Problem("seal", head.size + 1, "there are events that nobody signed"))
        root = _read_through(log, head, chain, counts, views, problems)
    verdict.root = b64(root) if root else None
    problems += chain.check_head(head, root)
    for note in checkpoints:
        problems += chain.check_outside(note, head.size)
        with suppress(BadEvidence):
            verdict.checkpoints.append(Checkpoint.parse(note).size)
    _weigh_keys(chain, verdict, keys, public_key)


def _read_through(
    log: Log,
    head: Head,
    chain: KeyChain,
    counts: dict[str, int],
    views: list[ViewCheck],
    problems: list[Problem],
) -> bytes | None:
    """Hash, judge and fold every event. Returns the root, if the events are as they were stored."""
    created = chain.keys[0][0] if chain.keys else None
    places = created.places if isinstance(created, office.LedgerCreated) else 2
    hasher, retrial = Hasher(log), Retrial(log, Currency("", places), 0)
    for page, rows in enumerate(log.stored(0, head.size)):
        problems += hasher.check(rows, page * PAGE + 1, min(head.size, (page + 1) * PAGE))
        events = decoded(rows, problems)
        problems += retrial.check(events)
        if len(problems) >= MOST_PROBLEMS or not rows:
            return None
        try:
            for view in views if not problems else ():
                view.take(events)
        except (*NONSENSE, Refusal):
            problems.append(Problem("view", rows[0][0], "the events from here cannot be folded"))
    problems += retrial.finish()
    if not problems:
        problems += [problem for view in views for problem in view.finish(head.size)]
        if retrial.records != counts["record_ids"]:
            problems.append(Problem("index", None, "the index holds ids that no record has"))
    problems += hasher.finish(head, counts["nodes"])
    return hasher.tree.root() if hasher.is_sound else None


def _weigh_keys(
    chain: KeyChain, verdict: Verdict, keys: KeyFile | None, public_key: str | None
) -> None:
    trusted: list[bytes] = []
    if public_key is not None:
        verdict.trusted = "the public key given"
        try:
            trusted = [key.public for key in verifiers(public_key)]
        except BadEvidence as fault:
            verdict.problems.append(Problem("key", None, f"{verdict.trusted} is void: {fault}"))
    elif keys:
        # An auditor has no right to read the signing key, and needs none.
        with suppress(Unavailable):
            trusted = [key.public_key().public_bytes_raw() for key in keys.read()]
            verdict.trusted = f"the key in {keys.path}"
            if keys.is_exposed():
                verdict.warnings.append(f"others can read {keys.path}; chmod 600 it, and rotate")
    if trusted:
        verdict.problems += chain.check_trust(trusted, verdict.trusted)
    known = [key for _, key in chain.keys if key.public in trusted or not trusted]
    verdict.key = str(known[0]) if known else None
    verdict.warnings += [
        f"the signing key was lost and replaced at position {event.position} ({event.reason}); "
        f"no earlier key vouches for {event.key}"
        for event in chain.recoveries()
    ]
