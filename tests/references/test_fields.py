import json
import re
from functools import partial
from importlib.resources import files

import pytest
from citeproc import (
    Citation,
    CitationItem,
    CitationStylesBibliography,
    CitationStylesStyle,
    formatter,
)
from citeproc.source.json import CiteProcJSON
from hypothesis import given
from hypothesis import strategies as st
from pybtex.database import parse_string

from elcrf_allennlp.engine.text.tokens import find_tokens
from elcrf_allennlp.references.fields.names import split_names
from elcrf_allennlp.references.fields.record import described
from elcrf_allennlp.references.fields.text import trimmed
from elcrf_allennlp.references.writers.bibtex import bibtex_entry
from elcrf_allennlp.sources.corpora.markup import parse_markup
from tests.helpers import FIXTURES


def citation_record(spans, text):
    return described(spans, text)["record"]


def record_of(document):
    spans = [document.placed(span) for span in document.scheme.spans(document.tags)]
    return citation_record(spans, document.text)


def record(markup):
    return record_of(parse_markup(markup, partial(find_tokens, "citation")))


def csl_terms(name):
    """The values that CSL's own schema lists for a definition."""
    schema = (files("citeproc") / "data/schema/schemas/styles/csl.rng").read_text("utf-8")
    body = re.search(rf'<define name="{name}">(.*?)</define>', schema, re.S)[1]
    return set(re.findall(r"<value>(.*?)</value>", body))


TYPES, NAMES = csl_terms("item-types"), csl_terms("variables.names")
STRINGS = (
    csl_terms("variables.numbers") | csl_terms("variables.strings") | csl_terms("variables.titles")
)


def assert_valid(item):
    assert item["type"] in TYPES and item["id"]
    for key, value in item.items():
        if key in NAMES:
            assert value and all(
                name and set(name) <= {"family", "given", "suffix", "literal"} for name in value
            )
        elif key in ("issued", "original-date", "accessed"):
            ((*parts,),) = value["date-parts"]
            assert 1 <= len(parts) <= 3 and all(type(part) is int for part in parts)
        elif key not in ("id", "type"):
            assert key in STRINGS and isinstance(value, str) and value == value.strip() != ""


def rendered(item):
    bibliography = CitationStylesBibliography(
        CitationStylesStyle("harvard-cite-them-right", validate=False),
        CiteProcJSON([item]),
        formatter.plain,
    )
    bibliography.register(Citation([CitationItem(item["id"])]))
    return str(bibliography.bibliography()[0])


@pytest.mark.parametrize(
    "markup",
    [
        """<authors> <person> <person-first> J. </person-first> <person-middle> R. </person-middle>
        <person-last> de Wit </person-last> </person> and <person> <person-first> M. </person-first>
        <person-last> Li , </person-last> </person> </authors> <title> " Why rivers bend ? " </title>
        <venue> <journal> Water Res . Lett . , </journal> <volume> vol . 7 , </volume> <number> no . 3/4 ,
        </number> <pages> pp . 12--19 , </pages> <date> <month> May </month> <year> 2003 . </year> </date>
        <reference_id> doi:10.5555/a(1)b. </reference_id> </venue>""",
        """<author> J. R. de Wit and M. Li. </author> <title> "Why rivers bend?" </title> <journal> Water
        Res. Lett., </journal> <volume> 7(3/4), </volume> <pages> pages 12-19, </pages> <date> May 2003.
        </date> <note> 10.5555/a(1)b </note>""",
        """<author> de Wit, J. R., & Li, M. </author> <date> (2003, May). </date> <title> Why rivers bend?
        </title> <journal> Water Res. Lett. </journal> <volume> Vol. 7, No. 3/4: </volume> <pages> 12 – 19.
        </pages> <url> (https://doi.org/10.5555/a(1)b). </url>""",
    ],
    ids=["umass", "cora", "anystyle"],
)
def test_each_label_set_gives_the_same_record(markup):
    found = record(markup)
    assert "de Wit" in rendered(found) and "12–19" in rendered(found)
    del found["id"]
    assert found.pop("title").replace(" ?", "?") == "Why rivers bend?"
    assert found == {
        "type": "article-journal",
        "author": [{"family": "de Wit", "given": "J. R."}, {"family": "Li", "given": "M."}],
        "container-title": "Water Res. Lett.",
        "volume": "7",
        "issue": "3/4",
        "page": "12-19",
        "issued": {"date-parts": [[2003, 5]]},
        "DOI": "10.5555/a(1)b",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Okada TN, van Dijk B, et al.", "Okada/T. N.; van Dijk/B."),
        ("Smith, Anne, and Ed Jones.", "Smith/Anne; Jones/Ed"),
        ("In A. B. Cole, Jr. and J.-P. Roy (Eds.),", "Cole/A. B./Jr.; Roy/J.-P."),
        ("García López, M.; Wu, X.", "García López/M.; Wu/X."),
        ("Ann Lee, Bo van der Berg, and Cy Tan, editors,", "Lee/Ann; van der Berg/Bo; Tan/Cy"),
        ("World Health Organization.", "World Health Organization"),
        (
            "Department of Health, Education and Welfare",
            "Department of Health, Education and Welfare",
        ),
        ("Smith HG, Jones AB", "Smith/H. G.; Jones/A. B."),
        ("LI, X.", "LI/X."),
        ("LI X, WU Y", "LI/X.; WU/Y."),
        ("Baes Jr., C. F.", "Baes/C. F./Jr."),
        ("Baes, Jr., C. F., & Mesmer, R.", "Baes/C. F./Jr.; Mesmer/R."),
        ("Bank A, Jones B, Lee C", "Bank/A.; Jones/B.; Lee/C."),
        ("Ames R, Bell T; ARDS Study Group.", "Ames/R.; Bell/T.; ARDS Study Group"),
        ("Ames R, for the ARDS Study Group.", "Ames/R.; ARDS Study Group"),
        ("Van Oostrum HJM, De Wolleman R.", "Van Oostrum/H. J. M.; De Wolleman/R."),
        ("FAUVERGUE Odile et TESSANDIER Luc,", "FAUVERGUE/Odile; TESSANDIER/Luc"),
        ("Mayer, K./Roth, U. (Hg.):", "Mayer/K.; Roth/U."),
        ("Иванов И. И., Петров П. и др.", "Иванов/И. И.; Петров/П."),
        ("韩若岭, 邵雨桐, 等", "韩若岭; 邵雨桐"),
        ("———.", ""),
    ],
)
def test_lists_of_names(text, expected):
    assert "; ".join("/".join(name.values()) for name in split_names(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“A title,”", "A title"),
        ("(Springer,", "Springer"),
        ("Learning (again).", "Learning (again)"),
        ('"Yes" and "no".', '"Yes" and "no"'),
        ("The players' game.", "The players' game"),
        ("[Translated title].", "Translated title"),
    ],
)
def test_trimming(text, expected):
    assert trimmed(text) == expected


def test_the_samples_give_valid_records_that_render():
    lines = (FIXTURES / "citations/synthetic_dev.docs").read_text("utf-8").splitlines()
    documents = [parse_markup(line, partial(find_tokens, "citation")) for line in lines]
    items = [record_of(document) for document in documents]
    for item in items:
        assert_valid(item)
    assert len({item["type"] for item in items}) >= 5
    for item in items[:25]:
        assert item["author"][0]["family"] in rendered(json.loads(json.dumps(item)))


LABELS = "author authors/person/person-last title volume pages date journal editor note edition"


@given(
    st.lists(
        st.tuples(
            st.sampled_from(LABELS.split()),
            st.text('aB1 .,-(){}%\\"&', min_size=1) | st.text(min_size=1),
        ),
        min_size=1,
    )
)
def test_any_spans_give_a_valid_record_and_bibtex_that_parses(fields):
    spans = [
        {"label": label, "text": text, "start": i, "end": i + 1}
        for i, (label, text) in enumerate(fields)
    ]
    item = citation_record(spans, "x" + "".join(text for _, text in fields))
    assert_valid(item)
    (entry,) = parse_string(bibtex_entry(item, "key"), "bibtex").entries.values()
    assert len(entry.persons.get("author", ())) == len(item.get("author", ()))


def test_bibtex_keeps_text_as_text():
    item = {
        "type": "book",
        "title": "50% of } \\input{x} & co_1",
        "author": [{"literal": "Tom and Co"}],
    }
    entry = parse_string(bibtex_entry(item, "key"), "bibtex").entries["key"]
    assert entry.fields["title"] == (
        r"50\% of \textbraceright{} \textbackslash{}input\textbraceleft{}x\textbraceright{} \& co\_1"
    )
    assert [str(person) for person in entry.persons["author"]] == ["{Tom and Co}"]


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ("Survey Group,", {"literal": "Harbour Survey Group"}),
        ("Bank,", {"family": "Bank", "given": "Harbour"}),
    ],
)
def test_an_organisation_tagged_as_a_person_keeps_its_name(last, expected):
    parts = f"<person-first> Harbour </person-first> <person-last> {last} </person-last>"
    assert record(f"<authors> <person> {parts} </person> </authors>")["author"] == [expected]


@pytest.mark.parametrize(
    ("label", "text", "expected"),
    [
        (
            "editor",
            "Translated by Alan Sheridan.",
            {"translator": [{"family": "Sheridan", "given": "Alan"}]},
        ),
        (
            "author",
            "B. M¨ohlenkamp and Ana¨ıs Grifﬁn",
            {
                "author": [
                    {"family": "Möhlenkamp", "given": "B."},
                    {"family": "Griffin", "given": "Anaïs"},
                ]
            },
        ),
        (
            "title",
            "Self-\nreported employ-\nment of Osgood-\nHarker.",
            {"title": "Self-reported employment of Osgood-Harker"},
        ),
        ("title", ".NET in Action.", {"title": ".NET in Action"}),
        ("title", "山区公路[J]．", {"title": "山区公路"}),
        ("title", "Реки России //", {"title": "Реки России"}),
        (
            "booktitle",
            "In-Memory Data Management,",
            {"container-title": "In-Memory Data Management"},
        ),
        (
            "booktitle",
            "In Handbook of Signal Processing.",
            {"container-title": "Handbook of Signal Processing"},
        ),
        (
            "booktitle",
            "In: Proc. ICML,",
            {"container-title": "Proc. ICML", "type": "paper-conference"},
        ),
        ("pages", "pp. i-v.", {"page": "i-v"}),
        ("pages", "P123-P130", {"page": "P123-P130"}),
        ("pages", "– С. 61–74.", {"page": "61-74"}),
        ("pages", "231-\n240", {"page": "231-240"}),
        ("volume", "Т. 5, № 2.", {"volume": "5", "issue": "2"}),
        ("volume", "23. Jg., Heft 2,", {"volume": "23", "issue": "2"}),
        ("volume", "29（3）：", {"volume": "29", "issue": "3"}),
        *(
            ("url", f"https://example.org/doi/{tail}", {"DOI": "10.5555/a.1(2)"})
            for tail in (
                "10.5555/a.1(2)/full",
                "10.5555/a.1(2)/abstract.",
                "10.5555/a.1(2).pdf",
                "10.5555/a.1(2)?src=x",
                "10.5555%2Fa.1%282%29",
            )
        ),
        ("url", "doi:10.5555 /tp .2016.207", {"DOI": "10.5555/tp.2016.207"}),
        ("url", "41-48.doi:10.5555/j.2012.04.\n017", {"DOI": "10.5555/j.2012.04.017"}),
        ("url", "https://example.org/a-\nb/\nc.pdf", {"URL": "https://example.org/a-b/c.pdf"}),
        (
            "url",
            "http://192.168.10.25/paper.pdf",
            {"DOI": None, "URL": "http://192.168.10.25/paper.pdf"},
        ),
        (
            "note",
            "ISBN-13: 978-0-306-40615-7. PMID: 3232.",
            {"ISBN": "978-0-306-40615-7", "PMID": "3232"},
        ),
        (
            "note",
            "arXiv preprint arXiv:2104.01234v2.",
            {"number": "arXiv:2104.01234v2", "type": "article"},
        ),
        ("note", "[hep-th/9711200]", {"number": "arXiv:hep-th/9711200"}),
    ],
)
def test_fields(label, text, expected):
    found = citation_record([{"label": label, "text": text, "start": 0, "end": len(text)}], text)
    assert {key: found.get(key) for key in expected} == expected
    assert_valid(found)


@pytest.mark.parametrize(
    ("lead", "text", "expected"),
    [
        ("", "05 March 2019", {"issued": [2019, 3, 5]}),
        ("", "2019-03", {"issued": [2019, 3]}),
        ("", "2004-05", {"issued": [2004]}),
        ("", "2003-02-31", {"issued": [2003, 2]}),
        ("", "ſept. 1665", {"issued": [1665, 9]}),
        ("", "3. Mai 2001", {"issued": [2001, 5, 3]}),
        ("", "juillet 1999", {"issued": [1999, 7]}),
        ("", "17.02.2022", {"issued": [2022, 2, 17]}),
        ("", "2016年3月", {"issued": [2016, 3]}),
        ("", "(1921/2004).", {"issued": [2004], "original-date": [1921]}),
        ("", "1996 [1934].", {"issued": [1996], "original-date": [1934]}),
        ("(n.d.). Retrieved ", "May 9, 2020,", {"accessed": [2020, 5, 9]}),
    ],
)
def test_dates(lead, text, expected):
    span = {"label": "date", "text": text, "start": len(lead), "end": len(lead + text)}
    found = citation_record([span], lead + text)
    assert {k: v["date-parts"][0] for k, v in found.items() if isinstance(v, dict)} == expected
