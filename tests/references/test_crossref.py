"""Crossref's client, against a local server that replies in the recorded shape."""

import json
import os
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlsplit

import httpx
import pytest

import elcrf_allennlp
from elcrf_allennlp.references.matching import crossref
from tests.helpers import elcrf, serving, written
from tests.references.test_matching import APA, BOOK, OTHER

parse = elcrf_allennlp.load()
RIVERS = {
    "DOI": "10.5555/rivers", "type": "journal-article", "volume": "41", "issue": "3", "page": "512-530",
    "title": ["Sparse models of <i>river</i> flow in cold regions"], "container-title": ["Journal of Applied Hydrology"],
    "author": [{"family": "Müller", "given": "Karl", "sequence": "first"}, {"family": "van Dijk"}, {"family": "Okada"}],
    "issued": {"date-parts": [[2002, 12]]}, "published-print": {"date-parts": [[2003]]},
}  # fmt: skip
SLEEP = {
    "DOI": "10.5555/sleep", "title": ["Sleep after cardiac surgery"], "author": [{"family": "Lindgren"}],
    "volume": "12", "page": "88-97", "updated-by": [{"type": "correction"}, {"type": "retraction"}],
}  # fmt: skip
ODD = [
    {"title": [], "issued": {"date-parts": [[None]]}, "author": [{"name": "A Group"}, {}]},
    {"title": 5, "author": 1},
    None,
]


class Replay(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.asked.append((time.monotonic(), unquote(url.path), parse_qs(url.query)))
        doi = unquote(url.path).removeprefix("/works/")
        message = {**server.works, "/works": {"items": [*ODD, *server.works.values()]}}.get(doi)
        message = {"agency": {"label": "DataCite"}} if doi == "10.5281/data/agency" else message
        status, body = (
            (200, json.dumps({"message": message})) if message else (404, "Resource not found.")
        )
        if trouble := server.troubles and server.troubles.pop(0):
            status, body = trouble, "<html>"
        self.send_response(status)
        for name, value in (
            ("content-type", "application/json"),
            ("x-rate-limit-limit", server.limit),
            ("x-rate-limit-interval", "1s"),
        ):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch, tmp_path):
    monkeypatch.setattr(crossref, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(crossref, "FIRST_WAIT", 0.01)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Replay) as server:
        server.asked, server.troubles, server.limit = [], [], 1000
        server.works = {one["DOI"]: one for one in (RIVERS, SLEEP)}
        server.address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("ELCRF_CROSSREF_URL", server.address)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def matches(*texts, **options):
    return [one["match"] for one in parse.match(parse.many(texts), "crossref", **options)]


def test_by_search_and_by_doi(service, caplog):
    searched, named, book = matches(APA, f"{APA} doi:10.5555/rivers", BOOK, mailto="a@example.org")
    assert (searched["status"], searched["added"], named["status"]) == ("found", ["DOI"], "found")
    assert book["status"] == "not-found" and "lacks many books" in book["note"]
    assert [path for _, path, _ in service.asked] == ["/works", "/works/10.5555/rivers", "/works"]
    assert service.asked[0][2] == {
        "query.bibliographic": [APA],
        "rows": ["5"],
        "mailto": ["a@example.org"],
    }
    assert (
        service.asked[1][2] == {"mailto": ["a@example.org"]}
        and "is sent to Crossref" in caplog.text
    )


def test_a_retraction_and_dois_that_are_wrong(service):
    texts = (
        OTHER,
        f"{APA} doi:10.5555/sleep",
        f"{BOOK} doi:10.5555/none",
        f"{BOOK} doi:10.5281/data",
    )
    retracted, borrowed, unknown, elsewhere = matches(*texts)
    assert retracted["retracted"] and retracted["status"] == "found"
    assert borrowed["status"] == "differs" and "belongs to another work, “Sleep" in borrowed["note"]
    assert borrowed["differences"] == {"DOI": {"ours": "10.5555/sleep", "theirs": "10.5555/rivers"}}
    assert "not registered" in unknown["note"] and "with DataCite" in elsewhere["note"]


@pytest.mark.parametrize(
    ("kind", "key"),
    [("Retraction", "retracted"), ("partial_retraction", "retracted"), ("expression-of-concern", "concern")],
)  # fmt: skip
@pytest.mark.parametrize("is_ambiguous", [False, True])
def test_every_notice_is_raised(service, kind, key, is_ambiguous):
    service.works = {"a": SLEEP | {"updated-by": [{"type": kind}]}}
    service.works |= {"b": SLEEP | {"updated-by": [], "DOI": "10.5555/b"}} if is_ambiguous else {}
    (match,) = matches(OTHER)
    assert match[key] and match["status"] == ("ambiguous" if is_ambiguous else "found")


def test_a_chapter_has_its_book_and_not_its_series(service):
    chapter = {"type": "book-chapter", "container-title": ["Ward Series", "Recovery"]}
    service.works = {"10.5555/sleep": SLEEP | chapter}
    (match,) = matches("Lindgren S. Sleep after cardiac surgery. 2017. doi:10.5555/sleep")
    assert [match["record"][f"{one}-title"] for one in ("container", "collection")] == [
        "Recovery",
        "Ward Series",
    ]


def test_the_doi_of_a_near_miss_gives_nothing(service):
    (one,) = parse.match(parse(APA.replace("cold", "warm") + " doi:10.5555/rivers"), "crossref")
    assert one["match"]["status"] == "not-found" and "added" not in one["match"]
    assert one["match"]["candidates"][0]["DOI"] == "10.5555/rivers"


def test_a_long_reference_makes_a_short_address(service):
    matches("Иванов И., " * 300 + APA)
    (query,) = service.asked[0][2]["query.bibliographic"]
    assert len(quote(query)) <= 1500 and "Sparse models" in query


def test_it_retries_and_a_failure_is_not_kept_or_called_not_found(service, monkeypatch):
    def get(client, *given, real=httpx.Client.get, **named):
        """A real time-out would also strike the other replies, on a busy machine."""
        assert client.timeout.read == crossref.TIMEOUT
        if service.troubles[:1] == ["slow"]:
            raise httpx.ReadTimeout(service.troubles.pop(0))
        return real(client, *given, **named)

    monkeypatch.setattr(httpx.Client, "get", get)
    service.troubles = [429, "slow", 503, None, *[500] * crossref.ATTEMPTS, 200, 200, 200, 200]
    assert [one["status"] for one in matches(APA, BOOK, OTHER)] == ["found", "failed", "failed"]
    service.asked.clear()
    assert [one["status"] for one in matches(APA, BOOK, OTHER)] == ["found", "not-found", "found"]
    assert len(service.asked) == 2


def test_it_keeps_to_the_rate_in_the_headers(service):
    service.limit = 4
    matches(APA, BOOK, OTHER)
    first, _, last = (moment for moment, _, _ in service.asked)
    assert last - first >= 0.5


def test_with_no_network_it_says_so_once_and_writes_the_records(service, tmp_path, caplog):
    with socket.socket() as closed:  # bound, and not listening
        closed.bind(("127.0.0.1", 0))
        flags = (
            "--match",
            "crossref",
            "--crossref-url",
            f"http://127.0.0.1:{closed.getsockname()[1]}",
        )
        assert (
            elcrf(
                "parse",
                written(tmp_path / "a", f"{APA}\n{BOOK}"),
                *flags,
                "-o",
                tmp_path / "a.jsonl",
            )
            == 1
        )
    found = list(map(json.loads, (tmp_path / "a.jsonl").read_text("utf-8").splitlines()))
    assert [(one["match"]["status"], "title" in one["record"]) for one in found] == [
        ("failed", True)
    ] * 2
    assert caplog.text.count("can't be reached") == 1


@pytest.mark.parametrize("flags", [[], ["--match", "crossref"]])
def test_the_service_asks_only_if_it_was_started_to(service, flags):
    with serving(*flags) as (address, _), httpx.Client(base_url=address, timeout=60) as client:
        assert client.get("/v1/model").json()["crossref"] == bool(flags)
        replies = [
            client.post("/api/processCitation", data={"citations": APA, "consolidateCitations": n})
            for n in "01"
        ]
        assert ["10.5555/rivers" in reply.text for reply in replies] == [False, bool(flags)]
        reply = client.post("/v1/match", files={"results": json.dumps(parse(APA))})
        assert reply.status_code == (200 if flags else 422) and len(service.asked) == 2 * bool(
            flags
        )


def test_the_recorded_replies(service):
    path = Path(os.environ.get("ELCRF_DATA", "data"), "crossref/replies.jsonl")
    if not path.exists():
        pytest.skip("$ELCRF_DATA holds no crossref")
    bodies = [json.loads(line)["body"] for line in path.read_text("utf-8").splitlines()]
    messages = [
        body["message"]
        for body in bodies
        if isinstance(body, dict) and isinstance(body["message"], dict)
    ]
    service.works = {
        w["DOI"]: w
        for m in messages
        for w in m.get("items", [m])
        if w.get("title") and w.get("author")
    }
    texts = {
        doi: f"{work['author'][0]['family']}, A. ({work['issued']['date-parts'][0][0]}). {work['title'][0]}. {work['container-title'][0]}."
        for doi, work in service.works.items()
        if work.get("volume") and "family" in work["author"][0]
    }
    found = [(one["record"] or {}).get("DOI") for one in matches(*texts.values())]
    assert len(texts) > 15 and sum(map(str.__eq__, texts, map(str, found))) >= 0.85 * len(texts)
