"""A stand-in for a language model's server, on loopback. It answers by the telling words."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from helpers import TELLING

PROTOCOL = {
    "question": "Which proteins bind?",
    "include": ["A study of binding"],
    "exclude": ["A survey of people"],
}


def answers_about(paper):
    """Each answer quotes the word that it goes by."""
    words = paper.lower().replace(".", " ").split()
    for label, (wanted, unwanted) in {1: ("yes", "no"), 0: ("no", "yes")}.items():
        if quote := next((word for word in words if word in TELLING[label]), None):
            return {
                "include_1": {"quote": quote, "answer": wanted},
                "exclude_1": {"quote": quote, "answer": unwanted},
            }
    return {key: {"quote": "", "answer": "unclear"} for key in ("include_1", "exclude_1")}


class ChatServer:
    """`reply` takes a request, and gives the answers, the model's text, or a status and a body."""

    def __init__(self):
        self.requests, self.keys, self.times = [], [], []
        self.reply = lambda request: answers_about(request["messages"][-1]["content"])

    @property
    def papers(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    @property
    def options(self):
        return {"llm": self.url, "llm_model": "stand-in"}

    def __enter__(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                server.requests.append(request)
                server.keys.append(self.headers["Authorization"])
                server.times.append(time.monotonic())
                reply = server.reply(request) if self.path == "/v1/chat/completions" else (404, "")
                if not isinstance(reply, tuple):
                    message = {"content": reply if isinstance(reply, str) else json.dumps(reply)}
                    reply = 200, json.dumps({"choices": [{"message": message}]})
                status, body, *headers = reply
                self.send_response(status)
                for header in [("Content-Length", len(body.encode())), *headers]:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
