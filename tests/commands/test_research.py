import json
import random

import pytest

from elcrf_allennlp.dataset_readers.citation import CitationReader
from elcrf_allennlp.evaluation import cross_validation, predictions
from elcrf_allennlp.recipes.generator import Writer
from elcrf_allennlp.recipes.pieces import text_of
from elcrf_allennlp.recipes.umass import umass_markup
from elcrf_allennlp.training.fit import reader_of
from tests.helpers import FIXTURES, config, elcrf, written
from tests.references.test_fields import record_of


@pytest.fixture
def corpus(tmp_path):
    """Seven documents, each with a word and a label of its own."""
    text = "".join(f"<script> O\nword{'abcdefg'[i]} B-L{i}\nsame B-S\n\n" for i in range(7))
    return written(tmp_path / "corpus", text)


def config_file(corpus, changes=""):
    settings = config(
        "elcrf_columns", f"train_data_path: '{corpus}', learning_rate:: 0.05, {changes}"
    )
    settings["dataset_reader"]["tokenizer"] = {"type": "whitespace"}  # so that <script> stays whole
    return written(corpus.parent / "config.json", json.dumps(settings))


def test_no_fold_sees_its_held_out_documents(corpus, tmp_path, monkeypatch):
    fit, seen = cross_validation.fit, []

    def spy(settings):
        model, metrics = fit(settings)
        paths = settings["train_data_path"], settings["validation_data_path"]
        read = [{d.tags[1] for d in reader_of(settings).documents(path)} for path in paths]
        seen.append((*read, model))
        return model, metrics

    monkeypatch.setattr(cross_validation, "fit", spy)
    changes = f"swapped_copies:: 1, trainer+: {{patience: 1}}, validation_data_path: '{corpus}'"
    settings = json.loads(config_file(corpus, changes).read_text())
    cross_validation.cross_validate(settings, tmp_path / "run", None)
    assert len(seen) == 7
    for fold, (training, stopping, model) in enumerate(seen):
        assert not training & stopping
        assert training | stopping == {f"B-L{i}" for i in range(7) if i != fold}
        assert set(model.label_space.labels) == {"O", "B-S", *training}
        assert f"word{'abcdefg'[fold]}" not in model.vocab.get_token_to_index_vocabulary()


def test_a_killed_run_resumes_and_a_changed_one_is_refused(corpus, tmp_path, monkeypatch, capsys):
    run_fold, ran = cross_validation.run_fold, []

    def dying(settings, fold, *rest):
        ran.append(fold)
        if ran == [0, 1]:
            raise KeyboardInterrupt
        return run_fold(settings, fold, *rest)

    monkeypatch.setattr(cross_validation, "run_fold", dying)
    command = ["cross-validate", config_file(corpus), "-s", tmp_path / "run", "-k", 3, "-j", 1]
    assert elcrf(*command) == 130
    assert capsys.readouterr().err.endswith("Stopped.\n")
    assert elcrf(*command, "--json") == 0
    assert ran == [0, 1, 1, 2]
    rows = predictions.load(tmp_path / "run/predictions.jsonl")
    assert [row.gold[1] for row in rows] == [f"B-L{i}" for i in range(7)]
    assert json.loads(capsys.readouterr().out) == predictions.score(rows).metrics(per_field=True)

    assert elcrf(*command, "-o", '{"model.rank": 3}') == 2
    assert "differs in config.model.rank" in capsys.readouterr().err
    written(corpus, corpus.read_text().replace("same", "other"))
    assert elcrf(*command) == 2
    assert "differs in data" in capsys.readouterr().err


@pytest.mark.release
def test_back_ends_agree(corpus, tmp_path):
    found = []
    for name, options in (
        ("one", ["-j", 1]),
        ("loky", ["-j", 2]),
        ("dask", ["-j", 2, "--backend", "dask"]),
    ):
        assert (
            elcrf("cross-validate", config_file(corpus), "-s", tmp_path / name, "-k", 2, *options)
            == 0
        )
        found.append(predictions.load(tmp_path / name / "predictions.jsonl"))
    assert found[0] == found[1] == found[2]


def test_compare_runs(corpus, tmp_path, capsys):
    for name in "ab":
        settings = json.loads(config_file(corpus).read_text())
        settings["trainer"].update(
            {"num_epochs": 15} if name == "b" else {"optimizer": {"type": "sgd", "lr": 0}}
        )
        cross_validation.cross_validate(settings, tmp_path / name, 2)
    assert elcrf("compare", tmp_path / "a", tmp_path / "b", "--html", tmp_path / "page.html") == 0
    out, page = capsys.readouterr().out, (tmp_path / "page.html").read_text()
    assert "| S " in out.split("gain most")[1].split("lose most")[0]
    assert "Gold" in page and "&lt;script&gt;" in page and "<script" not in page


def test_compare_takes_several_runs_a_side(tmp_path, capsys):
    """All documents are alike, so only the choice of runs can widen the interval."""
    for name, right in {"a1": 1, "a2": 1, "b1": 1, "b2": 4}.items():
        gold = ["B-X"] * 4
        row = predictions.Tagged(
            "", list("wxyz"), gold, gold[:right] + ["B-Y"] * (4 - right), "iob", "O"
        )
        (tmp_path / name).mkdir()
        predictions.save([row] * 5, tmp_path / name / "predictions.jsonl")
    assert elcrf("compare", tmp_path / "a*", f"{tmp_path}/b1,{tmp_path}/b2", "--json") == 0
    found = json.loads(capsys.readouterr().out)
    assert [run["span_f1"] for run in found["runs"]["b"]] == [0.25, 1]
    span = found["metrics"]["span_f1"]
    assert [span[key] for key in ("a", "b", "low", "high")] == [0.25, 0.625, 0, 0.75]
    assert found["fields"]["span"][0]["b"] == pytest.approx((0.4 + 1) / 2)


def test_compare_archives(handover_archive, capsys):
    assert elcrf("compare", handover_archive, handover_archive.parent, "--json") == 0
    found = json.loads(capsys.readouterr().out)["metrics"]["token_f1"]
    best = json.loads((handover_archive.parent / "metrics.json").read_text())[
        "best_validation_token_f1"
    ]
    assert (found["a"], found["difference"], found["p_value"]) == (pytest.approx(best), 0, 1)


def test_inspect_states(handover_archive, tmp_path, capsys):
    files = ["--html", tmp_path / "page.html", "--plot", tmp_path / "plot.png"]
    assert elcrf("inspect-states", handover_archive, "--json", *files) == 0
    usage = json.loads(capsys.readouterr().out)
    documents = reader_of(config("elcrf_handover")).documents(FIXTURES / "handover/synthetic_dev")
    assert sum(label["allotted"] for label in usage["labels"]) == len(usage["states"]) == 130
    assert sum(s["tokens"] for s in usage["states"]) == pytest.approx(
        sum(len(d.tags) for d in documents), rel=1e-4
    )
    busiest = max(
        (s for s in usage["states"] if s["label"].endswith("CurrentBed")), key=lambda s: s["tokens"]
    )
    assert busiest["words"] and busiest["successors"]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert "data:image/png" in (tmp_path / "page.html").read_text()


def test_synthesize_a_users_bibtex(tmp_path, capsys):
    source = written(
        tmp_path / "refs.bib",
        r"""@article{a, author = {M{\"u}ller, J.-P. and van Dam, Ann and others}, year = 2001,
              title = {The {DNA} of <i>Mus</i> at 5\%}, journal = {Genes}, volume = 3, pages = {1--9}}
            @book{b, author = {{Water Board}}, title = {Dams}, publisher = {Sage}, year = 1990}""",
    )
    assert elcrf("synthesize", source, "--copies", 40, "-o", tmp_path / "out.docs") == 0
    documents = CitationReader().documents(tmp_path / "out.docs")
    records = [record_of(document) for document in documents]
    assert len({document.text for document in documents}) > 50
    assert {r["author"][-1]["family"] for r in records[::2]} == {"van Dam", "Müller"}
    assert {r["author"][0]["family"].title() for r in records[::2]} == {"Müller"}
    assert {r.get("title") for r in records[::2]} == {None, "The DNA of Mus at 5%"}
    assert {r["issued"]["date-parts"][0][0] for r in records} == {2001, 1990}


@pytest.mark.parametrize("rest", ["", ", title = {Laws}, year = 1999, publisher = {Sage}"])
@pytest.mark.parametrize("name", ["Plato", "Plato, Bo"])
def test_a_synthesized_person_is_one_person(tmp_path, name, rest):
    source = written(tmp_path / "refs.bib", f"@book{{a, author = {{{name}}}{rest}}}")
    assert elcrf("synthesize", source, "--copies", 20, "-o", tmp_path / "out.docs") == 0
    documents = CitationReader().documents(tmp_path / "out.docs")
    people = [record_of(document)["author"] for document in documents]
    assert [[one["family"].title() for one in some] for some in people] == [["Plato"]] * 20


def test_invented_references_keep_their_text_and_names_in_umass_markup(tmp_path, caplog):
    writer = Writer(random.Random(2), faker=False)
    made = [writer.reference("en") for _ in range(300)]
    path = written(tmp_path / "a.docs", "\n".join(map(umass_markup, made)))
    for pieces, document in zip(made, CitationReader().documents(path), strict=True):
        assert "".join(document.text.split()) == "".join(text_of(pieces).split())
        labels = [span.label for span in document.scheme.spans(document.tags)]
        families = sum(piece.label == "author/family" for piece in pieces)
        assert labels.count("authors/person/person-last") == families
    assert not caplog.text


def test_init_overwrites_nothing(tmp_path):
    assert elcrf("init", tmp_path) == elcrf("init", tmp_path) == 0
    assert len(list((tmp_path / "fixtures/handover").rglob("output*.txt"))) >= 30
    mine = written(tmp_path / "training_config/elcrf_citation.jsonnet", "mine")
    assert (elcrf("init", tmp_path), mine.read_text()) == (2, "mine")


def test_one_bad_bibtex_entry_costs_only_itself(tmp_path, caplog):
    source = written(
        tmp_path / "refs.bib",
        """% mail me@example.org
        @string{gen = "Genes"}
        @article{a, author = {Ames, A.}, title = {One}, month = June, year = 2001, journal = gen}
        @article{b, author = {Bell, B.}, % the editor too
          % note = {old},
          title = {Two at 5\\%}, journal = nowhere}
        @book{a, author = {Cole, C.}, title = {Three}}
        @book{broken, title = {x}
          year}
        @misc{d, title = {Four}}
        @article{e, title = {Five}}
        @phdthesis{f, author = {Fay, F.}}
        """,
    )
    assert elcrf("synthesize", source, "--copies", 5, "-o", tmp_path / "out.docs") == 0
    assert "refs.bib, line 8: an entry is passed over" in caplog.text
    texts = [document.text for document in CitationReader().documents(tmp_path / "out.docs")]
    for i, word in enumerate(["Ames", "Two at 5%", "Three", "Four", "Five", "Fay"]):
        assert all(word in text for text in texts[i::6])
    assert len(texts) == 30


def test_folds_stay_off_the_gpu_or_take_turns_on_it(corpus, tmp_path, monkeypatch):
    asked = []

    def parallel(jobs, **_):
        def run(calls):
            asked.append((jobs, next(calls)[1][0]["trainer"].get("cuda_device")))
            raise KeyboardInterrupt

        return run

    monkeypatch.setattr(cross_validation.joblib, "Parallel", parallel)
    for device in ("null", "0"):
        settings = config_file(corpus, f"trainer+: {{cuda_device: {device}}}")
        elcrf("cross-validate", settings, "-s", tmp_path / device)
    assert asked == [(-1, -1), (1, 0)]
