"""Serving beyond loopback, and whose address a request is taken to come from."""

import asyncio
from ipaddress import ip_network

import httpx
import pytest
from starlette.responses import Response

from cli.server.proxies import OnlyThroughProxies
from tests.support.server import eventually


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0"])
def test_beyond_loopback_it_needs_tls_or_a_proxy(pitledger, house, host):
    said = pitledger("serve", "--host", host, "--port", "0", status=2).stderr
    assert "--tls-cert" in said and "--trusted-proxy" in said


@pytest.mark.parametrize("everyone", ["0.0.0.0/0", "::/0"])
def test_not_everyone_can_be_a_trusted_proxy(pitledger, house, everyone):
    assert "anyone" in pitledger("serve", "--trusted-proxy", everyone, status=2).stderr


@pytest.mark.parametrize(
    ("peer", "path", "status"),
    [
        ("192.0.2.1", "/", 200),
        ("127.0.0.1", "/", 200),
        ("192.0.2.2", "/", 403),
        ("2001:db8::1", "/v1/records", 403),
        ("192.0.2.2", "/healthz", 200),
    ],
)
def test_without_tls_nobody_goes_round_the_proxy(peer, path, status):
    async def ask():
        app = OnlyThroughProxies(Response(), [ip_network("192.0.2.1")])
        in_memory = httpx.ASGITransport(app, client=(peer, 1))
        async with httpx.AsyncClient(transport=in_memory, base_url="http://pit") as client:
            return await client.get(path, headers={"x-forwarded-for": "192.0.2.1"})

    assert asyncio.run(ask()).status_code == status


def clients_logged(server, *requests):
    for lines in requests:
        headers = [("x-forwarded-for", line) for line in lines]
        server.http.get(server.url + "/v1/checkpoint", headers=headers)

    def refused():
        return [line["client"] for line in server.log() if line.get("status") == 401]

    eventually(lambda: len(refused()) == len(requests))
    return refused()


def test_the_client_is_whom_the_proxy_saw_and_not_whom_it_claims_to_be(house, serve):
    server = serve(house.database.address, None, "--trusted-proxy", "127.0.0.1")
    forged, real = "198.51.100.9", "203.0.113.7"
    requests = [f"{forged}, {real}"], [forged, real], [f"127.0.0.1, {real}"], [f"{real}:5123"]
    assert clients_logged(server, *requests) == [real] * 4


def test_with_no_proxy_named_no_header_is_believed(house, serve, monkeypatch):
    monkeypatch.setenv("FORWARDED_ALLOW_IPS", "*")
    server = serve(house.database.address, None)
    assert clients_logged(server, ["203.0.113.7"]) == ["127.0.0.1"]
