import csv
import io
import json
import os
import random
from itertools import product
from statistics import fmean

import pytest

import elcrf_allennlp
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.evaluation.predictions import tagged
from elcrf_allennlp.fitting import encoders, recipes
from elcrf_allennlp.fitting.choice import choose
from elcrf_allennlp.fitting.corpus import read_corpus
from elcrf_allennlp.fitting.examples import corpus_from
from elcrf_allennlp.modules import pretrained
from tests.helpers import FIXTURES, elcrf, start, tiny_encoder, written

LINES = (FIXTURES / "addresses/synthetic_train.jsonl").read_text("utf-8").splitlines()
EXAMPLES = [(task["text"], task["label"]) for task in map(json.loads, LINES)]
NEW = "Flat 2A, 17 Mill Road, Leeds LS4 2AB"


@pytest.fixture(autouse=True)
def short_epochs(monkeypatch):
    monkeypatch.setattr(recipes, "_EPOCH", 200)


def test_the_command_reports_and_its_model_fills_a_spreadsheet(tmp_path, capsys):
    model = tmp_path / "m.elcrf"
    assert elcrf("fit", FIXTURES / "addresses/synthetic_train.jsonl", "-o", model) == 0
    out, err = capsys.readouterr()
    assert (
        "Training the small model" in err and "Chose the small model" in out and "| POSTCODE" in out
    )
    config = json.loads((tmp_path / "m.config.json").read_text("utf-8"))
    assert config["model"]["temperature"] >= 1 and "m.config.json" in out

    table = written(tmp_path / "a.csv", f'CITY,Address,Owed\nx,"{NEW}",-5\n=y,,3\n')
    assert elcrf("extract", model, table, "--column", "address", "-f", "wide-csv") == 0
    full, empty = csv.DictReader(io.StringIO(capsys.readouterr().out.lstrip("\ufeff")))
    assert [full[key] for key in ("CITY", "Owed", "CITY (2)", "STREET", "FLAT")] == [
        "x",
        "-5",
        "Leeds",
        "Mill Road",
        "2A",
    ]
    assert (empty["CITY"], empty["STREET"]) == ("'=y", "")
    assert elcrf("extract", model, table, "--column", "address", "-f", "doccano") == 0
    assert [9, 11, "NUMBER"] in json.loads(capsys.readouterr().out.splitlines()[0])["label"]


def test_from_python_it_is_quiet_and_leaves_nothing(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    before = random.getstate()
    model = elcrf_allennlp.fit(EXAMPLES[:20])
    assert capfd.readouterr() == ("", "") and not os.listdir() and random.getstate() == before
    model.save("m.elcrf")
    assert elcrf_allennlp.load("m.elcrf")(NEW) == model(NEW)
    assert {"17", "Mill Road"} <= {span["text"] for span in model(NEW)[0]["spans"]}
    with pytest.raises(elcrf_allennlp.InputError, match="^examples, number 2: the span"):
        elcrf_allennlp.fit([EXAMPLES[0], ("a", [(0, 5, "X")])])


def test_an_exported_model_scores_as_its_archive_does_in_any_format(tmp_path, capsys, caplog):
    train, dev = written(tmp_path / "a.jsonl", "\n".join(LINES[:6])), tmp_path / "dev.jsonl"
    written(dev, "\n".join(LINES[6:50]))
    archive, model = tmp_path / "m.tar.gz", tmp_path / "m.elcrf"
    assert elcrf("fit", train, "--encoder", "none", "-o", archive) == 0
    assert elcrf("export", archive, "-o", model, "--dev", train) == 0
    assert "held_out" not in model_file.read(str(model)).manifest
    documents = read_corpus([str(dev)]).documents
    rows = (map("{}\t{}\n".format, one.tokens, one.tags) for one in documents)
    columns = written(tmp_path / "dev.conll", "\n".join(map("".join, rows)))
    said = []
    for arguments in ((archive, dev), (model, dev), (model, columns)):
        capsys.readouterr()
        assert elcrf("evaluate", *arguments) == 0
        out, err = capsys.readouterr()
        said.append((json.loads(out) | {"loss": 0}, err[err.index("| Field") :].split()[:60]))
    assert said[0] == said[1] == said[2] and 0 < said[0][0]["span_f1"] < 1
    assert elcrf("compare", archive, model, "--data", dev, "--json", "--samples", 9) == 0
    assert json.loads(capsys.readouterr().out)["metrics"]["span_f1"]["difference"] == 0
    assert elcrf("compare", model, model) == 2
    assert elcrf("evaluate", model, written(columns, "Ada\tB-PER\n")) == 0
    assert "these labels count as misses" in caplog.text


def test_a_training_example_is_never_held_out(caplog):
    corpus = corpus_from(EXAMPLES[:9], EXAMPLES[5:12], (), 1)
    assert [one.text for one in corpus.turns[0].dev] == [text for text, _ in EXAMPLES[9:12]]
    assert "dev, number 1: this is a training example too" in caplog.text
    assert corpus_from(EXAMPLES[:9], EXAMPLES[:9], (), 1).is_learned_again


def test_a_quick_fit_encodes_each_example_once_and_its_config_trains(tmp_path, monkeypatch):
    encoder, seen = tiny_encoder(tmp_path), []
    stock = pretrained.PretrainedEmbedder.frozen_vectors

    def noting(self, pieces, length):
        seen.append(str(pieces.tolist()))
        return stock(self, pieces, length)

    monkeypatch.setattr(pretrained.PretrainedEmbedder, "frozen_vectors", noting)
    monkeypatch.setattr(recipes, "_FROZEN_EPOCHS", 30)
    path, model = written(tmp_path / "a.jsonl", "\n".join(LINES[:30])), tmp_path / "m.elcrf"
    assert elcrf("fit", path, "--quick", "--encoder", encoder, "-o", model) == 0
    assert len(seen) == len(set(seen)) >= 30
    assert elcrf("train", tmp_path / "m.config.json", "-s", tmp_path / "run") == 0
    a, b = (elcrf_allennlp.load(one)(NEW)[0] for one in (model, tmp_path / "run/model.tar.gz"))
    assert a["tags"] == b["tags"] and a["spans"]
    assert elcrf("fit", path, "--quick", "--encoder", "none", "-o", model) == 2


class Scripted:
    """A trial that gets all but each `nth` example right, or none if that is 1."""

    def __init__(self, nth, size):
        self.nth, self.turns, self.dev = (
            nth,
            list(corpus_from(EXAMPLES[:size], (), (), 1).turns),
            [],
        )

    def take_turn(self):
        self.dev += self.turns[0].dev if self.turns else []
        return bool(self.turns and self.turns.pop(0))

    def tagged(self):
        return [
            tagged(one, one.tags, one.tags if i % self.nth else ["O"] * len(one.tags), one.scheme)
            for i, one in enumerate(self.dev, 1)
        ]


@pytest.mark.parametrize(
    ("small", "encoder", "size", "takes_it", "reason"),
    [
        (999, None, 60, False, "nothing to gain"),
        (4, 4, 60, False, "for the frozen encoder"),
        (2, 9, 60, True, "for the frozen encoder"),
        (1, 1, 60, True, "not shown to do as well"),
        (999, 999, 5, True, "not shown to do as well"),
    ],
)
def test_the_small_model_must_be_shown_to_do_as_well(small, encoder, size, takes_it, reason):
    def with_encoder():
        assert encoder, "nothing needs to be downloaded"
        return Scripted(encoder, size)

    choice = choose(Scripted(small, size), with_encoder)
    assert bool(choice.frozen) == takes_it and reason in choice.reason


def test_an_encoder_too_large_to_export_is_refused_before_training(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    path = written(tmp_path / "a.jsonl", "\n".join(LINES[:9]))
    assert elcrf("fit", path, "--encoder", tiny_encoder(tmp_path), "-o", tmp_path / "m.elcrf") == 2
    err = capsys.readouterr().err
    assert "keep a .tar.gz" in err and "Epoch" not in err


def test_too_few_to_score_and_an_encoder_by_name(tmp_path, capsys):
    encoder, model = tiny_encoder(tmp_path), tmp_path / "m.elcrf"
    path = written(tmp_path / "a.jsonl", "\n".join(LINES[:9]))
    assert elcrf("fit", path, "--encoder", encoder, "-o", model) == 0
    out, err = capsys.readouterr()
    assert "too few held-out examples to score" in out and "takes about 1 min" in err
    assert elcrf("card", model) == 0 and "tiny-bert (licence: mit)" in capsys.readouterr().out
    assert elcrf_allennlp.load(model)(NEW)[0]["spans"]
    assert elcrf("fit", path, "--encoder", tmp_path / "none-such", "-o", model) == 2
    assert elcrf("fit", written(path, LINES[0]), "-o", model) == 2


def prose(tmp_path, sentence, count=9):
    tasks = (
        {"text": f"Acme{n} {sentence}", "label": [[0, len(f"Acme{n}"), "X"]]} for n in range(count)
    )
    return str(written(tmp_path / "prose.jsonl", "\n".join(map(json.dumps, tasks))))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("makes the best boots that I have ever had", encoders.ENGLISH),
        ("maakt de beste laarzen die ik in jaren heb gehad", encoders.MULTILINGUAL),
        ("делает лучшие сапоги из всех что у меня были", encoders.MULTILINGUAL),
    ],
)
def test_the_encoder_suits_the_language(tmp_path, sentence, expected):
    assert encoders.of_language(read_corpus([prose(tmp_path, sentence)]).documents) == expected


def test_references_are_english_though_most_words_are_names():
    corpus = read_corpus([str(FIXTURES / "citations/synthetic_dev.docs")])
    assert encoders.of_language(corpus.documents) == encoders.ENGLISH


def test_with_many_examples_the_model_that_is_calibrated_is_the_one_given(tmp_path):
    corpus = read_corpus([prose(tmp_path, "makes the best boots of all", 600)])
    assert not corpus.is_learned_again and [len(turn.dev) for turn in corpus.turns] == [60]


def test_the_confidences_are_as_high_as_the_precision_on_noisy_labels():
    rng = random.Random(0)

    def example():
        word = "".join(rng.choices("abcdefgh", k=6))
        return f"at {word} now", [(3, 9, rng.choice("AAB"))]

    model = elcrf_allennlp.fit([example() for _ in range(150)])
    unseen = [example() for _ in range(500)]
    results = model.many([text for text, _ in unseen])
    pairs = [
        (span, gold)
        for one, (_, gold) in zip(results, unseen, strict=True)
        for span in one["spans"]
    ]
    precision = fmean((span["start"], span["end"], span["label"]) in gold for span, gold in pairs)
    assert abs(fmean(span["confidence"] for span, _ in pairs) - precision) < 0.1


@pytest.mark.release
def test_a_real_encoder_from_the_hub(tmp_path, the_hub):
    examples, model = written(tmp_path / "a.jsonl", "\n".join(LINES[:40])), tmp_path / "m.elcrf"
    with start(
        "fit", examples, "--encoder", "sentence-transformers/all-MiniLM-L6-v2", "-o", model
    ) as run:
        assert run.communicate()[0] and run.returncode == 0
    assert {"17", "Mill Road"} <= {
        span["text"] for span in elcrf_allennlp.load(model)(NEW)[0]["spans"]
    }


@pytest.mark.parametrize(
    ("path", "reader"),
    [
        ("citations/synthetic_dev.docs", "citation"),
        ("columns/synthetic_dev.conll", "columns"),
        ("handover/synthetic_train", "nursing_handover"),
    ],
)
def test_the_reader_is_chosen_by_the_files(path, reader):
    corpus = read_corpus([str(FIXTURES / path)])
    assert corpus.reader["type"] == reader
    for learned, dev in corpus.turns:
        assert dev and len(learned) + len(dev) == len(corpus.documents)
        assert not {corpus.documents[i].text for i in learned} & {one.text for one in dev}


@pytest.mark.parametrize(
    "row", ["{n}\t{word}\t{tag}\t-\t-", "{word} NN {tag} _", "{word} NN I-NP {tag}"]
)
def test_the_columns_of_words_and_tags_are_found(tmp_path, row):
    pairs = enumerate([("Ada", "B-PER"), ("Tilney", "I-PER"), ("left", "O")], 1)
    sentence = "".join(row.format(n=n, word=word, tag=tag) + "\n" for n, (word, tag) in pairs)
    first = read_corpus([str(written(tmp_path / "a", f"# id = 1\n{sentence}\n" * 5))]).documents[0]
    assert (first.text, first.tags) == ("Ada Tilney left", ["B-PER", "I-PER", "O"])


def test_a_column_of_dashes_is_no_label(tmp_path):
    with pytest.raises(elcrf_allennlp.InputError, match="no example has a labelled span"):
        read_corpus([str(written(tmp_path / "a", "1\tHej\tO\t-\t-\n\n" * 5))])


def test_a_tokenizer_is_chosen_that_the_spans_fit(tmp_path):
    tasks = (
        {"text": f"Flat {n}/14 Mill Road", "label": [[5, 6, "FLAT"], [7, 9, "NUMBER"]]}
        for n in range(9)
    )
    corpus = read_corpus([str(written(tmp_path / "a", "\n".join(map(json.dumps, tasks))))])
    assert corpus.reader["tokenizer"] == {"type": "reference"}


@pytest.mark.parametrize("unit", ["text", "letter", "word"])
def test_text_without_spaces_is_tagged_by_the_letter(unit, tmp_path):
    cities, rows = ["北京", "上海", "哈尔滨", "广州", "成都"], []
    for head, city, end in product(["我住在", "他明天去"], cities, ["很久了。", "看朋友。"]):
        tags = ["O"] * len(head) + ["B-CITY"] + ["I-CITY"] * (len(city) - 1) + ["O"] * len(end)
        text, span = head + city + end, [len(head), len(head + city), "CITY"]
        columns = "".join(f"{letter}\t{tag}\n" for letter, tag in zip(text, tags, strict=True))
        columns = columns if unit == "letter" else f"{head}\tO\n{city}\tB-CITY\n{end}\tO\n"
        rows.append(json.dumps({"text": text, "label": [span]}) if unit == "text" else columns)
    data, model = written(tmp_path / "data", "\n".join(rows)), tmp_path / "m.elcrf"
    assert elcrf("fit", data, "-o", model) == 0
    (found,) = elcrf_allennlp.load(model)("他住在上海很久了。")  # which is not among the examples
    assert [span["text"] for span in found["spans"]] == ["上海"]


def test_only_its_own_untouched_config_is_replaced(tmp_path):
    mine = written(tmp_path / "m.config.json", '{"mine": true}')
    examples = written(tmp_path / "a.jsonl", "\n".join(LINES[:6]))
    for seed in (1, 2):
        assert elcrf("fit", examples, "-o", tmp_path / "m.elcrf", "--seed", seed) == 0
    assert mine.read_text() == '{"mine": true}' and len(list(tmp_path.glob("*.json"))) == 2
    assert json.loads((tmp_path / "m.config-2.json").read_text())["random_seed"] == 2
