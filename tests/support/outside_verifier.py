"""Checks a bundle by docs/evidence.md and docs/events.md alone. It imports nothing of ours."""

import json
import sys
from base64 import b64decode, b64encode
from fractions import Fraction
from hashlib import sha256
from math import ceil, floor
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


def tree_hash(entries):
    if len(entries) == 1:
        return sha256(b"\0" + entries[0]).digest()
    split = 1
    while split * 2 < len(entries):
        split *= 2
    return sha256(b"\1" + tree_hash(entries[:split]) + tree_hash(entries[split:])).digest()


def signed_text(note, key):
    name, key_id, encoded = key.split("+", 2)
    raw = b64decode(encoded)
    assert raw[0] == 1 and sha256(name.encode() + b"\n" + raw).hexdigest()[:8] == key_id
    text, signatures = note.rsplit("\n\n", 1)
    [signature] = [
        signature[4:]
        for line in signatures.splitlines()
        if line.split(" ")[:2] == ["—", name]
        and (signature := b64decode(line.split(" ")[2]))[:4].hex() == key_id
    ]
    Ed25519PublicKey.from_public_bytes(raw[1:]).verify(signature, (text + "\n").encode())
    return text + "\n"


def points(hand):
    return sum("A23456789".find(card[0]) + 1 for card in hand) % 10


def facts(player, banker):
    p, b = points(player), points(banker)
    winner, hand = ("player", player) if p > b else ("banker" if b > p else "tie", banker)
    true = {winner, f"{winner} on {max(p, b)}", f"{winner} by {abs(p - b)}"}
    true.add(f"{winner} on {max(p, b)} with {len(hand)} cards")
    if max(p, b) >= 8 and len(player) == len(banker) == 2:
        true.add(f"{winner} natural")
    hands = {"player": player, "banker": banker}
    return true | {f"{name} pair" for name, cards in hands.items() if cards[0][0] == cards[1][0]}


def net(bet, rules, true):
    odds = next((Fraction(odds) for fact, odds in rules["pays"][bet["on"]] if fact in true), -1)
    won = floor(bet["amount"] * odds + Fraction(1, 2))
    if bet["on"] != "banker" or won <= 0:
        return won
    share, step = won * Fraction(rules["commission"]), rules["commission_step"]
    return won - (min(won, ceil(share / step) * step) if step else floor(share + Fraction(1, 2)))


def check_play(events):
    """Every result and settlement follows from the cards. Returns the number of settlements."""
    rules, rounds, settled = {}, {}, 0
    for event in events:
        type, stream = event["type"], event["stream"]
        if "rules" in event:
            rules[stream] = event["rules"]
        fresh = {"player": [], "banker": [], "rules": rules.get(stream)}
        round = rounds.setdefault((stream, event.get("round")), fresh)
        if type == "card.dealt.1":
            round[event["hand"]].append(event["card"])
        elif type == "round.corrected.1":
            round |= {"player": event["player"], "banker": event["banker"]}
        elif type == "round.decided.1":
            assert event["winner"] in facts(round["player"], round["banker"])
        elif type == "bet.settled.1" and event["result"] != "void":
            true = facts(round["player"], round["banker"])
            assert event["net"] == net(events[event["bet"] - 1], round["rules"], true)
            settled += 1
    return settled


def check(folder):
    lines = (folder / "events.jsonl").read_bytes().split(b"\n")[:-1]
    events, key = list(map(json.loads, lines)), (folder / "public.key").read_text().strip()
    assert (events[0]["type"], events[0]["key"]) == ("ledger.created.1", key)

    def checkpoint(size):
        return f"{events[0]['origin']}\n{size}\n{b64encode(tree_hash(lines[:size])).decode()}\n"

    versions = {}
    for position, event in enumerate(events, 1):
        versions[event["stream"]] = versions.get(event["stream"], 0) + 1
        assert (event["position"], event["version"]) == (position, versions[event["stream"]])
        if event["type"] == "key.rotated.1":
            handover = f"pitledger key rotation v1\n{checkpoint(position - 1)}{event['key']}\n"
            assert signed_text(event["endorsement"], key) == handover
            key = event["key"]
        elif event["type"] == "key.recovered.1":
            assert signed_text(event["checkpoint"], key) == checkpoint(position - 1)
            key = event["key"]
    note = (folder / "checkpoint").read_text("utf-8")
    assert signed_text(note, key) == checkpoint(len(lines))
    return len(lines), check_play(events)


if __name__ == "__main__":
    print(*check(Path(sys.argv[1])))
