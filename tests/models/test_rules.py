"""Rules and extra chains in a config, an archive and an export."""

import json
import re
from unittest import mock

import _jsonnet
import pytest

from elcrf_allennlp import InputError, load
from elcrf_allennlp.models import chain_tagger
from elcrf_allennlp.models.archives import load_archive
from tests.export.test_export import numbers
from tests.helpers import FIXTURES, ROOT, config, elcrf, train, written

TEXTS = ["Li, B. (1999). Ports. J. Geol. 3, 1-9.", "Wu C. Tides. 2001; Salt. 2002; Roads. 2003."]
NO_YEAR = {"type": "at_most", "label": "year", "count": 0}


@pytest.mark.parametrize("exact_states", [4096, 1])
def test_they_are_trained_stored_and_exported(tmp_path, exact_states):
    changes = f"""num_epochs:: 2, model+: {{chains: [2], exact_states: {exact_states}, temperature: 1.3, rules: [
        {{type: 'at_most', label: 'title'}}, {{type: 'requires', label: 'pages', other: 'publisher', soft: true}}]}}"""
    archive = train(config("window_citation", changes), tmp_path / "run")
    assert load_archive(archive).model.crf.sides.penalty(1) < 1.999  # it starts at 2
    assert elcrf("export", archive, "-o", tmp_path / "a.elcrf") == 0
    items = [{"text": text, "nbest": 2} for text in TEXTS]
    for a, b in zip(load(archive)(items), load(tmp_path / "a.elcrf")(items), strict=True):
        assert a["tags"] == b["tags"] and a["tags"].count("B-title") <= 1
        assert a.get("approximate", False) == b.get("approximate", False) == (exact_states == 1)
        assert numbers(a) == pytest.approx(numbers(b), abs=1e-4 if exact_states > 1 else 1e-2)


def test_they_can_be_added_to_a_released_archive(tmp_path):
    archive = FIXTURES / "released/format_1/citation.tar.gz"
    rules = [NO_YEAR, {"type": "at_least", "label": "title", "soft": True}]
    assert elcrf("export", archive, "-o", tmp_path / "a.elcrf", "--rules", json.dumps(rules)) == 0
    path, out = written(tmp_path / "in.txt", TEXTS[0]), tmp_path / "out.jsonl"
    assert (
        elcrf(
            "predict",
            archive,
            path,
            "--silent",
            "--output-file",
            out,
            "-o",
            json.dumps({"model.rules": rules}),
        )
        == 0
    )
    ruled = [
        load(archive, rules=rules)(TEXTS)[0],
        load(tmp_path / "a.elcrf")(TEXTS)[0],
        json.loads(out.read_text()),
    ]
    assert "year" in str(load(archive)(TEXTS)[0]["tags"])
    assert not any("year" in str(one["tags"]) for one in ruled)


def test_gold_that_breaks_a_hard_rule_is_named(tmp_path):
    path = written(tmp_path / "a.docs", "<title>A</title>\n<title>A</title> <title>B</title>\n")
    rule = "model+: {rules: [{type: 'at_most', label: 'title'}]},"
    with pytest.raises(InputError, match=r"a\.docs, line 2: the labels break the rule .*title"):
        train(config("window_citation", f"{rule} train_data_path: '{path}'"), tmp_path / "run")
    overrides = '{"model.rules": [{"type": "at_most", "label": "title"}]}'
    with mock.patch.object(chain_tagger.logger, "warning") as warn:
        assert (
            elcrf("evaluate", FIXTURES / "released/format_1/citation.tar.gz", path, "-o", overrides)
            == 0
        )
    assert "a.docs, line 2: the labels break" in str(warn.call_args.args[1])


def test_the_rules_of_a_corpus_are_listed_as_config(tmp_path, capsys):
    lines = ["<author>A</author> <title>B</title>"] * 150 + [
        "<author>A</author> <author>B</author>"
    ]
    lines += ["<series>A</series> <booktitle>B</booktitle>"] * 20
    path = written(tmp_path / "a.docs", "\n".join(lines))
    assert elcrf("rules", ROOT / "training_config/elcrf_citation.jsonnet", path) == 0
    out = capsys.readouterr().out
    rules = json.loads(_jsonnet.evaluate_snippet("a", f"{{{out}}}"))["model"]["rules"]
    assert {"type": "requires", "label": "series", "other": "booktitle"} in rules
    assert {"type": "before", "label": "author", "other": "title"} in rules
    assert {"type": "before", "label": "title", "other": "author"} not in rules
    assert re.search(r'"author", "count": 1, "soft": true},  // applies to 151, broken by 1', out)
