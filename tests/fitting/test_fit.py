import csv
import io
import json
import os
import random
from itertools import product
from statistics import fmean

import pytest

import elcrf_allennlp
from elcrf_allennlp.fitting import encoders, planning
from elcrf_allennlp.training.fit import reader_of
from tests.helpers import FIXTURES, elcrf, start, tiny_encoder, written

LINES = (FIXTURES / "addresses/synthetic_train.jsonl").read_text("utf-8").splitlines()
EXAMPLES = [(task["text"], task["label"]) for task in map(json.loads, LINES)]
NEW = "Flat 2A, 17 Mill Road, Leeds LS4 2AB"


@pytest.fixture(autouse=True)
def short_epochs(monkeypatch):
    monkeypatch.setattr(planning, "_EPOCH", 200)


def test_the_command_reports_and_its_model_fills_a_spreadsheet(tmp_path, capsys):
    model = tmp_path / "m.elcrf"
    assert elcrf("fit", FIXTURES / "addresses/synthetic_train.jsonl", "-o", model) == 0
    out, err = capsys.readouterr()
    assert "Epoch 1" in err and " held-out examples is" in out and "| POSTCODE" in out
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
def test_prose_gets_an_encoder_of_its_language_or_does_without(
    tmp_path, caplog, sentence, expected
):
    assert planning.planned([prose(tmp_path, sentence)], encoder="none").encoder is None
    assert not caplog.text
    assert planning.planned([prose(tmp_path, sentence)]).encoder is None
    assert f"{expected} is not on this machine" in caplog.text


def test_with_many_examples_the_model_that_is_calibrated_is_the_one_given(tmp_path):
    plan = planning.planned([prose(tmp_path, "makes the best boots of all", 600)], encoder="none")
    assert plan.whole is None and [len(split.dev) for split in plan.splits] == [60]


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
    plan = planning.planned([str(FIXTURES / path)])
    assert plan.whole["dataset_reader"]["type"] == reader
    for settings, dev in plan.splits:
        train = reader_of(settings).documents(settings["train_data_path"])
        assert dev and len(train) + len(dev) == plan.size
        assert not {one.text for one in train} & {one.text for one in dev}


def test_a_tokenizer_is_chosen_that_the_spans_fit(tmp_path):
    tasks = (
        {"text": f"Flat {n}/14 Mill Road", "label": [[5, 6, "FLAT"], [7, 9, "NUMBER"]]}
        for n in range(9)
    )
    plan = planning.planned([str(written(tmp_path / "a", "\n".join(map(json.dumps, tasks))))])
    assert plan.whole["dataset_reader"]["tokenizer"] == {"type": "reference"}


@pytest.mark.parametrize("as_columns", [False, True])
def test_text_without_spaces_is_tagged_by_the_letter(as_columns, tmp_path):
    cities, rows = ["北京", "上海", "哈尔滨", "广州", "成都"], []
    for head, city, end in product(["我住在", "他明天去"], cities, ["很久了。", "看朋友。"]):
        tags = ["O"] * len(head) + ["B-CITY"] + ["I-CITY"] * (len(city) - 1) + ["O"] * len(end)
        text, span = head + city + end, [len(head), len(head + city), "CITY"]
        columns = "".join(f"{letter}\t{tag}\n" for letter, tag in zip(text, tags, strict=True))
        rows.append(columns if as_columns else json.dumps({"text": text, "label": [span]}))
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
