"""Version 2 of the cage feed: version 1, with signers, replies to requests, and credit."""

from projections.cage_feed import schema_v1 as v1
from projections.cage_feed.schema_v1 import Data, Money, OtherSource, Signed


class SignedOpenerData(v1.OpenerData, kw_only=True):
    signed: Signed | None = None


class SignedCloserData(v1.SumData, kw_only=True):
    signed: Signed | None = None


class SignedCountData(v1.CountData, kw_only=True):
    signed: Signed | None = None


class SignedIssueData(v1.IssueData, kw_only=True):
    signed: Signed | None = None


class SignedRepaymentData(v1.RepaymentData, kw_only=True):
    signed: Signed | None = None


class SignedTransferData(v1.TransferData, kw_only=True):
    signed: Signed | None = None


class ReplyData(Data, kw_only=True):
    request: str | OtherSource
    reason: str | None = None


class LimitData(Data, kw_only=True):
    patron: str
    limit: Money
    from_day: str | None = None
    signed: Signed | None = None


class WriteOffData(Data, kw_only=True):
    marker: str
    amount: Money
    kind: str
    reason: str
    signed: Signed


SHAPES: dict[str, type[Data]] = v1.SHAPES | {
    "open_table": SignedOpenerData,
    "close_table": SignedCloserData,
    "count": SignedCountData,
    "issue_marker": SignedIssueData,
    "repay_marker": SignedRepaymentData,
    "transfer_marker": SignedTransferData,
    "acknowledge_request": ReplyData,
    "decline_request": ReplyData,
    "set_credit_limit": LimitData,
    "write_off": WriteOffData,
}
