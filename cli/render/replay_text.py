"""Writes a replay as text for the terminal, round by round."""

from collections.abc import Iterator

import click

from cli.render.roads import is_mispaid
from cli.render.text import plain, readable
from projections import Report
from projections.reports.sheet import ReportRow

SUIT_SIGNS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}
_COLOURS = {"player": "blue", "banker": "red", "tie": "green"}


def face(card: str) -> str:
    return card[0].replace("T", "10") + SUIT_SIGNS.get(card[1:], "")


def verdict(row: ReportRow) -> str:
    if row["misdraws"] and not row["winner"]:
        return "Misdeal: no result"
    totals = sorted((row["player_total"] or 0, row["banker_total"] or 0), reverse=True)
    words = {None: "Not finished", "void": "Void", "tie": f"Tie at {totals[0]}"}
    return words.get(row["winner"]) or f"{row['winner'].title()} wins, {totals[0]} to {totals[1]}"


def title(row: ReportRow) -> str:
    parts = {"Table": row["table"], "shoe": row["shoe"], "round": row["round"]}
    parts |= {"": row["at"] and readable(row["at"], "time")}
    parts |= {"dealer": row["dealer"], "supervisor": row["supervisor"]}
    return " · ".join(f"{n} {plain(v)}".strip() for n, v in parts.items() if v is not None)


def tell(report: Report, width: int) -> Iterator[str]:
    for row in report.rows:
        yield click.style(title(row), bold=True) + click.style(f"  #{row['position']}", dim=True)
        if row["run"]:
            yield click.style(f"  {plain(row['run'])}", fg="cyan", bold=True)
        for bet in row["bets"]:
            tender = " in cash" if bet["tender"] == "cash" else ""
            if "chip_set" in bet:
                tender = f" in {plain(bet['chip_set'])} chips"
            yield f"  {_who(bet)} bets {readable(bet['amount'])}{tender} on {bet['on']}"
        for number, dealt in enumerate(row["cards"], 1):
            hand = click.style(dealt["hand"].title(), fg=_COLOURS[dealt["hand"]])
            # The first four cards are always dealt, so their rule is of little interest.
            rule = click.style(dealt["rule"], dim=number <= 4)
            yield f"  {hand} {face(dealt['card']):>3}  = {dealt['total']}   {rule}"
        yield from (f"{'':19}{rule}" for rule in row["stands"])
        misdraws = [line for misdraw in row["misdraws"] for line in _misdraw(misdraw)]
        if not row["winner"]:
            yield from misdraws
        yield "  " + click.style(verdict(row), fg=_COLOURS.get(row["winner"]), bold=True)
        yield from (click.style(f"  {plain(note)}", fg="yellow") for note in row["notes"])
        yield from (click.style(f"  {plain(hold['what'])}", fg="red") for hold in row["held"])
        yield from (f"  {_who(bet)} on {bet['on']}: {_paid(bet)}" for bet in row["bets"])
        if row["winner"]:
            yield from misdraws
        yield ""


def _misdraw(misdraw: ReportRow) -> Iterator[str]:
    heading = click.style("  MISDRAW, NOT PLAY. As reported:", fg="red", bold=True)
    yield heading + click.style("".join(f"  #{at}" for at in misdraw["positions"]), dim=True)
    for hand in ("player", "banker"):
        yield f"    {hand.title()}  {' '.join(map(face, misdraw[hand])) or 'no card'}"
    if misdraw["stated_winner"]:
        yield f"    Stated winner: {misdraw['stated_winner'].title()}"
    yield f"    Rule broken: {plain(misdraw['rule'])}"


def _who(bet: ReportRow) -> str:
    return plain(bet["patron"] or (f"Seat {bet['seat']}" if bet["seat"] else "Someone"))


def _paid(bet: ReportRow) -> str:
    text = str(bet["result"] or "not settled")
    if bet["net"]:
        text += f" {readable(abs(bet['net']))}"
    if bet["commission"]:
        text += f" after {readable(bet['commission'])} commission"
    if bet["net"] is None and bet["paid"] is not None:
        text += f"; the table paid {readable(bet['paid'])}"
    elif is_mispaid(bet):
        text += click.style(f"; but the table paid {readable(bet['paid'])}", fg="red", bold=True)
    return text
