import hashlib

import pytest

from elcrf_allennlp.errors import InputError
from experiments.data import fetch
from tests.helpers import written

CHECKSUMS = {"a.docs": hashlib.sha256(b"corpus").hexdigest()}


def test_a_download_is_checked_and_kept(tmp_path):
    source, folder = written(tmp_path / "server/a.docs", "other"), tmp_path / "umass"
    with pytest.raises(InputError, match="wrong checksum"):
        fetch(source.parent.as_uri(), CHECKSUMS, folder)
    assert not folder.exists()
    written(source, "corpus")
    fetch(source.parent.as_uri(), CHECKSUMS, folder)
    source.unlink()
    fetch(source.parent.as_uri(), CHECKSUMS, folder)
    assert (folder / "a.docs").read_text() == "corpus"


def test_without_the_source_it_says_what_to_fetch_and_where_to_put_it(tmp_path):
    with pytest.raises(InputError, match=r"(?s)gone/a\.docs\nand put them in .*umass"):
        fetch((tmp_path / "gone").as_uri(), CHECKSUMS, tmp_path / "umass")
