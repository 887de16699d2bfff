"""Wrong passwords shut a user out only at the address from which they came."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from ledger import Refusal, Session
from tests.support.browsing import Visitor
from tests.support.people import PASSWORD, Staff

STRANGER, OFFICE = "203.0.113.7", "198.51.100.2"


@pytest.fixture
def servers(passwords, stored, db, key, serve):
    Staff(stored).dual_control()
    return [serve(db, key, "--trusted-proxy", "127.0.0.1", PAGE_NICENESS=0) for _ in "12"]


def code(server, user, password, address):
    headers = {"x-forwarded-for": address}
    answer = server.http.get(f"{server.url}/v1/checkpoint", auth=(user, password), headers=headers)
    return "ok" if answer.status_code == 200 else answer.json()["code"]


def sign_in(server, user, password, address):
    visitor = Visitor(server)
    visitor.http.headers["x-forwarded-for"] = address
    return visitor.send(visitor.get("/sign-in"), follow=False, user=user, password=password)


def test_a_stranger_locks_out_only_the_stranger(servers, stored):
    one, other = servers
    # This user shares the stranger's address, as behind one router.
    assert code(one, "auditor", PASSWORD, STRANGER) == "ok"
    for user in ("admin", "admin2", "nobody"):
        tried = [code(server, user, "a guess", STRANGER) for server in [one, other] * 4]
        assert tried == ["wrong-password"] * 5 + ["locked-out"] * 3
    assert code(one, "admin", PASSWORD, STRANGER) == "locked-out"
    assert "locked out" in sign_in(other, "admin", PASSWORD, STRANGER).text
    assert code(one, "admin", PASSWORD, OFFICE) == "ok"
    assert sign_in(other, "admin2", PASSWORD, OFFICE).status == 303
    assert Session.sign_in(stored, "admin", PASSWORD).roles == {"admin"}
    assert code(one, "admin", PASSWORD, STRANGER) == "locked-out"
    # One address cannot try a common password on every user.
    assert {code(one, f"user{n}", "a guess", STRANGER) for n in range(5)} == {"wrong-password"}
    assert code(one, "clerk", PASSWORD, STRANGER) == "too-many-attempts"
    assert sign_in(other, "clerk", PASSWORD, STRANGER).status == 429
    assert code(one, "auditor", PASSWORD, STRANGER) == "ok"
    assert "nobody" not in str(stored.database.query("SELECT * FROM guesses"))


def test_guesses_at_once_gain_nothing(servers):
    def guess(number):
        server, headers = servers[number % 2], {"x-forwarded-for": STRANGER}
        with httpx.Client(trust_env=False, timeout=90, headers=headers) as http:
            return http.get(f"{server.url}/v1/checkpoint", auth=("admin", "no")).json()["code"]

    with ThreadPoolExecutor(12) as threads:
        assert list(threads.map(guess, range(12))).count("wrong-password") == 5


def test_the_addresses_of_one_ipv6_network_count_as_one(passwords, ledger):
    def refusal(address, password="a guess"):
        with pytest.raises(Refusal) as raised:
            Session.sign_in(ledger, "admin", password, address=address)
        return raised.value.code

    Staff(ledger)
    assert {refusal(f"2001:db8::{n}") for n in range(5)} == {"wrong-password"}
    assert refusal("2001:db8::ffff", PASSWORD) == "locked-out"
    assert Session.sign_in(ledger, "admin", PASSWORD, address="2001:db8:0:1::1").user == "admin"
