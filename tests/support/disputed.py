"""A shoe and a hand history with every kind of round that someone may dispute."""

from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, TIE, TWO, WHY, Script

# Player has 5 and draws a 4. Banker has 5 and draws against it. Player wins, 9 to 7.
SIX_CARDS = [
    *(("player", "2H"), ("banker", "KC"), ("player", "3D")),
    *(("banker", "5S"), ("player", "4C"), ("banker", "2S")),
]
# Banker has 4, and must stand against a 9.
MISDRAW = ["4S", "AH", "9D"], ["KC", "4S", "5H"]

HISTORY = """\
id,table,round,player,banker,patron,on,amount,net
h1,L1,R-16,9H KD,2C 3S,FIRST,player,10,10
h2,L1,R-17,2 3,8 Q,P1,banker,200,190
h3,L1,R-17,2 3,8 Q,P2,tie,5,0
h4,L1,R-18,4S AH 9D,KC 4S 5H,P1,player,10,-10
h5,L1,R-19,7H JD,3C 4S,,,,
"""


def table_log():
    """It has a misdraw, so import it with `--quarantine`."""
    send = Script(None).open(rules={"commission_due": "marked", "min": "5", "max": "5000"})
    send("staff", dealer="D1", supervisor="S1")
    send("bet", id="early", round=1, on="player", amount="77.77", patron="EARLIER")
    send.deal(1, PLAYER_WINS)

    # Round 2 is dealt card by card, and mended afterwards.
    send("staff", dealer="D2")
    send("bet", id="big", round=2, on="banker", amount="1500", patron="P1", seat="3")
    send("bet", id="withdrawn", round=2, on="tie", amount="25", patron="P2", tender="cash")
    send("cancel_bet", bet="withdrawn")
    send("bet", id="small", round=2, on="player", amount="40", patron="P2")
    send("staff", dealer="D3")
    for place, (hand, card) in enumerate(SIX_CARDS):
        send("card", round=2, hand=hand, card=card)
        if place == 1:
            send("cut_card")
            send("irregularity", round=2, reason="a card fell face up", cards=["6D"])
            send("burn", cards=["8C"], hidden=1)

    # Round 3 is in play when a payout of round 1 is stated.
    send("bet", round=3, on="banker", amount="100", patron="P3")
    send("payout", bet="early", net="88.88")
    send.deal(3, BANKER_WINS)

    send("bet", round=4, on="tie", amount="10", patron="P4")
    send.deal(4, TIE)
    send("void_round", round=4, reason="dealt from the wrong shoe", signed=TWO, cards=["7C"])

    send("bet", round=5, on="banker", amount="500", patron="P5")
    send.deal(5, MISDRAW)
    send("bet", round=6, on="player", amount="60", patron="P6")
    send.deal(6, PLAYER_WINS)
    send.deal(7, MISDRAW)

    # With a 9 for Player's third card, Banker stands on 5 and wins 5 to 4.
    cards = {"player": ["2H", "3D", "9C"], "banker": ["KC", "5S"]}
    send("correct_round", shoe="1", day=DAY, round=2, **cards, **WHY)
    send("payout", bet="big", net="1425", commission="75")
    send("correct", of="small", patron="P9", table=None, **WHY)

    send("bet", round=8, on="player", amount="80", patron="P8")
    send("card", round=8, hand="player", card="AS")
    return send.jsonl()
