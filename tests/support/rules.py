"""The game again, slowly and literally, from its published rules. It imports nothing of ours."""

from fractions import Fraction
from math import ceil, floor

RANKS = "A23456789TJQK"
WAGERS = [
    *("player", "banker", "tie", "player_pair", "banker_pair"),
    *("dragon7", "panda8", "lucky6", "player_bonus", "banker_bonus"),
]


def points(*cards):
    return sum("A23456789".find(card[0]) + 1 for card in cards) % 10


def banker_draws(has, third):
    """`third` is the value of Player's third card, or None if Player stood."""
    if third is None:
        return has <= 5
    return (
        has <= 2
        or (has == 3 and third != 8)
        or (has == 4 and 2 <= third <= 7)
        or (has == 5 and 4 <= third <= 7)
        or (has == 6 and 6 <= third <= 7)
    )


def play(cards):
    """Player's and Banker's hands, from an iterator of cards."""
    first, second, third, fourth = (next(cards) for _ in range(4))
    player, banker = [first, third], [second, fourth]
    if points(*player) < 8 and points(*banker) < 8:
        if points(*player) <= 5:
            player.append(next(cards))
        if banker_draws(points(*banker), points(player[2]) if len(player) == 3 else None):
            banker.append(next(cards))
    return player, banker


def odds(on, player, banker, rules):
    """What one unit wins, or -1."""
    p, b, variant = points(*player), points(*banker), rules.get("variant", "standard")
    hand, lead = (player, p - b) if on.startswith("player") else (banker, b - p)
    if on == "banker" and b > p and variant == "no-commission" and b == 6:
        return Fraction(1, 2)
    if on == "banker" and b > p and variant == "ez" and b == 7 and len(banker) == 3:
        return 0
    if on in ("player", "banker"):
        return (lead > 0) - (lead < 0)
    if on.endswith("_bonus"):
        if len(hand) == 2 and points(*hand) >= 8 and lead >= 0:
            return 1 if lead else 0
        return {9: 30, 8: 10, 7: 6, 6: 4, 5: 2, 4: 1}.get(lead, -1)
    wins, pays = {
        "tie": (p == b, rules.get("tie_pays", 8)),
        "dragon7": (b > p and b == 7 and len(banker) == 3, 40),
        "panda8": (p > b and p == 8 and len(player) == 3, 25),
        "lucky6": (b > p and b == 6, 12 if len(banker) == 2 else 20),
    }.get(on, (hand[0][0] == hand[1][0], 11))
    return pays if wins else -1


def settle(on, cents, player, banker, rules):
    """The commission, and the patron's net after it, in cents."""
    won = floor(odds(on, player, banker, rules) * cents + Fraction(1, 2))
    if on != "banker" or won <= 0 or rules.get("variant", "standard") != "standard":
        return 0, won
    exact = won * Fraction(rules.get("commission", "0.05"))
    step = Fraction(rules.get("commission_step", 0)) * 100
    commission = int(min(won, ceil(exact / step) * step) if step else floor(exact + Fraction(1, 2)))
    return commission, won - commission


def dollars(cents):
    return f"{'-' * (cents < 0)}{abs(cents) // 100}.{abs(cents) % 100:02}"
