"""The shipped parser."""

import json
import os
import random
import re
import unicodedata
import zipfile

import pytest

import elcrf_allennlp
from elcrf_allennlp.references.fields import record as citation
from elcrf_allennlp.references.fields.unused import FILLERS
from elcrf_allennlp.references.fields.words import MONTHS
from elcrf_allennlp.references.shipped import CUTTER, PARSER, SPLITTER
from tests.helpers import FIXTURES, cases, elcrf, written

parse = elcrf_allennlp.load()
PORTS = "Li, B. (1999). Small ports. London: Sage."


@pytest.mark.parametrize(
    "case",
    [
        case
        for name in ("citations", "reported", "reported_more", "reported_third", "reported_fourth")
        for case in cases(name)
    ],
    ids=lambda case: case["shape"],
)
def test_the_cases(case):
    (result,) = parse(case["text"])
    record = {
        **result["record"],
        "family": [name.get("family") for name in result["record"].get("author", ())],
        "year": result["record"].get("issued", {"date-parts": [[None]]})["date-parts"][0][0],
    }
    assert {key: record.get(key) for key in case["record"]} == case["record"]
    assert result["is_reference"] and "warning" not in result
    assert result["confidence"].keys() == result["record"].keys() - {"id"}
    (direct,) = parse.many([case["text"]])
    assert direct["record"] == {**result["record"], "id": direct["record"]["id"]}
    assert all(case["text"][s["start"] : s["end"]] == s["text"] for s in direct["spans"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Smith HG, Jones AB. Gout in men. Lancet. 2001;357:12-19.", {"author": [{"family": "Smith", "given": "H. G."}, {"family": "Jones", "given": "A. B."}]}),
        ("Baes Jr., C. F. (1976). The hydrolysis of cations. New York: Wiley.", {"author": [{"family": "Baes", "given": "C. F.", "suffix": "Jr."}]}),
        ("Bank A, Lee C; ARDS Study Group. Low tidal volumes. N Engl J Med. 2000;342:1301-8.", {"author": [{"family": "Bank", "given": "A."}, {"family": "Lee", "given": "C."}, {"literal": "ARDS Study Group"}]}),
        ("Faure, Michel. Prisons and Parks. Translated by Alan Sheridan. New York: Vintage, 1977.", {"translator": [{"family": "Sheridan", "given": "Alan"}], "editor": None}),
        ("Ode, P. (2010). Filters. In Handbook of Signal Processing (pp. 3-9). Berlin: Springer.", {"type": "chapter", "container-title": "Handbook of Signal Processing"}),
        ("Berg, T. (2011). In-Memory Data Management. Berlin: Springer. ISBN-13: 978-0-306-40615-7", {"title": "In-Memory Data Management", "ISBN": "978-0-306-40615-7", "number": None}),
        ("Иванов И.И. Анализ данных // Вопросы экономики. 2005. Т. 12, № 3. С. 45–52.", {"title": "Анализ данных", "container-title": "Вопросы экономики", "volume": "12", "issue": "3", "page": "45-52"}),
        ("Roth, K. (2001): Arbeit und Zeit. In: Ders. (Hrsg.): Neue Arbeit. Opladen: Leske, S. 3-19.", {"editor": [{"family": "Roth", "given": "K."}]}),
        ("Grimes, F. (2002). .NET in Action. Greenwich: Manning.", {"title": ".NET in Action"}),
        ("A. Osk and B. Li. Kernel tricks. Journal of Machine Learning Research, 16(1805):1–44, 2016.", {"issued": {"date-parts": [[2016]]}, "issue": "1805"}),
        ("B. Abi et al. (Muon Trap Collaboration), Phys. Rev. Lett. 126, 141801 (2021).", {"title": None, "author": [{"family": "Abi", "given": "B."}, {"literal": "Muon Trap Collaboration"}]}),
        ("Ode, P. Effects of vitamin D. Nutrients, 2010, 2, pp. i-v.", {"title": "Effects of vitamin D", "page": "i-v"}),
        ("Cole, M. (Ed.). (1991). Rivers of the north. Leeds: Fellside Press.", {"title": "Rivers of the north", "type": "book", "author": None}),
    ],
)  # fmt: skip
def test_other_kinds(text, expected):
    (result,) = parse(text)
    assert {key: result["record"].get(key) for key in expected} == expected


@pytest.mark.parametrize(
    "text",
    [
        "Please find attached the invoice for last month.",
        "We thank the reviewers for their helpful comments.",
        "As Smith (2004) showed, the effect is small in older adults.",
        "Figure 3: Mean error by year",
        "The meeting is on 3 May 2021 in Berlin, Germany.",
        "hello",
        "12345",
    ],
)
def test_other_text_is_flagged_and_kept(text):
    (result,) = parse(text)
    assert not result["is_reference"] and "not look like" in result["warning"]
    assert result["text"] == text


@pytest.mark.parametrize("dots", ["…", ". . .", "...", "… &"])
def test_an_ellipsis_marks_a_shortened_list(dots):
    rest = "Roy, N. (2004). Salt … and after. Port Studies, 6, 249–267."
    (short,), (whole,) = (
        parse(f"Li, D., Berg, J. F., Ode, N., {one} {rest}") for one in (dots, "&")
    )
    assert short["et_al"] == ["author"] and "et_al" not in whole
    assert short["record"]["author"] == whole["record"]["author"]


def test_two_references_in_one_record_get_a_warning():
    (result,) = parse.many([f"{PORTS} Wu, C. (2010). Tides and trade. Oxford: Blackwell."])
    assert "two references" in result["warning"]


def test_a_record_that_fails_does_not_end_the_run(tmp_path, monkeypatch, capsys):
    real = citation.unused
    monkeypatch.setattr(
        citation, "unused", lambda text, s: 1 / 0 if text == "hello" else real(text, s)
    )
    assert (
        elcrf("parse", written(tmp_path / "a.txt", f"hello\n{PORTS}\n"), "--layout", "lines") == 1
    )
    out, err = capsys.readouterr()
    assert json.loads(out)["line"] == 2 and "line 1: no record could be made" in err


def test_the_command_parses_the_samples(capsys):
    assert elcrf("parse", FIXTURES / "references.txt", "-f", "csl") == 0
    records = json.loads(capsys.readouterr().out)
    assert len(records) == 3 and all("issued" in record for record in records)


def test_the_models_are_small_and_hold_no_word_list():
    assert (
        os.path.getsize(PARSER) < 10_000_000 > os.path.getsize(CUTTER) + os.path.getsize(SPLITTER)
    )
    for path, kind in ((PARSER, "hashed"), (CUTTER, "document_line"), (SPLITTER, "hashed")):
        manifest = json.loads(zipfile.ZipFile(path).read("manifest.json"))
        assert manifest["inputs"] == {"ids/tokens": {"type": kind}}


def test_rules_can_be_added(tmp_path, capsys):
    rule = {"type": "at_most", "label": "publisher", "count": 0}
    path = written(tmp_path / "a.txt", PORTS)
    assert elcrf("parse", path, "--rules", json.dumps([rule])) == 0
    result = json.loads(capsys.readouterr().out)
    assert "publisher" in parse(PORTS)[0]["record"] and "publisher" not in result["record"]
    assert "approximate" not in result
    once = [
        {"type": "at_most", "label": f}
        for f in ("title", "date", "pages", "volume", "issue", "note")
    ]
    (result,) = elcrf_allennlp.load(rules=[*once, rule]).many([PORTS], nbest=3, samples=5)
    readings = [result, *result["nbest"], *result["samples"]]
    assert result["approximate"] and not any("B-publisher" in one["tags"] for one in readings)
    assert elcrf("parse", path, "--rules", '[{"type": "at_most", "label": "titel"}]') == 2
    assert "is 'title' meant" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(4))
def test_every_word_is_in_the_record_or_a_filler_or_listed_as_unused(seed):
    def words(text):
        return set(re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFKC", text).lower()))

    text_of = pytest.importorskip("elcrf_allennlp.recipes.pieces").text_of
    writer = pytest.importorskip("elcrf_allennlp.recipes.generator").Writer(
        random.Random(seed), faker=False
    )
    texts = [
        text_of(writer.reference("en")) + random.Random(i).choice(["", " Qzx 77"])
        for i in range(250)
    ]
    for result in parse.many(texts):
        record = {
            key: value for key, value in result["record"].items() if key not in ("id", "type")
        }
        held = json.dumps([list(record.values()), result["unused"]], ensure_ascii=False)
        initials = re.sub(
            r"(?<=[^\W\d])\. (?=[^\W\d]\.)", "", held
        )  # `Smith HG` has become `H. G.`
        months = {word for word in MONTHS if f", {MONTHS[word]}" in held}
        known = words(held) | words(initials) | FILLERS | months
        assert {
            word for word in words(result["text"]) - known if word.lstrip("0") not in known
        } == set(), result["text"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("https://doi.org/10.1000/abc–123.", {"DOI": "10.1000/abc-123"}),
        ("[10.1000/xyz](https://doi.org/10.1000/xyz)", {"DOI": "10.1000/xyz"}),
        ("10.1101/2020.01.02.123456v1.full", {"DOI": "10.1101/2020.01.02.123456"}),
        ("CoRR abs/1706.03762", {"number": "arXiv:1706.03762"}),
        ("pmid:12345678", {"PMID": "12345678"}),
    ],
)
def test_an_identifier_is_where_a_correction_says_and_is_cleaned(value, expected):
    text = f"{PORTS} {value}"
    (result,) = parse(
        text, fixed=[{"label": "identifier", "start": len(PORTS) + 1, "end": len(text)}]
    )
    assert expected.items() <= result["record"].items()
    (result,) = parse(text, fixed=[{"label": "O", "start": len(PORTS) + 1, "end": len(text)}])
    assert result["record"].keys().isdisjoint(expected) and result["unused"]


def test_an_isbn_that_fails_its_check_has_no_confidence():
    good, bad = parse.many(f"{PORTS} ISBN 978-0-306-40615-{digit}" for digit in "78")
    assert good["confidence"]["ISBN"] > 0.5 and bad["confidence"]["ISBN"] == 0
