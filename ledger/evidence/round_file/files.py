"""Makes an evidence file from a log, and checks one with no log."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from ledger.errors import Damaged
from ledger.evidence.round_file.contents import proved_events, trusted_key
from ledger.evidence.round_file.gather import gather, utc_offset
from ledger.evidence.round_file.page import read_page, write_page
from ledger.evidence.round_file.story import Story, tell
from ledger.signing.notes import BadEvidence, Checkpoint, Verifier
from ledger.store.log import Log

# A browser that saves a page as it is displayed drops the line break between these tags.
_SAVED_BY_A_BROWSER = '<html lang="en"><head>'


class CheckedFile(NamedTuple):
    story: Story
    checkpoint: Checkpoint
    signer: str
    trusted: Verifier
    """The given key that signed it, or that endorsed the signer."""


def make_file(log: Log, position: int, *, with_other_rounds: bool = False) -> tuple[bytes, Story]:
    """The file of the round that the event at `position` names, and what it says."""
    contents = gather(log, position, with_other_rounds=with_other_rounds)
    try:
        story = tell(contents, *proved_events(contents))
    except BadEvidence as fault:
        raise Damaged(f"{log.db.name}: the round cannot be proved, as {fault}") from None
    return write_page(contents, story).encode(), story


def check_file(page: str, keys: Sequence[Verifier]) -> CheckedFile:
    """Raises `BadEvidence` unless the page is exactly the one that its proved events give."""
    contents = read_page(page)
    created, events = proved_events(contents)
    trusted = trusted_key(contents.key, events, keys)
    story = tell(contents, created, events)
    _require_same(page, write_page(contents, story))
    if contents.utc_offset != utc_offset(created.timezone, story.first):
        story.gaps.append(
            f"The page gives times at {story.words.clock}. By this computer's tables, that was "
            f"not the time on the clocks of {created.timezone}. Convert them before you use them."
        )
    return CheckedFile(story, Checkpoint.parse(contents.checkpoint), contents.key, trusted)


def _require_same(page: str, proved: str) -> None:
    lines = zip_longest(page.split("\n"), proved.split("\n"), fillvalue="")
    for number, (shown, right) in enumerate(lines, 1):
        if shown == right:
            continue
        if _SAVED_BY_A_BROWSER in page:
            raise BadEvidence(
                "a browser has saved it again, which rewrites a page, so what it shows cannot be "
                "checked; ask for the file as it was made, and copy it without opening it"
            )
        if page.split() == proved.split():
            raise BadEvidence(
                f"its spacing or line breaks were changed, from line {number}, as mail or an "
                "editor may do; ask for the file as it was made, for example in a zip file"
            )
        same = next(at for at, (a, b) in enumerate(zip_longest(shown, right)) if a != b)
        start = max(same - 30, 0)
        raise BadEvidence(
            f"the page is not the one that its events prove: line {number} has "
            f"“{shown[start : same + 50]}” in place of “{right[start : same + 50]}”; "
            "ask for the file as it was made"
        )
