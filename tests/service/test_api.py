import asyncio
import json
import socket
import subprocess
import sys
import threading
import time
from unittest import mock

import pytest

import elcrf_allennlp
from elcrf_allennlp.engine.shapes import LeftOut, Mark, Request, Span
from elcrf_allennlp.references.shapes import Doubt, Match, Record, Reference, Source
from elcrf_allennlp.service import uploads
from elcrf_allennlp.service.app import application
from elcrf_allennlp.web import limits
from tests.helpers import references, serving, written
from tests.references.test_finding import PROSE, as_pdf

httpx = pytest.importorskip("httpx")
parse = elcrf_allennlp.load()
SOME = references(40)
CHAPTER = "Ode, P. (2010). Filters & <tags>. In K. Berg (Ed.), Signals (pp. 3-9). Berlin: Springer."


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, timeout=60, trust_env=False) as found:
        yield found


def test_items_are_answered_as_in_python_and_a_bad_one_fails_alone(client):
    fixed = {"id": 7, "text": SOME[1], "fixed": [{"label": "note", "start": 0, "end": 6}]}
    items = [
        SOME[0],
        5,
        fixed,
        {"text": "x", "fixed": [{"label": "z", "start": 0, "end": 1}]},
        "\ud800 a",
    ]
    reply = client.post(
        "/v1/parse",
        content=json.dumps({"items": items, "nbest": 2}),
        headers={"content-type": "application/json"},
    )
    assert reply.json()["results"] == json.loads(json.dumps(list(parse.many(items, nbest=2))))
    assert ["error" in one for one in reply.json()["results"]] == [False, True, False, True, False]
    reply = client.post("/v1/parse", json={"items": items[:3], "format": "bibtex"})
    assert reply.text.count("\n}") == 2 and reply.headers["x-failed-items"] == "1"


def test_a_pasted_list_and_a_file(client):
    found = client.post("/v1/parse", json={"text": "\n".join(["References", *SOME])}).json()
    assert [one["text"] for one in found["results"]] == SOME and not found["warnings"]
    assert [(one["line"], one["text"]) for one in found["left_out"]] == [(1, "References")]
    for data in (as_pdf([PROSE, "References", *SOME]), "\n".join(SOME).encode("utf-16")):
        found = client.post("/v1/file", files={"file": ("a", data)}).json()["results"]
        assert [(one["file"], one["text"]) for one in found] == [("a", text) for text in SOME]
    reply = client.post("/v1/file", files={"file": ("a.pdf", b"%PDF-1.4 cut short")})
    assert (reply.status_code, reply.json()) == (422, {"error": "a.pdf: the PDF is damaged"})


def test_every_format_and_the_docs(client):
    for name in client.get("/v1/model").json()["formats"]:
        reply = client.post("/v1/parse", json={"items": [CHAPTER], "format": name})
        assert (
            "Springer" in reply.text or name in ("graphml", "callouts")
        ) and "charset=utf-8" in reply.headers["content-type"]
    for path in ("/", "/docs"):
        reply = client.get(path)
        assert (
            "//" not in reply.text
            and "default-src 'none'" in reply.headers["content-security-policy"]
        )
    assert all(path in reply.text for path in client.get("/openapi.json").json()["paths"])


@pytest.mark.parametrize(
    ("asked", "status"),
    [
        ({"json": {"items": ["a"] * (limits.ITEMS + 1)}}, 413),
        ({"json": {"text": "a 2001\n" * (limits.ITEMS + 1), "layout": "lines"}}, 413),
        ({"content": b" " * (limits.BODY_BYTES + 1)}, 413),
        ({"content": iter([b" " * limits.BODY_BYTES, b" "])}, 413),
        ({"json": {"items": [{"text": "a", "nbest": 21}]}}, 422),
        ({"json": {"items": ["a"] * 100, "samples": 10}}, 422),
        ({"json": {"items": ["a"], "model": "other.elcrf"}}, 422),
        ({"json": {"items": ["a"], "format": "xlsx"}}, 422),
        ({"json": {}}, 422),
        ({"json": {"items": []}, "headers": {"host": "other.example"}}, 400),
        ({"json": {"items": []}, "headers": {"origin": "http://other.example"}}, 403),
    ],
)
def test_refusals(client, asked, status):
    reply = client.post("/v1/parse", **asked)
    assert reply.status_code == status and reply.json()["error"]
    assert "access-control-allow-origin" not in reply.headers


def test_requests_that_arrive_together_share_a_batch_and_get_their_own_answers(monkeypatch):
    sizes, infer = [], parse.model.infer
    monkeypatch.setattr(
        parse.model, "infer", lambda rows, *a: sizes.append(len(rows)) or infer(rows, *a)
    )

    async def work(client):
        asked = (client.post("/v1/parse", json={"items": [text]}) for text in ("\0", *SOME))
        return [reply.json()["results"][0] for reply in await asyncio.gather(*asked)]

    bad, *found = in_process(work)
    assert "NUL" in bad["error"] and len(sizes) < 5
    for result, alone in zip(found, (next(parse.many([text])) for text in SOME), strict=True):
        assert (result["record"], result["tags"]) == (alone["record"], alone["tags"])
        assert result["confidence"] == pytest.approx(alone["confidence"], abs=1e-5)


def test_a_short_request_is_answered_before_long_ones_that_came_first(monkeypatch):
    begun, may_end, infer = threading.Event(), threading.Event(), parse.model.infer

    def held_if_long(rows, *more):
        if len(rows) > 21:
            begun.set()
            assert may_end.wait(60)
        return infer(rows, *more)

    async def ask(client, items):
        return len((await client.post("/v1/parse", json={"items": items})).json()["results"])

    async def work(client):
        long = asyncio.gather(ask(client, SOME * 5), ask(client, SOME * 5))
        assert await asyncio.to_thread(begun.wait, 60)
        short = await asyncio.gather(ask(client, SOME[:1]), ask(client, SOME[:20]))
        assert not long.done()
        may_end.set()
        return short + await long

    monkeypatch.setattr(parse.model, "infer", held_if_long)
    assert in_process(work) == [1, 20, 200, 200]


def test_results_are_written_as_they_stand(client):
    (result,) = client.post("/v1/parse", json={"items": SOME[:1]}).json()["results"]
    result["record"]["title"] = "As typed"
    assert (
        "TI  - As typed"
        in client.post("/v1/write", json={"results": [result], "format": "ris"}).text
    )
    for route, more in (("write", {"format": "ris"}), ("merge", {})):
        broken = {**result, "record": {"author": 5}}
        assert client.post(f"/v1/{route}", json={"results": [broken], **more}).status_code == 422


def test_the_schemas_are_those_of_the_shapes(client):
    schema = client.get("/openapi.json").json()
    named = schema["components"]["schemas"]

    def of_results(content):
        body = named[content["application/json"]["schema"]["$ref"].rpartition("/")[2]]
        return body["properties"]["results"]["items"]["$ref"].rpartition("/")[2]

    posts = {path[4:]: route.get("post") for path, route in schema["paths"].items()}
    replies = [posts[name]["responses"]["200"] for name in ("parse", "file", "merge", "match")]
    bodies = [posts[name]["requestBody"] for name in ("write", "merge")]
    assert {of_results(one["content"]) for one in (*replies, *bodies)} == {"Reference"}
    for shape in (Reference, Record, Source, Match, Doubt, Request, Span, Mark, LeftOut):
        assert named[shape.__name__]["properties"].keys() == shape.__annotations__.keys()
        assert {*named[shape.__name__].get("required", ())} == shape.__required_keys__


def test_a_page_sends_again_what_the_server_has_forgotten(client):
    origin = {"keys": {"file": "a", "line": 1}}
    row = {"kind": "row", "id": "r", "stamp": "s", "source": "a", "origin": origin, "fixed": []}
    asked = {"page": "one", "stamps": ["s"]}
    assert client.post("/v1/page/view", json=asked).status_code == 410
    first = client.post("/v1/page/view", json=asked | {"items": [row | {"text": SOME[0]}]}).json()
    (key,) = (entry["key"] for entry in first["entries"])
    assert client.post("/v1/page/view", json=asked | {"has": [key]}).json()["entries"] == [key]
    assert client.post("/v1/page/view", json=asked | {"page": "another"}).status_code == 410
    assert client.post("/v1/page/view", json={"page": "new", "items": [row]}).status_code == 422
    assert client.post("/v1/page/learn", json=asked).status_code == 405


def test_grobids_routes(client):
    tei = pytest.importorskip("grobid_tei_xml")
    assert client.get("/api/isalive").text == "true"
    assert client.get("/api/version").json().keys() == {"version", "revision"}
    reply = client.put(
        "/api/processCitation", data={"citations": CHAPTER, "includeRawCitations": "1"}
    )
    assert (
        reply.text.startswith("<biblStruct>")
        and reply.headers["content-type"] == "application/xml; charset=UTF-8"
    )
    found = tei.parse_citation_xml(reply.text)
    assert (found.unstructured, found.book_title, found.editors[0].surname) == (
        CHAPTER,
        "Signals",
        "Berg",
    )
    jabref = {"citations": SOME[0], "consolidateCitations": "WITH_METADATA"}
    reply = client.post(
        "/api/processCitation", data=jabref, headers={"accept": "application/x-bibtex"}
    )
    assert reply.text.startswith("@article{-1,\n  author = {Aalson, K. and Berg, T.}")
    assert client.post("/api/processCitation", data={"citations": " "}).status_code == 204
    assert client.post("/api/processCitation", data={"other": "a"}).status_code == 400
    for paragraphs, status in ((["References", *SOME], 200), ([PROSE] * 3, 204)):
        reply = client.post("/api/processReferences", files={"input": as_pdf(paragraphs)})
        assert (reply.status_code, reply.text.count("<biblStruct")) == (
            status,
            40 * (status == 200),
        )


def test_grobids_own_client(address, tmp_path):
    grobid, tei = map(pytest.importorskip, ("grobid_client.grobid_client", "grobid_tei_xml"))
    written(tmp_path / "in" / "a.txt", f"{SOME[0]}\n\n{CHAPTER}\n")
    grobid.GrobidClient(grobid_server=address).process(
        "processCitationList", str(tmp_path / "in"), str(tmp_path / "out"), n=1
    )
    (path,) = (tmp_path / "out").glob("*.xml")
    found = tei.parse_citation_list_xml(path.read_text("utf-8"))
    assert [(one.id, one.date) for one in found] == [("b0", "1950"), ("b1", None), ("b2", "2010")]


def in_process(work, **settings):
    async def run():
        transport = httpx.ASGITransport(application(parse, **settings))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as found:
            return await work(found)

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("reader", "seconds", "message"),
    [
        ("import time; time.sleep(60)", 2, "took over"),
        ("import os; os.abort()", 60, "could not be read"),
    ],
)
def test_a_slow_or_crashing_file_holds_up_nothing_and_overload_is_refused(
    monkeypatch, reader, seconds, message
):
    monkeypatch.setattr(uploads, "COMMAND", [sys.executable, "-c", reader])
    monkeypatch.setattr(limits, "FILE_SECONDS", seconds)
    monkeypatch.setattr(limits, "SCAN_SECONDS", seconds)
    monkeypatch.setattr(limits, "REQUESTS", 2)

    async def work(client):
        file, items = (
            ("/v1/file", {"files": {"file": b"%PDF"}}),
            ("/v1/parse", {"json": {"items": SOME[:1]}}),
        )
        together = await asyncio.gather(
            *(client.post(path, **asked) for path, asked in (file, items, items))
        )
        return [*together, await client.post(items[0], **items[1])]

    replies = in_process(work)
    assert [reply.status_code for reply in replies] == [422, 200, 503, 200]
    assert message in replies[0].json()["error"]


def test_a_host_and_an_origin_can_be_allowed():
    headers = {"host": "refs.example", "origin": "https://app.example"}
    reply = in_process(
        lambda c: c.get("/v1/model", headers=headers),
        hosts=["refs.example"],
        origins=["https://app.example"],
    )
    assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (
        200,
        "https://app.example",
    )


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_the_request_in_hand_and_nothing_is_logged(workers):
    body = json.dumps({"text": "\n".join(["References", *SOME])}).encode()
    head = f"POST /v1/parse HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
    with (
        serving("--workers", workers) as (address, process),
        socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])), 60) as link,
    ):
        link.sendall(head.encode())
        assert link.recv(100).startswith(b"HTTP/1.1 100")
        process.terminate()
        time.sleep(1)
        link.sendall(body)
        reply = link.makefile("rb").read()
        assert reply.startswith(b"HTTP/1.1 200") and reply.count(b'"record"') == 40
        assert process.communicate(timeout=60) == ("", "")


def test_an_uploaded_table_is_read_as_the_command_reads_it(client, tmp_path):
    table = f'My list,\nid,reference\n0,"{SOME[0]}"\n1,"{SOME[1]}"\n'
    found = client.post("/v1/file", files={"file": ("a.csv", table)}).json()["results"]
    local = parse.files(written(tmp_path / "a.csv", table))
    assert [(one["id"], one["text"]) for one in found] == [("0", SOME[0]), ("1", SOME[1])]
    assert [one["record"] for one in found] == [one["record"] for one in local]


def test_a_warning_goes_to_its_own_request_alone(client):
    files = {"file": ("a.txt", "\n".join(SOME).encode("utf-16"))}
    assert "read as utf-16" in client.post("/v1/file", files=files).json()["warnings"][0]
    for asked in ({"items": SOME[:1]}, {"text": SOME[0]}):
        assert client.post("/v1/parse", json=asked).json()["warnings"] == []


def test_a_form_may_hold_raw_utf_8(client):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    body = "citations=Müller, H. (2011). L%C3%A4rm. Pflege, 8, 1-9."
    reply = client.post("/api/processCitation", content=body.encode(), headers=headers)
    assert "<surname>Müller</surname>" in reply.text and "Lärm" in reply.text
    reply = client.post("/api/processCitation", content=body.encode("latin-1"), headers=headers)
    assert reply.status_code == 400


def test_grobids_other_routes_say_that_we_lack_them(client):
    large = {"input": bytes(limits.BODY_BYTES + 1)}
    reply = client.post("/api/processFulltextDocument", files=large)
    assert reply.status_code == 501 and "no /api/processFulltextDocument" in reply.json()["error"]
    assert client.get("/api/processCitation").status_code == 405


def test_no_request_is_traced(monkeypatch):
    trace = pytest.importorskip("opentelemetry.trace")
    provider = mock.MagicMock()
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    assert in_process(lambda c: c.post("/v1/parse", json={"items": SOME[:1]})).status_code == 200
    assert not provider.mock_calls


def test_the_reader_of_an_upload_stops_its_timer_before_it_ends():
    """Python drops its handlers on the way out, and the timer would then kill the process."""
    program = (
        "import atexit, signal, sys; from elcrf_allennlp.service import uploads; "
        "atexit.register(lambda: print(signal.getitimer(signal.ITIMER_VIRTUAL), file=sys.stderr)); "
        "uploads._QUICK = 50; uploads._main()"
    )
    command = [sys.executable, "-c", program, json.dumps(["a", "lines", None, None])]
    done = subprocess.run(command, input="text", capture_output=True, text=True, check=True)
    assert done.stderr.strip() == "(0.0, 0.0)"
