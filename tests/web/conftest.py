import socket
import threading

import pytest
import uvicorn
from browsing import settle

from pubsift.web.access import Guard
from pubsift.web.routes import application


@pytest.fixture
def link(project):
    """Serves the project from a thread, which starts far sooner than `pubsift review`."""
    app = Guard(application(project), None, "pubsift")
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=[[listening]], daemon=True)
        address = f"http://127.0.0.1:{listening.getsockname()[1]}/"
        thread.start()
        yield address
        server.should_exit = True
        thread.join()


@pytest.fixture
def visit(browser, link):
    """Opens the page in a new browser, and fails on a script's error or a request to elsewhere."""
    contexts, faults = [], []

    def open_at(place="", **device):
        contexts.append(context := browser.new_context(**device))
        context.on(
            "request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url)
        )
        context.on("weberror", lambda error: faults.append(error.error))
        page = context.new_page()
        page.goto(link + place)
        settle(page)
        return page

    yield open_at
    for context in contexts:
        context.close()
    assert faults == []
