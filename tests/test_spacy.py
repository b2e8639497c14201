import pickle
import shutil
from importlib import metadata

import pytest

from elcrf_allennlp import InputError, load
from tests.helpers import EXPORTED, references

spacy = pytest.importorskip("spacy", minversion="3")
TEXTS = references(3)


@pytest.fixture
def nlp(tmp_path):
    assert "elcrf" in metadata.entry_points(group="spacy_factories").names
    nlp = spacy.blank("en")
    nlp.add_pipe("elcrf", config={"model": str(shutil.copy(EXPORTED, tmp_path / "m.elcrf"))})
    return nlp


def spans(doc):
    group = doc.spans["elcrf"]
    return [(one.label_, round(p, 3)) for one, p in zip(group, group.attrs["scores"], strict=True)]


def test_entities_are_the_outer_spans_and_the_group_has_all(nlp):
    for doc, result in zip(nlp.pipe([*TEXTS, ""]), load(EXPORTED).many([*TEXTS, ""]), strict=True):
        assert spans(doc) == [(s["label"], round(s["confidence"], 3)) for s in result["spans"]]
        outer = [one["label"] for one in result["spans"] if "/" not in one["label"]]
        assert [one.label_ for one in doc.ents] == outer and len(outer) <= len(spans(doc))
    with pytest.raises(InputError, match="over the limit"):
        nlp("x " * 30_000)


def test_an_earlier_components_entities_are_kept(nlp):
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "X", "pattern": "Berg"}])
    labels = [one.label_ for one in nlp(TEXTS[0]).ents]
    assert "X" in labels and "title" in labels and "authors" not in labels


def test_a_saved_pipeline_holds_its_model(nlp, tmp_path):
    expected = spans(nlp(TEXTS[0]))
    nlp.to_disk(tmp_path / "saved")
    as_bytes, pickled = nlp.to_bytes(), pickle.dumps(nlp)
    (tmp_path / "m.elcrf").unlink()
    rebuilt = spacy.blank("en").from_config(nlp.config).from_bytes(as_bytes)
    for again in (spacy.load(tmp_path / "saved"), rebuilt, pickle.loads(pickled)):
        assert spans(again(TEXTS[0])) == expected
