"""What the events add up to."""

from projections.feeds import feed
from projections.folds import catch_up, rebuild
from projections.replays import replay
from projections.reports import report
from projections.sheet import Report
from projections.trails import trail
from projections.verification import Verdict, verify, verify_bundle

__all__ = [
    "Report",
    "Verdict",
    "catch_up",
    "feed",
    "rebuild",
    "replay",
    "report",
    "trail",
    "verify",
    "verify_bundle",
]
