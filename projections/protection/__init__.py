"""Game protection: statistical tests of shoes, bets and payouts. docs/protection.md explains."""
