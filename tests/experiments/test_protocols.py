import json
import shutil

import pytest

from elcrf_allennlp.dataset_readers.citation import CitationReader
from experiments import data, open_corpora, plan, protocols
from experiments.ledger import Ledger, commits_of, name_of
from experiments.protocols import Experiment
from experiments.publish import publish
from experiments.tables import TABLES
from tests.helpers import FIXTURES, TINY, written

RUN = Experiment("umass", "window_citation", f"+ {{{TINY}}}", scored_on="dev")


@pytest.fixture
def use_data(tmp_path, monkeypatch):
    monkeypatch.setattr(protocols, "RUNS", tmp_path / "runs")

    def use(folder, changed=None):
        (tmp_path / folder / "umass").mkdir(parents=True)
        for name in ("training", "dev", "testing"):
            path = tmp_path / folder / f"umass/{name}.docs"
            shutil.copy(FIXTURES / "citations/synthetic_dev.docs", path)
            if name == changed:
                written(path, path.read_text("utf-8") + "<title> More </title>\n")
        monkeypatch.setenv("ELCRF_DATA", str(tmp_path / folder))
        protocols.resolved.cache_clear()
        data.digest.cache_clear()

    yield use
    protocols.resolved.cache_clear()


def test_a_score_belongs_to_its_resolved_config_and_its_data(use_data):
    use_data("here")
    tested = RUN._replace(scored_on="test")
    protocols.run(RUN)
    assert RUN.result and not tested.result
    assert RUN.result["commit"] == protocols.current_commit()
    protocols.run(tested)
    scores = RUN.result, tested.result
    assert RUN._replace(changes=RUN.changes + "+ {reach:: 3}").result == scores[0]
    assert not RUN._replace(changes=RUN.changes + "+ {reach:: 5}").result
    assert not RUN._replace(seed=2).result
    use_data("moved")
    assert (RUN.result, tested.result) == scores
    use_data("new test", "testing")
    assert (RUN.result, tested.result) == (scores[0], None)
    use_data("new training", "training")
    assert not RUN.result


def test_published_scores_outlive_their_runs(use_data, tmp_path, monkeypatch):
    use_data("here")
    monkeypatch.setattr(plan, "_WINDOWED", {"umass": RUN._replace(scored_on="test")})
    monkeypatch.setattr(plan, "REACHES", {"3 words": "3"})

    def score(run, f1):
        path = run.stored(run.scored_on).with_suffix(".json")
        written(path, json.dumps({"metrics": {"span_f1": f1}}))

    for rate, run in plan.candidates("umass", "3 words", "CRF").items():
        score(run, rate)
    for run in plan.reach_runs("umass", "3 words", "CRF", lambda run: run.result):
        score(run, 0.75)
    path = written(tmp_path / "results.json", "{}")
    for _ in range(3):
        ledger = Ledger(path)
        assert "75.00 (75.00, 75.00, 75.00)" in TABLES["reach"](ledger)
        ledger.save()
        shutil.rmtree(tmp_path / "runs", ignore_errors=True)


def test_publishing_without_the_corpora_changes_nothing(use_data, tmp_path, monkeypatch):
    use_data("here")
    monkeypatch.setattr(Experiment, "lacking", ["a corpus"])
    names = "experiments/results.json", "docs/taggers/results.md"
    published = [(data.ROOT / name).read_text("utf-8") for name in names]
    copies = [written(tmp_path / name, text) for name, text in zip(names, published, strict=True)]
    publish(tmp_path)
    assert [copy.read_text("utf-8") for copy in copies] == published
    assert "not run" not in published[1]
    assert all(one["commit"] for kind in json.loads(published[0]).values() for one in kind.values())


def test_a_run_replaces_its_own_score_and_no_other(use_data, tmp_path):
    use_data("here")
    other = RUN._replace(corpus="handover")
    old = {name_of(run): {"commit": "old"} for run in (RUN, other)}
    path = written(tmp_path / "results.json", json.dumps({"runs": old}))
    written(RUN.stored("dev").with_suffix(".json"), json.dumps({"commit": "new"}))
    ledger = Ledger(path)
    ledger.run(RUN)
    ledger.save()
    assert other.lacking and commits_of(map(Ledger(path).run, (RUN, other))) == "new, old"


def test_extra_data_of_the_project_counts_by_its_contents(use_data, tmp_path, monkeypatch):
    use_data("here")
    run = RUN._replace(changes="+ {data_loader+: {extra: ['fixtures/more']}}")
    protocols.resolved(run)
    monkeypatch.setattr(protocols, "ROOT", tmp_path)
    keys = []
    for text in ("A", "B", "A"):
        written(tmp_path / "fixtures/more/note.txt", text)
        data.digest.cache_clear()
        keys.append(run.key)
    assert keys[0] == keys[2] != keys[1]


def test_the_open_corpora_agree_on_edges_and_share_no_near_duplicate(tmp_path):
    names = {open_corpora.part_of(f"{i}.xml"): f"{i}.xml" for i in range(40)}
    for part, title in {"train": "Oak rings", "dev": "Salt tolls", "test": "Tide mills"}.items():
        bibl = f'<bibl><title level="a">{title}</title>, pp. <biblScope unit="page">1-9</biblScope></bibl>'
        written(tmp_path / "grobid/citations" / names[part], f"<citations>{bibl}</citations>")
    for folder, title in {"anystyle": "Tide mills", "anystyle_more": "Elm dust"}.items():
        fields = f"<title>{title},</title><pages>pp. 1-9</pages>"
        written(tmp_path / folder / "a.xml", f"<dataset><sequence>{fields}</sequence></dataset>")
    open_corpora.build(tmp_path, tmp_path / "out")
    source = {"path": tmp_path / "out/train.xml", "fields": open_corpora.AS_FLAT}
    found = {d.tokens[0]: " ".join(d.tags) for d in CitationReader().documents(source)}
    assert found == dict.fromkeys(("Oak", "Elm"), "B-title I-title O O O B-pages")
