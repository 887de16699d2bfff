"""Checks a bundle by the manual's pages on evidence and events alone. It imports none of ours."""

import json
import sys
from base64 import b64decode, b64encode
from collections import defaultdict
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


def taken_back(event):
    runs = event.get("positions", ()) if name_of(event) in ("import.voided", "void.undone") else ()
    return {at for first, last in runs for at in range(first, last + 1)}


def check_play(events):
    """Every result and settlement follows from the cards. Returns the number of settlements."""
    rules, rounds, settled = {}, defaultdict(dict), 0
    gone = {at for event in events for at in taken_back(event)}
    for event in events:
        type, stream = event["type"], event["stream"]
        if event["position"] in gone and type != "hand.imported.1":
            continue
        if "rules" in event and type != "round.placed.1":
            rules[stream] = event["rules"]
        if type == "shoe.attended.1" and rounds[stream]:
            last = rounds[stream][max(rounds[stream])]
            if not (last["player"] or last["is_passed"]):
                last["rules"] = rules[stream]
        if "round" not in event or type == "card.unread.1":
            continue
        fresh = {"player": [], "banker": [], "rules": rules.get(stream), "is_passed": False}
        round = rounds[stream].setdefault(event["round"], fresh)
        if type == "round.placed.1":
            round["is_passed"] |= event.get("placed", {}).get("late", False)
            if not round["player"]:
                round["rules"] = event.get("rules", rules[stream])
        elif type.startswith(("round.left.", "round.misdealt.", "round.voided.")):
            round["is_passed"] = True
        elif type == "card.dealt.1":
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


AUDITORS = [
    *("record.voided", "record.corrected", "round.corrected", "round.voided.2", "slip.spoiled"),
    *("marker.written_off", "hold.released", "hold.dismissed"),
    *("import.voided", "import.restored", "void.undone"),
]
FOR_TABLES = ["payout.stated", "gap.reported"]
OFFICES = ["exception.explained", "day.closed"]
GRANTS = ["user.added", "user.roles_set", "user.password_reset", "user.enabled", "controls.set"]
GRANTS += ["token.made"]
COMPLIANCE = ["thresholds.set", "filer.set", "ctr.filed", "amendment.ordered", "case.sealed"]
COMPLIANCE += ["erasure.allowed", "patrons.distinguished", "party.named"]
COMPLIANCE += ["batch.sent", "identity.chosen"]
TWO_WHEN_ON = [*AUDITORS, *GRANTS, "patron.linked", "thresholds.set", "credit.limit_set"]
TWO_WHEN_ON += ["erasure.allowed", "patrons.distinguished"]
ON_ACCOUNT = "marker_payment", "credit_advance", "deposit", "withdrawal"
RESTATED = {"amount", "to_table", "signers", "tender", "to_time", "to_day", "chip_set", "sets"}
ENVELOPE = [
    "position",
    "stream",
    "version",
    "recorded_at",
    "sender",
    "day",
    "clock_day",
    "events",
    "proof",
]
ADDED = [
    "placed",
    "bet",
    "table",
    "target",
    "filed_day",
    "round",
    "patron",
    "balance",
    "shoe",
    "dealer",
    "supervisor",
    "owed",
    *("positions", "played", "file", "records", "later", "staying"),
]


def name_of(event):
    return event["type"].removesuffix(".1")


def roles_for(act, target):
    shared = "patron.linked", "ctr.filed", "batch.written", "amendment.ordered"
    shared += "patrons.distinguished", "party.named", "batch.sent"
    if name_of(act) in ("record.voided", "record.corrected"):
        is_secret = name_of(target) == "cage.cash" and target["kind"] not in ON_ACCOUNT
        is_cash = name_of(target) in ("cage.cash", "buy_in.taken", "record.held")
        is_unnamed = (is_cash or target.get("tender") == "cash") and "patron" not in target
        if is_secret or (is_unnamed and "patron" in act and RESTATED.isdisjoint(act)):
            return {"auditor", "compliance"}
    if name_of(target) == "record.held":
        target = json.loads(target["content"])
        shared += ("cage.cash", "thresholds.set", "filer.set", "record.voided", "record.corrected")
    if name_of(act) == "patron.linked" or name_of(target) in shared:
        return {"auditor", "compliance"}
    if name_of(act) in (*GRANTS, "user.disabled", "token.revoked"):
        return {"admin"}
    if name_of(act) in COMPLIANCE:
        return {"compliance"}
    audited = *AUDITORS, *OFFICES, *FOR_TABLES, "credit.limit_set"
    return {"auditor" if name_of(act) in audited else "clerk"}


def approving_roles(act, target, proposer, roles, disabled):
    own, name = roles_for(act, target), name_of(act)
    if own == {"clerk"}:
        is_secret = name == "cage.cash" and act["kind"] not in ON_ACCOUNT
        return own | {"compliance" if is_secret else "auditor"}
    admins = {user for user in roles if "admin" in roles[user]} - disabled
    if name in GRANTS[:4] and act["user"] != proposer and admins <= {proposer, act["user"]}:
        had = roles.get(act["user"], set())
        if set(act["roles"]) == had | {"admin"} != had if "roles" in act else "admin" in had:
            return own | {"auditor", "compliance"}
    return own


def check_people(events):
    """Every signature is its user's, and what follows it is what was signed."""
    keys, roles, disabled, controls, waiting, firsts, seen = {}, {}, set(), {}, {}, {}, set()
    holds, codes, due, went, is_restoring = {}, {}, None, set(), False

    def what(event):
        return event.get("source"), event["record"], event.get("fingerprint")

    def check_key(event, verb, proposal, text, key=None):
        user = event["user"]
        lines = "pitledger act v1", events[0]["origin"], verb, user, str(proposal), text, ""
        key = Ed25519PublicKey.from_public_bytes(b64decode(key or keys[user]))
        key.verify(b64decode(event["signature"]), "\n".join(lines).encode())

    def check_signature(event, verb, proposal, text, act, proposer=None):
        check_key(event, verb, proposal, text)
        user, of = event["user"], act.get("of", {"id": None})
        named = of.get("source", ""), of["id"]
        target = firsts.get(named) or holds.get(named, {"type": ""})
        is_own = name_of(act) == "user.password_changed" and act["user"] == user
        wanted = roles_for(act, target)
        if proposer:
            wanted = approving_roles(act, target, proposer, roles, disabled)
        assert user not in disabled and (is_own or roles[user] & wanted)
        return target

    for event in events:
        name, dual = name_of(event), controls.get("dual_control") == "on"
        if "events" in event:
            assert firsts.setdefault((event.get("source", ""), event["record"]), event) is event
        if gone := taken_back(event):
            went |= {what(first) for first in firsts.values() if first["position"] in gone}
            firsts = {id: first for id, first in firsts.items() if first["position"] not in gone}
        if name == "record.held":
            holds[event["of"].get("source", ""), event["of"]["id"]] = event
        assert bool(due) == ("proof" in event)
        if due:
            act, proof, signed = due
            assert (event["proof"], event.get("clock_day", event.get("day"))) == (proof, act["day"])
            act |= {"signed": signed} if name in AUDITORS + OFFICES else {}
            assert all(event[field] == act[field] for field in act if field != "day")
            assert set(event) - set(act) <= {*ENVELOPE, *ADDED}
        elif name == "user.password_changed":
            raise AssertionError
        elif is_restoring and what(event) in went:
            pass
        elif dual and name in (*TWO_WHEN_ON, *OFFICES, "user.disabled", "case.sealed"):
            assert name not in (*GRANTS, "user.disabled") and event["sender"] in controls.get(
                "trusted", ()
            )
        due = None
        is_restoring = name == "import.restored" or (is_restoring and name != "file.imported")
        if name in ("act.signed", "act.proposed"):
            act, is_proposal = json.loads(event["content"]), name == "act.proposed"
            verb, follows = "propose" if is_proposal else "sign", event.get("follows", 0)
            check_signature(event, verb, follows, event["content"], act)
            id = act.get("source"), act["record"], follows
            assert id not in seen
            seen.add(id)
            if is_proposal:
                waiting[event["position"]] = event
            else:
                assert name_of(act) not in (TWO_WHEN_ON + FOR_TABLES if dual else AUDITORS)
                due = act, event["position"], {"auditor": event["user"]}
        elif name == "act.approved":
            proposal = waiting.pop(event["proposal"])
            act, users = json.loads(proposal["content"]), (event["user"], proposal["user"])
            text = proposal["content"]
            assert ("half" in event) == ("halves" in act)
            if "half" in event:
                text, act["halves"] = f"{text}\n{event['half']}", [*act["halves"], event["half"]]
            target = check_signature(event, "approve", event["proposal"], text, act, users[1])
            assert act.get("user") != users[0] or "admin" in roles[users[0]]
            assert users[0] != users[1] and target.get("sender") != f"user:{users[0]}"
            assert users[1] not in disabled and roles[users[1]] & roles_for(act, target)
            due = act, event["proposal"], dict(zip(("approver", "proposer"), users, strict=True))
        elif name == "act.rejected":
            check_key(event, "reject", event["proposal"], event.get("reason", ""))
            del waiting[event["proposal"]]
        elif name == "controls.set":
            controls |= event
        elif event["stream"] == "access":
            user = event["user"]
            if name == "user.enrolled":
                code = codes[user]
                for half, signature in zip(code["halves"], event["signatures"], strict=True):
                    signed = event | {"signature": signature}
                    check_key(signed, "enrol", code["position"], event["key"], half)
            if "key" in event:
                keys[user], codes[user] = event["key"], event
            roles[user] = (
                {"admin"} if name == "admin.recovered" else set(event.get("roles") or roles[user])
            )
            if name == "user.disabled":
                disabled.add(user)
            elif name in ("user.enabled", "admin.recovered"):
                disabled.discard(user)
    assert not due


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
    check_people(events)
    return len(lines), check_play(events)


if __name__ == "__main__":
    print(*check(Path(sys.argv[1])))
