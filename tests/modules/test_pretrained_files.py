"""Loading encoders, from folders and from a hub on the loopback address."""

import hashlib
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest
import torch
import transformers
from allennlp.common.checks import ConfigurationError

from elcrf_allennlp.modules.pretrained_files import UNREAD, fetched
from tests.helpers import tiny_encoder, written

safetensors = pytest.importorskip("safetensors.torch", reason="transformers 4.20 has its own cache")
COMMIT = "a" * 40


@pytest.fixture
def folder(tmp_path):
    return tiny_encoder(tmp_path)


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    """Serves the folder as `some/encoder`. Gives a function that takes it away."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            assert self.path.startswith("/some/") and "/resolve/" in self.path
            path = folder / self.path.rpartition("/")[2]
            is_there = path.exists() and self.path.startswith("/some/encoder/")
            content = path.read_bytes() if is_there else b""
            self.send_response(200 if is_there else 404)
            self.send_header("X-Error-Code", "" if is_there else "EntryNotFound")
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(huggingface_hub.file_download, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(transformers.utils.hub, "_is_offline_mode", False)
    monkeypatch.setattr(transformers.utils.hub, "TRANSFORMERS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    stock = socket.getaddrinfo

    def only_the_hub(host, port, *rest):
        assert (host, port) == server.server_address
        return stock(host, port, *rest)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_hub)
    huggingface_hub.utils.reset_sessions()

    def stop():
        server.shutdown()
        server.server_close()

    yield stop
    stop()
    huggingface_hub.utils.reset_sessions()


@pytest.mark.parametrize("lost", ["model.safetensors", "tokenizer.json", "README.md"])
def test_a_part_of_a_download_is_made_whole(hub, tmp_path, lost):
    fetched("some/encoder")
    next(tmp_path.glob(f"cache/*/snapshots/*/{lost}")).unlink()
    description, _ = fetched("some/encoder")
    assert (description.licence, description.revision) == ("mit", COMMIT)
    hub()
    assert fetched("some/encoder")[0].licence == (UNREAD if lost == "README.md" else "mit")


def test_older_weights_start_no_conversion(hub, folder, monkeypatch):
    torch.save(safetensors.load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    monkeypatch.delattr(transformers.modeling_utils, "auto_conversion")
    assert fetched("some/encoder")[0].longest == 32


def test_a_wrong_name_and_no_network_get_one_line(hub, caplog):
    with pytest.raises(ConfigurationError, match="the hub answers 404"):
        fetched("some/other")
    hub()
    with pytest.raises(ConfigurationError, match="the hub can't be reached"):
        fetched("some/encoder")
    assert not caplog.text


def test_what_is_no_encoder_is_refused_with_its_cause(folder, tmp_path):
    weights = safetensors.load_file(folder / "model.safetensors")
    partial, pointer = (shutil.copytree(folder, tmp_path / name) for name in ("partial", "pointer"))
    kept = {name: one for name, one in weights.items() if ".layer.1." not in name}
    safetensors.save_file(kept, partial / "model.safetensors", {"format": "pt"})
    written(
        pointer / "model.safetensors", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n"
    )
    for name, cause in {
        partial: "lack 16 of its weights",
        pointer: "git lfs pull",
        folder / "config.json": "this is a file",
        tmp_path / "none": "no such folder",
        tmp_path: "no config.json",
    }.items():
        with pytest.raises(ConfigurationError, match=cause):
            fetched(str(name))
