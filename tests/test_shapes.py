"""Real output, and the docs' tables, agree with the shapes that the code names."""

import json
import re

import pytest

import elcrf_allennlp
from elcrf_allennlp.engine import shapes
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.manifest import Manifest
from elcrf_allennlp.handover.shapes import Form, Value
from elcrf_allennlp.references.shapes import Comparison, Doubt, Match, Record, Reference
from tests.helpers import FIXTURES, ROOT

pydantic = pytest.importorskip("pydantic", "2")


def check(shape, found):
    """A key that the shape lacks is dropped on the way, and a wrong type is an error."""
    found, adapter = json.loads(json.dumps(list(found))), pydantic.TypeAdapter(list[shape])
    assert found and adapter.validate_python(found, strict=True) == found


def test_a_key_or_a_type_that_the_shape_lacks_is_caught():
    with pytest.raises(AssertionError):
        check(Reference, [{"record": {"titel": "Rivers"}}])
    with pytest.raises(pydantic.ValidationError):
        check(Reference, [{"record": {"volume": 4}}])


def test_references_however_they_were_read():
    parser, exports = elcrf_allennlp.load(), FIXTURES / "cases/exports"
    found = list(parser.files(FIXTURES / "paper.pdf", FIXTURES / "references.txt", exports))
    asked = {"nbest": 2, "samples": 1, "entropy": True, "id": 7}
    fixed = [{"label": "title", "start": 0, "end": 6}]
    check(Reference, found)
    check(Reference, parser.many([{"text": "Rivers. Li, B. 1999.", "fixed": fixed, **asked}, 5]))
    check(Reference, parser.merge(found))
    check(Reference, parser.match(found, next(exports.glob("*.ris"))))
    check(Comparison, [parser.compare(found[0], one) for one in found])
    cited = "Li B, Roy T. Sleep after cardiac surgery in old age. J Clin Med. 2017;{}:88-97."
    check(Doubt, parser.doubts(parser.many(map(cited.format, (12, 13)))))


def test_a_form(handover_archive):
    check(Form, elcrf_allennlp.load(handover_archive).files(FIXTURES / "note.txt", threshold=0.5))


def test_every_stored_manifest():
    paths = [*FIXTURES.rglob("*.elcrf"), *(ROOT / "elcrf_allennlp").rglob("*.elcrf")]
    check(Manifest, [model_file.read(str(path)).manifest for path in paths])


def documented(page, heading):
    """The names in the first column of the tables under a heading."""
    text = (ROOT / "docs" / page).read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    cells = re.findall(r"(?m)^\|([^|]*)\|", text)
    return {name for cell in cells for name in re.findall(r'`"?(\w+)', cell)}


def keys(*some):
    return {key for shape in some for key in shape.__annotations__}


def test_the_docs_have_each_key_and_no_other():
    page = "reference/predictions.md"
    asked = documented(page, "Requests")
    assert asked == keys(shapes.Request) - {"text", "sentence", "tokens"}
    assert documented("handover.md", "The form") == keys(Value) - {"added"}
    assert documented("references/matching.md", "Check against Crossref") <= keys(Match)
    told = documented(page, "Predictions") | documented(page, "Records")
    assert told <= keys(Reference, shapes.Span)
    assert keys(Reference) - told - asked == {"nbest_proven", "withheld"}
    listed = re.search(
        r"(?s)Its variables are (.*?)\n\n", (ROOT / "docs" / page).read_text("utf-8")
    )
    assert set(re.findall(r"`(.*?)`", listed[1])) <= keys(Record)
