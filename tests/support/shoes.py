"""Shuffles and deals whole shoes, for tests of game protection."""

from random import Random

from ledger.baccarat.cards import DECK
from ledger.baccarat.drawing import due, outcome
from tests.support.records import DAY, Script


def shuffled(seed):
    return Random(seed).sample(DECK * 8, 416)


def dealt(order, most=79):
    """The Player's and the Banker's cards of each round."""
    cards, rounds = list(reversed(order)), []
    while len(cards) > 6 and len(rounds) < most:
        hands = {"player": [], "banker": []}
        while hand := due(hands["player"], hands["banker"]):
            hands[hand].append(cards.pop())
        rounds.append((hands["player"], hands["banker"]))
    return rounds


def winner(hands):
    return outcome(*hands).winner


def play(ledger, table, orders, day=DAY, bets=None, after=None, dealers=("D1",), most=79):
    """One opening with a shoe for each order, dealt by the dealers in turn.

    `bets(rounds so far, the coming hands, dealer)` lists patron, wager and amount. `after(send,
    round number, hands, bet ids by patron)` may send more once the cards are out.
    """
    send = Script(None, table, f"{day}T10:00:00")
    send("open_table", amount="1000")
    for shoe, order in enumerate(orders):
        send("staff", dealer=(dealer := dealers[shoe % len(dealers)]), supervisor="S1")
        send("shuffle", shoe=str(shoe + 1), decks=8)
        for before, hands in enumerate(rounds := dealt(order, most)):
            ids = {
                patron: send("bet", round=before + 1, patron=patron, on=on, amount=str(amount))
                for patron, on, amount in (bets(rounds[:before], hands, dealer) if bets else ())
            }
            send.deal(before + 1, hands)
            if after:
                after(send, before + 1, hands, ids)
        send("end_shoe")
    send("close_table", amount="1000")
    ledger.submit([record | {"source": f"{table} {day}"} for record in send.sent])
