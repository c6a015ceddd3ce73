"""An HTTP server on loopback that behaves as the services are documented to."""

import json
import math
import re
import threading
import time
from dataclasses import dataclass
from datetime import date
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

CEILING = 9999


@dataclass
class Paper:
    pmid: int
    added: date = date(2020, 1, 1)
    topic: str = "cells"
    abstract: str = "An invented abstract."
    doi: str = ""
    indexed: date | None = None  # the day on which it got its MeSH terms


def article(paper):
    abstract = f"<Abstract><AbstractText>{paper.abstract}</AbstractText></Abstract>"
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{paper.pmid}</PMID><Article><Journal><JournalIssue>"
        f"<PubDate><Year>{paper.added.year}</Year></PubDate></JournalIssue></Journal>"
        f"<ArticleTitle>Paper {paper.pmid}</ArticleTitle>{abstract if paper.abstract else ''}"
        f'<ELocationID EIdType="doi">{escape(paper.doi)}</ELocationID>'
        "</Article></MedlineCitation></PubmedArticle>"
    )


def day(text):
    return date(*map(int, text.split("/")))


class Server:
    def __init__(self):
        self.papers = []
        self.preprints = []
        self.files = {}  # by path: the body, or the status and the body
        self.works = []  # of OpenAlex
        self.links = {}  # by Europe PMC's path or OpenAlex's filter: the cited or citing papers
        self.budget = math.inf  # the lists that OpenAlex still gives today
        self.keys = []  # (path, its Authorization header)
        self.requests = []  # (time, method, path, parameters)
        self.faults = {}  # by the number of the request: (status, body), or "hang up"
        self.understands = {"crdt term", "crdt parameter", "mhda term", "uid"}
        self.least_interval = 0.0
        self.ranges = []  # the first byte of each part of a file that was asked for
        self.serves_ranges = True
        self.breaks = {}  # by path: the connection drops after this many bytes of a reply

    def __enter__(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                address = urlsplit(self.path)
                server.keys.append((address.path, self.headers["Authorization"]))
                reply = server.answer(
                    self.command, address.path, dict(parse_qsl(address.query or body))
                )
                if reply != "hang up":
                    status, content, *headers = reply
                    content = content.encode() if isinstance(content, str) else content
                    if status == 200 and (wanted := self.headers["Range"]) and server.serves_ranges:
                        server.ranges.append(first := int(wanted[len("bytes=") : -1]))
                        status, content = 206 if content[first:] else 416, content[first:]
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(content)))
                    for header in headers:
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(content[: server.breaks.get(address.path)])

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def fetched(self):
        lists = [asked["id"] for _, _, path, asked in self.requests if "efetch" in path]
        return [pmid for listed in lists for pmid in listed.split(",")]

    def answer(self, method, path, asked):
        now, number = time.monotonic(), len(self.requests)
        too_soon = number > 0 and now - self.requests[-1][0] < self.least_interval
        self.requests.append((now, method, path, asked))
        if number in self.faults:
            return self.faults[number]
        if too_soon:
            return 429, json.dumps(
                {"error": "API rate limit exceeded", "api-key": asked.get("api_key")}
            )
        if path in self.files:
            reply = self.files[path]
            return reply if isinstance(reply, tuple) else (200, reply)
        if path.startswith("/works"):
            return self.openalex(unquote(path), asked)
        if path.endswith(("/references", "/citations")):
            return self.europe_links(path, asked)
        handlers = {
            "/esearch.fcgi": self.esearch,
            "/efetch.fcgi": self.efetch,
            "/search": self.europe,
        }
        return handlers[path](method, asked) if path in handlers else (404, "Not Found")

    def esearch(self, _, asked):
        term = asked["term"]
        papers = [paper for paper in self.papers if paper.topic in term]
        if dois := re.findall(r'"([^"]+)"\[doi\]', term):  # as loosely as a search for a phrase
            papers = [p for p in self.papers if p.doi.lower().startswith(tuple(dois))]
        indexing = re.findall(r"([\d/]+):([\d/]+)\[mhda\]", term)
        indexing = indexing if "mhda term" in self.understands else []
        if asked.get("datetype") == "mhda" and "mhda parameter" in self.understands:
            indexing.append((asked["mindate"], asked["maxdate"]))
        for first, last in ((day(a), day(b)) for a, b in indexing):
            papers = [p for p in papers if first <= (p.indexed or p.added) <= last]
        ranges = re.findall(r"([\d/]+):([\d/]+)\[crdt\]", term)
        if ranges and "crdt term" not in self.understands:
            return 200, "<eSearchResult><ERROR>Invalid field</ERROR></eSearchResult>"
        if asked.get("datetype") == "pdat" or (
            asked.get("datetype") == "crdt" and "crdt parameter" in self.understands
        ):
            ranges.append((asked["mindate"], asked["maxdate"]))
        for first, last in ((day(a), day(b)) for a, b in ranges):
            papers = [paper for paper in papers if first <= paper.added <= last]
        for low, high in (
            re.findall(r"(\d+):(\d+)\[uid\]", term) if "uid" in self.understands else []
        ):
            papers = [paper for paper in papers if int(low) <= paper.pmid <= int(high)]
        start = int(asked.get("retstart", 0))
        if start >= CEILING:
            return 200, "<eSearchResult><ERROR>'retstart' is too large</ERROR></eSearchResult>"
        page = papers[::-1][start : min(CEILING, start + int(asked.get("retmax", 20)))]
        ids = "".join(f"<Id>{paper.pmid}</Id>" for paper in page)
        return (
            200,
            f"<eSearchResult><Count>{len(papers)}</Count><IdList>{ids}</IdList></eSearchResult>",
        )

    def efetch(self, method, asked):
        if method == "GET" and len(asked["id"]) > 1500:
            return 414, "URI too long"
        wanted = set(map(int, asked["id"].split(",")))
        found = "".join(article(paper) for paper in self.papers if paper.pmid in wanted)
        return 200, f"<PubmedArticleSet>{found}</PubmedArticleSet>"

    def europe(self, _, asked):
        hits, query = self.preprints, asked["query"]
        if ids := set(re.findall(r"EXT_ID:(\w+)", query)):
            hits = [hit for hit in hits if hit["id"] in ids]
        if dois := re.findall(r'DOI:"([^"]+)"', query):
            hits = [hit for hit in hits if hit.get("doi", "").lower() in dois]
        start = 0 if asked["cursorMark"] == "*" else int(asked["cursorMark"].removeprefix("A+b="))
        end = start + int(asked["pageSize"])
        reply = {"hitCount": len(hits), "resultList": {"result": hits[start:end]}}
        return 200, json.dumps(
            reply | ({"nextCursorMark": f"A+b={end}"} if end < len(hits) else {})
        )

    def europe_links(self, path, asked):
        rows, size = self.links.get(path, []), int(asked["pageSize"])
        kind, start = path.rpartition("/")[2][:-1], (int(asked["page"]) - 1) * size
        page = {f"{kind}List": {kind: rows[start : start + size]}} if rows else {}
        return 200, json.dumps({"hitCount": len(rows)} | page)

    def openalex(self, path, asked):
        if name := path.partition(":")[2]:
            found = [w for w in self.works if f"/{name} " in f"{w['doi']} {w['ids']['pmid']} "]
            return (200, json.dumps(found[0])) if found else (404, "Not Found")
        if (left := self.budget) <= 0:
            return 429, "{}", ("X-RateLimit-Remaining", "0"), ("X-RateLimit-Reset", "7000")
        self.budget, works = left - 1, self.links.get(asked["filter"], [])
        start = 0 if asked["cursor"] == "*" else int(asked["cursor"])
        end = start + int(asked["per_page"])
        meta = {"count": len(works), "next_cursor": str(end) if end < len(works) else None}
        return 200, json.dumps({"meta": meta, "results": works[start:end]})
