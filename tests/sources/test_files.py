import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elcrf_allennlp.engine.text import tokens
from elcrf_allennlp.engine.text.lines import lines_of
from elcrf_allennlp.errors import MAX_LINE_BYTES, InputError
from elcrf_allennlp.sources.files import find_files, replacing
from elcrf_allennlp.sources.text import read_lines
from tests.helpers import written

UNSEEN = "\u200b\ufeff"


@pytest.mark.parametrize("pattern", [tokens.CITATION, tokens.running_text()])
@given(text=st.text() | st.text("ab1 .,'-/nts\xa0\u0301\u200d😀\n"))
def test_no_character_is_lost_to_a_tokenizer(pattern, text):
    kept = "".join(c for c in text if not c.isspace() and c not in UNSEEN)
    assert "".join(pattern.findall(text)) == kept


def test_spacing_around_marks_changes_no_citation_token():
    spaced = tokens.CITATION.findall("Phys . Rev . D 27 ( 2 ) : 145-153 ;")
    assert tokens.CITATION.findall("Phys. Rev. D 27(2):145-153;") == spaced


def test_running_text():
    found = tokens.running_text().findall("He's on 83mls/hr (2:30), isn't 38.6. O'Neil")
    assert " ".join(found) == "He 's on 83mls/hr ( 2:30 ) , is n't 38.6 . O'Neil"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"fine\n" + b"x" * (2 * MAX_LINE_BYTES), "line 2: the line is over"),
        (b"fine and long enough\nnul\0here", "line 2: .*NUL"),
        ("é\n".encode() * 99_999 + b"\x81\x8d", "line 100000: a byte doesn't fit"),
        (b"%PDF-1.4", "a PDF"),
        (gzip.compress(b"line\n" * 9999)[:-20], "damaged or cut short"),
    ],
    ids=["long", "nul", "encoding", "pdf", "gzip"],
)
def test_unreadable_files(tmp_path, content, message):
    with pytest.raises(InputError, match=f"bad.txt.*{message}"):
        list(read_lines(str(written(tmp_path / "bad.txt", content))))


def test_reading_can_go_on_past_a_long_line(tmp_path):
    path = written(tmp_path / "a", "one\n" + "x" * (3 * MAX_LINE_BYTES) + "\nthree")
    lines = [(x.number, x.text, bool(x.problem)) for x in read_lines(str(path), keep_going=True)]
    assert lines == [(1, "one", False), (2, "", True), (3, "three", False)]


def test_folders_come_in_natural_order_without_stray_files(tmp_path):
    for name in ("o10.txt", "o9.txt", ".DS_Store", "Thumbs.db", "o9.txt~", "README.md"):
        written(tmp_path / "a [1]" / name, "x")
    assert [name[-6:] for name in find_files(tmp_path / "a [1]")] == ["o9.txt", "10.txt"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = written(tmp_path / "out", "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write("half")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out", "old")]


JAPANESE = "山田太郎 (2001). 日本の港と物価の歴史. 東京: 岩波書店.\n"
RUSSIAN = "Иванов, И. И. (2001). Реки России. Москва: Наука.\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((RUSSIAN, name) for name in ("cp1251", "koi8-r", "utf-16-le", "utf-16-be", "utf-32")),
        *((JAPANESE, name) for name in ("euc-jp", "shift_jis", "iso2022_jp")),
        (
            "Wałęsa, Ł. (1999). Źródła do dziejów miast śląskich w średniowieczu. Łódź: Książka.\n",
            "cp1250",
        ),
        (
            "Müller, K. (1999). Die großen Flüsse und ihre Häfen für die Städte. Köln.\n",
            "mac-roman",
        ),
        (
            "Li, B. Ports.\n" * 40_000 + "García, J. (1999). “Los ríos de España”, 1–9.\n" * 40,
            "cp1252",
        ),
    ],
    ids=lambda value: value[:9],
)
def test_an_encoding_is_detected_and_named(tmp_path, caplog, text, encoding):
    lines = read_lines(str(written(tmp_path / "refs", text.encode(encoding))))
    assert "".join(line.text + line.ending for line in lines) == text
    assert "refs: read as " in caplog.text


def test_utf_8_and_a_given_encoding_are_not_announced(tmp_path, caplog):
    for saved, told in (("utf-8", None), ("utf-8-sig", None), ("cp866", "cp866")):
        path = str(written(tmp_path / "refs", RUSSIAN.encode(saved)))
        assert [line.text for line in read_lines(path, encoding=told)] == [RUSSIAN.strip()]
    assert not caplog.text


@given(st.text("ab\r\n", max_size=12), st.integers(1, 4))
def test_lines_do_not_depend_on_where_blocks_end(text, size):
    blocks = [text[i : i + size] for i in range(0, len(text), size)]
    assert [line.text + line.ending for line in lines_of(blocks, "")] == text.splitlines(True)
