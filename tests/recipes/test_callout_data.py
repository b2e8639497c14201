import gzip
import json

from elcrf_allennlp.recipes import callout_data
from tests.helpers import config, elcrf, train


def test_the_recipe_labels_whole_callouts_and_trains(tmp_path, monkeypatch):
    xref = '<xref ref-type="bibr" rid="a">{}</xref>'.format
    body = f"<p>As Li et al. ({xref(2019)}) say, that holds [{xref(3)}–{xref(5)}].</p>"
    article = {"front": "", "body": body, "references": ['<ref id="a"><surname>Li</surname></ref>']}
    (tmp_path / "callouts").mkdir()
    with gzip.open(tmp_path / "callouts/train.jsonl.gz", "wt") as file:
        file.writelines(json.dumps({"doi": str(n), **article}) + "\n" for n in range(60))
    monkeypatch.setenv("ELCRF_DATA", str(tmp_path))
    found = {piece for one in callout_data.passages(["train"], 0, 0, 0) for piece in one}
    assert {("Li et al. (2019", "named"), ("3–5", "square"), ("3–5", "raised")} <= found
    archive = train(config("callouts"), tmp_path / "run")
    assert elcrf("export", archive, "-o", tmp_path / "a.elcrf") == 0
