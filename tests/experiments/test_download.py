import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from elcrf_allennlp.errors import InputError
from experiments.data import fetch
from tests.helpers import written

CHECKSUMS = {"a.docs": hashlib.sha256(b"corpus").hexdigest()}


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "server")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_download_is_checked_and_kept(tmp_path, url):
    source, folder = written(tmp_path / "server/a.docs", "other"), tmp_path / "umass"
    with pytest.raises(InputError, match="does not match"):
        fetch(url, CHECKSUMS, folder)
    assert not list(folder.glob("*"))
    written(source, "corpus")
    fetch(url, CHECKSUMS, folder)
    source.unlink()
    fetch(url, CHECKSUMS, folder)
    assert (folder / "a.docs").read_text() == "corpus"
    written(folder / "a.docs", "mine")
    with pytest.raises(InputError, match="remove it"):
        fetch(url, CHECKSUMS, folder)


def test_without_the_source_it_says_what_to_fetch_and_where_to_put_it(tmp_path, url):
    with pytest.raises(InputError, match=r"(?s)gone/a\.docs\nand put them in .*umass"):
        fetch(f"{url}/gone", CHECKSUMS, tmp_path / "umass")
