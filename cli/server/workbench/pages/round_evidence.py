"""A round's evidence file: what it will hold, and its download."""

from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import position_in
from cli.server.workbench.visit import Visit
from ledger.evidence.round_file.files import make_file


def offer(visit: Visit) -> PageResponse:
    """The file is always of the ledger as it is now, so that no later correction is left out."""
    log, position = visit.ledger.log, position_in(visit)
    wants_others = visit.asked("others") == "true"
    if visit.asked("format") == "html":
        page, story = make_file(log, position, with_other_rounds=wants_others)
        return visit.download(f"evidence-{story.first.position}.html", page, "text/html")
    _, story = make_file(log, position, with_other_rounds=True)
    others = sum(step.part == "other" for step in story.steps)
    # Most rounds need no other round's events. Only if one does is there a second, shorter file.
    if others and not wants_others:
        _, story = make_file(log, position)
    return visit.page("round_evidence", story=story, others=others)
