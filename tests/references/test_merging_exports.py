"""From exports to a list for screening: what is merged, what is asked, and the trail."""

import csv
import io
import itertools

import pytest

import elcrf_allennlp
from elcrf_allennlp.references.matching import slips
from elcrf_allennlp.references.matching.answers import key_of
from elcrf_allennlp.references.matching.merging import grouped
from tests.helpers import FIXTURES, elcrf, written

parse = elcrf_allennlp.load()
TITLE = "Night buses and the health of the late shift"
BASE = {"AU": "Halloran, P", "TI": TITLE, "T2": "Transport and Work", "PY": "2021", "VL": "16"}
BASE |= {"IS": "2", "SP": "32", "EP": "40"}
NO_PLACE = dict.fromkeys(("VL", "IS", "SP", "EP"), "")


def ris(**changes):
    rows = [(tag, one) for tag, text in (BASE | changes).items() for one in text.split("|") if one]
    return "TY  - JOUR\n" + "".join(f"{tag}  - {one}\n" for tag, one in rows) + "ER  - \n"


def imported(tmp_path, *entries):
    return list(parse.files(written(tmp_path / "a.ris", "".join(entries))))


def rows(path):
    return list(csv.DictReader(path.open(encoding="utf-8-sig")))


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ({}, {"TI": f"{TITLE}. [Review] [3 refs]", "SP": "Suppl-40", "EP": ""}, "same"),
        ({"TI": f"{TITLE} [French]"}, {"TI": "[Buses at night and late workers]"}, "same"),
        ({}, {"TI": f"{TITLE}: a cohort study", **NO_PLACE}, "same"),
        ({"SP": "1", "EP": "9"}, {"SP": "e1234", "EP": ""}, "same"),
        ({"AU": "Halloran, Pat"}, {"AU": "Pat, Halloran"}, "same"),
        ({"IS": "Suppl 1"}, {"IS": "2 SUPPL. 1"}, "same"),
        ({"DO": "10.5555/a"}, {"DO": "10.5555/A", "PY": "2020", **NO_PLACE}, "same"),
        ({}, {"PY": "2020", **NO_PLACE}, "ask"),
        ({}, {"IS": "3"}, "ask"),
        ({}, {"SP": "11033", "EP": ""}, "ask"),
        ({"TI": "TNF-α in the gut"}, {"TI": "TNF-a in the gut"}, "same"),
        ({}, {"SP": "91", "EP": "99"}, "ask"),
        ({}, {"SP": "232", "EP": "240"}, "ask"),
        ({}, {"TI": f"{TITLE}: study protocol for a trial", **NO_PLACE}, "ask"),
        ({}, {"TI": f"{TITLE}: five-year follow-up", **NO_PLACE}, "ask"),
        ({}, {"TI": f"{TITLE}: five-year follow-up"}, "same"),
        ({}, {"TI": f"{TITLE} (Retraction of Vol 16, Pg 32, 2021)", **NO_PLACE}, "ask"),
        ({"T2": "Maritime Health"}, {"T2": "medRxiv", **NO_PLACE}, "ask"),
        ({"T2": "Nature"}, {"T2": "Neurology", **NO_PLACE}, "ask"),
        (NO_PLACE, {"ET": "2nd ed.", **NO_PLACE}, "ask"),
        (NO_PLACE, {"ET": "1st ed.", **NO_PLACE}, "same"),
        (NO_PLACE, {"ET": "20210731", **NO_PLACE}, "same"),
        ({}, {"AU": "Adeyemi, K"}, "ask"),
        ({"AU": "Wang, L", "EP": ""}, {"AU": "Wang, K", "EP": ""}, "ask"),
        ({"DO": "10.5555/a"}, {"DO": "10.5555/b"}, "ask"),
        ({"DO": "10.5555/a"}, {"DO": "10.5555/a", "TI": "Tides", "AU": "Li, B", "SP": "7"}, "ask"),
        ({"TI": f"{TITLE} - Case A"}, {"TI": f"{TITLE} - Case B", **NO_PLACE}, "ask"),
        ({"TI": "CD4+ T cells in the gut"}, {"TI": "CD4- T cells in the gut"}, "ask"),
        ({"TI": "Falls in patients aged <65"}, {"TI": "Falls in patients aged >65"}, "ask"),
        ({"TI": "Dysphagia after a stroke"}, {"TI": "Dysphasia after a stroke", **NO_PLACE}, "ask"),
        ({"TI": "A randomised trial of naps"}, {"TI": "A randomized trial of naps", **NO_PLACE}, "same"),
        ({"EP": ""}, {"TI": f"{TITLE} in women", "EP": ""}, "ask"),
        ({}, {"TI": f"{TITLE} (vol 16, pg 32, 2021)", **NO_PLACE}, "ask"),
        ({"TI": "Editorial", **NO_PLACE}, {"TI": "Editorial", **NO_PLACE}, "ask"),
        ({"TI": "Editorial"}, {"TI": "Editorial", "IS": "3"}, "different"),
        ({"SN": "978-1-4799-3646-5"}, {"SN": "978-1-4799-3646-5", "TI": "Tides", "SP": "70"}, "different"),
    ],
)  # fmt: skip
def test_there_are_three_answers(tmp_path, first, second, verdict):
    found = grouped(imported(tmp_path, ris(**first), ris(**second)))
    assert ("same" if len(found.groups) == 1 else "ask" if found.doubts else "different") == verdict


@pytest.mark.parametrize(
    ("pair", "is_a_slip"),
    [
        *((pair, True) for pair in ("tumour tumor", "haemolytic hemolytic", "squamos squamous")),
        *((pair, False) for pair in ("hypertension hypotension", "intra inter", "nitrate nitrite")),
    ],
)
def test_a_slip_is_told_from_another_word(pair, is_a_slip):
    chance = slips.probability(*pair.split())
    assert chance > 0.5 if is_a_slip else chance < 0.15


def test_a_third_copy_parts_no_two_and_joins_no_two(tmp_path):
    copies = list(parse.files(FIXTURES / "cases/exports/three_copies.ris"))
    letters = imported(tmp_path, ris(), ris(AU=""), ris(AU="Adeyemi, K"))
    for order in itertools.permutations(range(3)):
        assert len(parse.merge(copies[i] for i in order)) == 1
        assert len(parse.merge(letters[i] for i in order)) == 2


def test_a_merged_record_has_no_less_than_its_fullest_mention(tmp_path):
    people = [
        f"{name}, P."
        for name in ["Halloran", "Obi", "Li", "Wu", "Ng", "Roe", "Kay", "Day", "Fox", "Orr"]
    ]
    cited = f"{', '.join(people[:6])}, … {people[-1]} (2021). {TITLE}. Transport and Work, 16(2), 32-40."
    in_press = ris(AU="|".join(people), DO="10.5555/a", ZZ="kept", **NO_PLACE)
    (work,) = parse.merge([*parse.many([cited] * 3), *imported(tmp_path, in_press)])
    parse.write([work], tmp_path / "out.ris")
    (again,) = parse.files(tmp_path / "out.ris")
    for record in (work["record"], again["record"]):
        assert (len(record["author"]), record["volume"], record["page"]) == (10, "16", "32-40")
    assert ["ZZ", "kept"] in again["original"]


def test_a_gap_is_filled_by_a_mention_that_agrees(tmp_path):
    (work,) = parse.merge(imported(tmp_path, ris(IS="", EP="", AB="x"), ris(T2="", PY="2021/03")))
    found = [work["record"][name] for name in ("container-title", "issue", "page", "issued")]
    assert found == ["Transport and Work", "2", "32-40", {"date-parts": [[2021, 3]]}]
    assert sum("original" in source for source in work["sources"]) == 1


def test_a_removed_copy_leaves_its_notes_abstract_and_retraction(tmp_path):
    kept = ris(N1="Cited by 3|Export Date: May", AB="[No abstract available]", LA="eng", KW="bus")
    other = ris(N1="Ann: include", M3="Retracted Publication", AB="It is short.", **NO_PLACE)
    parse.write(parse.merge(imported(tmp_path, kept, other, kept)), tmp_path / "out.ris")
    (again,) = parse.files(tmp_path / "out.ris")
    notes = [value for tag, value in again["original"] if tag == "N1"]
    assert notes[:3] == ["Cited by 3", "Export Date: May", "Ann: include; Retracted Publication"]
    assert again["record"]["abstract"] == "It is short."


def test_stored_keys_stay_good(tmp_path):
    assert (
        list(map(key_of, imported(tmp_path, ris(), ris(N1="Export Date: May"))))
        == ["rc885d3086994a0c"] * 2
    )


def through_excel(path, answers):
    """Sorted, with a column of notes, mangled pages, semicolons and no mark of its encoding."""
    old, text = rows(path), io.StringIO(newline="")
    writer = csv.DictWriter(text, ["Notes", *reversed(old[0])], delimiter=";")
    writer.writeheader()
    for row, answer in reversed(list(zip(old, answers, strict=True))):
        writer.writerow(row | {"answer": answer, "page-1": "Jan-40", "Notes": "vérifié"})
    written(path, text.getvalue().encode("cp1252"))


def test_answers_are_obeyed_and_kept(tmp_path, capsys):
    other = {"AU": "Obi, N", "TI": "=Seasickness in the crews of ferries", "VL": "3"}
    first = written(tmp_path / "a.ris", ris() + ris(IS="3") + ris(**other) + ris(**other, IS="9"))
    review, audit = tmp_path / "pairs.csv", tmp_path / "audit.csv"
    command = "--review", review, "-f", "audit", "-o", audit
    assert elcrf("parse", first, *command) == 0
    assert "Doubtful pairs: 2." in capsys.readouterr().err
    asked = rows(review)
    assert [(row["answer"], row["entry-1"], row["entry-2"]) for row in asked] == [
        ("", "1", "2"),
        ("", "3", "4"),
    ]
    assert asked[0]["reason"].startswith("another issue") and asked[1]["title-1"][:2] == "'="
    through_excel(review, ["Same ", "different"])
    newer = written(tmp_path / "b.ris", ris(**other, IS="") + ris(IS="3", DO="10.5555/a", ID="x7"))
    for _ in range(2):
        assert elcrf("parse", newer, first, *command) == 0
        assert (
            "Distinct works: 3. Repeats removed: 3.\nDoubtful pairs: 0." in capsys.readouterr().err
        )
        assert sorted((row["answer"], row["Notes"]) for row in rows(review)) == [
            ("Same", "vérifié"),
            ("different", "vérifié"),
        ]
    trail = {(row["file"][-5:], row["entry"]): row for row in rows(audit)}
    kept = trail["b.ris", "2"]
    assert (len(trail), kept["id"], kept["kept"], kept["reason"]) == (6, "x7", "yes", "")
    assert [trail["a.ris", "1"][name] for name in ("work", "kept")] == [kept["work"], "no"]
    assert "answer" in trail["a.ris", "1"]["reason"]
    assert elcrf("parse", newer, *command) == 0 and len(rows(review)) == 2


def test_different_outweighs_the_matcher_and_other_answers(tmp_path):
    results = imported(tmp_path, ris(), ris(DO="10.5555/a"), ris(IS=""))
    a, b, c = map(key_of, results)
    said = ((a, c, "same"), (b, c, "same"), (a, b, "different"))
    found = grouped(results, [{"keys": [x, y], "answer": answer} for x, y, answer in said])
    assert (found.groups, found.doubts) == ([[0, 2], [1]], [])
    assert [one["keys"] for one in found.unheeded] == [[b, c]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("answer,key-1,key-2\nmaybe,a,b\n", "line 2: the answer is 'maybe'"),
        ("answer,key-1,key-2\nsame,a,b\n", "line 2: key-1 or key-2 has been changed"),
        ("title,year\nPorts,1999\n", "this is no file of --review"),
    ],
)
def test_a_bad_review_stops_the_job_and_is_left_alone(tmp_path, capsys, text, message):
    review = written(tmp_path / "pairs.csv", text)
    assert elcrf("parse", written(tmp_path / "a.ris", ris()), "--review", review) == 2
    assert message in capsys.readouterr().err and review.read_text() == text


def test_an_audit_counts_what_a_library_has(tmp_path):
    source = written(
        tmp_path / "a.ris", ris() + ris() + ris(TI="Tides of the north", SP="7", EP="9")
    )
    library, audit = written(tmp_path / "old.ris", ris()), tmp_path / "audit.csv"
    assert elcrf("parse", source, "--match", library, "--only=new", "-f", "audit", "-o", audit) == 0
    found = [(row["kept"], row["reason"][:8]) for row in rows(audit)]
    assert found == [("no", "the libr"), ("no", "a repeat"), ("yes", "")]
