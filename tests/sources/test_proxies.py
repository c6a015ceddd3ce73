import os
import socket
import threading
from contextlib import contextmanager

import pytest
from helpers import assert_refused, run
from server import Paper

import pubsift


@pytest.fixture(autouse=True)
def no_other_proxy(no_real_services, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@contextmanager
def listening(serve, connections):
    def accept():
        for _ in range(connections):
            with listener.accept()[0] as client:
                serve(client)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=accept, daemon=True)).start()
        yield f"socks5://127.0.0.1:{listener.getsockname()[1]}"
        thread.join(10)
        assert not thread.is_alive()


def test_requests_go_through_a_socks_proxy(server, monkeypatch):
    def relay(client):
        client.recv(100)
        client.sendall(b"\5\0")  # no password is needed
        port = int.from_bytes(client.recv(100)[-2:])
        client.sendall(b"\5\0\0\1" + bytes(6))  # connected
        with socket.create_connection(("127.0.0.1", port)) as service:
            service.sendall(client.recv(10_000))
            client.sendall(service.makefile("rb").read())

    server.papers = [Paper(7)]
    with listening(relay, 1) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy)
        assert pubsift.fetch(pmids=[7])[0].title == "Paper 7"


def test_a_proxy_that_speaks_no_socks_gets_a_message(server, monkeypatch):
    def refuse(client):
        client.recv(100)
        client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with listening(refuse, 2) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy)
        with pytest.raises(pubsift.PubsiftError, match=r"can't be reached.*proxy"):
            pubsift.fetch(pmids=[7])


@pytest.mark.parametrize("scheme", ["socks", "socks4"])
def test_a_proxy_of_an_unknown_kind_gets_a_message_without_its_password(server, scheme):
    proxy = server.address.replace("http://", f"{scheme}://me:SECRET@")
    result = run("fetch", "cells", "-o", "-", env={"ALL_PROXY": proxy})
    assert_refused(result, "ALL_PROXY", "socks5://")
    assert "SECRET" not in result.stderr
