import itertools
import json
from collections import Counter

import pytest
from allennlp.models.archival import load_archive
from allennlp.predictors import Predictor
from pytest import approx

from elcrf_allennlp import load
from elcrf_allennlp.errors import InputError
from tests.helpers import FIXTURES, config, elcrf, train, written

REFERENCES = (FIXTURES / "references.txt").read_text().splitlines()


@pytest.fixture(scope="module")
def predictor(citation_archive):
    return Predictor.from_archive(load_archive(citation_archive))


def places(spans):
    return [(span["label"], span["start"], span["end"]) for span in spans]


@pytest.mark.parametrize("text", [*REFERENCES, "  Nu\u0301n\u0303ez,\xa0C. (2019).\t😀 研究。 ﬁn"])
def test_spans_nest_and_index_the_users_text(predictor, text):
    found = predictor.predict(text)
    assert "".join(found["tokens"]) == "".join(text.split())
    assert len(found["tags"]) == len(found["tokens"])
    assert any("/" in span["label"] for span in found["spans"])
    for span in found["spans"]:
        assert text[span["start"] : span["end"]] == span["text"]
        assert found["probability"] - 1e-5 <= span["confidence"] <= 1
        parent = span["label"].rpartition("/")[0]
        assert not parent or any(
            label == parent and start <= span["start"] < span["end"] <= end
            for label, start, end in places(found["spans"])
        )


def test_batched_and_single_predictions_agree(predictor):
    lines = [{"text": text} for text in (*REFERENCES, "", "Li")]
    for line, batched in zip(lines, predictor.predict_batch_json(lines), strict=True):
        single = predictor.predict_json(line)
        assert (batched["tags"], batched["record"]) == (single["tags"], single["record"])
        confidences = [[span["confidence"] for span in one["spans"]] for one in (batched, single)]
        assert confidences[0] == approx(confidences[1], abs=1e-4)


def test_given_tokens_keep_one_tag_each(predictor):
    tokens = REFERENCES[2].split()
    found = predictor.predict_json({"tokens": tokens})
    assert (found["tokens"], len(found["tags"])) == (tokens, len(tokens))
    assert found["spans"] == predictor.predict(REFERENCES[2])["spans"]


def test_a_given_token_that_opens_with_a_mark_keeps_its_label():
    tokens = ["Li,", "B.", "(1999).", '"Small', 'ports."', "Trade", "History", "12,", "45-67."]
    (found,) = load().many([{"tokens": tokens}])
    assert found["tags"][2:5] == ["B-date", "B-title", "I-title"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_every_kind_of_input_line(citation_archive, tmp_path, encoding):
    lines = [
        "\ufeff" + REFERENCES[0],
        '{"text": "a b"}',
        '{"sentence": "a b"}',
        '{"tokens": ["a", "b"]}',
        "[7]",
        "{Li} 1999",
        '{"text": " "}',
    ]
    path, out = written(tmp_path / "in.txt", "\r\n".join(lines).encode(encoding)), tmp_path / "out"
    assert elcrf("predict", citation_archive, path, "--output-file", out, "--batch-size", 3) == 0
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert [row["text"] for row in rows] == [REFERENCES[0], *["a b"] * 3, "[7]", "{Li} 1999", " "]
    assert (rows[-1]["tokens"], rows[-1]["spans"], rows[-1]["record"]) == ([], [], {})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"txt": "a"}, 'needs a string "text"'),
        ({"tokens": ["a", " "]}, "not blank"),
        ({"text": "a", "nbest": -1}, "whole number"),
        ({"text": "a", "nbset": 2}, 'is "nbest" meant'),
        ({"text": "a", "entropy": "false"}, "true or false"),
        ({"text": "a " * 240, "nbest": 10_000}, "limit of 100,000; the most is 416"),
        ({"text": "a " * 240, "samples": 10_000}, "limit of 500,000"),
        ({"text": "a", "fixed": [{"label": "nope", "start": 0, "end": 1}]}, "no field 'nope'"),
        ({"text": "a", "fixed": [{"label": "title", "start": 3, "end": 4}]}, "covers no token"),
        (
            {
                "text": "a",
                "fixed": [{"label": n, "start": 0, "end": 1} for n in ("title", "authors")],
            },
            "token 1",
        ),
    ],
)
def test_bad_requests(predictor, line, message):
    with pytest.raises(InputError, match=message):
        predictor.predict_json(line)


@pytest.mark.parametrize("scheme", ["iob", "iobes", "bare"])
def test_every_query_against_the_list_of_all_sequences(tmp_path, scheme):
    nested = (
        "w B-a/B-x\nw I-a/I-x\nw I-a/I-x\nw I-a\nv O\n\nv B-a/B-x\nw I-a/B-x\nv B-b\nw B-a/B-x\n"
    )
    data = written(tmp_path / "data", "w a\nv b\nw O\n" if scheme == "bare" else nested)
    changes = f"train_data_path: '{data}', validation_data_path: null, dataset_reader+: {{scheme: '{scheme}'}}"
    predictor = Predictor.from_archive(
        load_archive(train(config("elcrf_columns", changes), tmp_path / "run"))
    )
    text = "w v w w"
    found = predictor.predict(text, nbest=5000, samples=2000, entropy=True)
    everything = found["nbest"]
    assert found["nbest_proven"] and found["entropy"] > 0
    assert sum(one["probability"] for one in everything) == approx(1, abs=1e-5)
    assert [one["probability"] for one in everything if one["tags"] == found["tags"]] == approx(
        [found["probability"]], rel=1e-4
    )
    drawn = Counter(tuple(one["tags"]) for one in found["samples"])
    assert drawn[tuple(everything[0]["tags"])] / 2000 == approx(
        everything[0]["probability"], abs=0.04
    )

    def chance(test):
        return sum(one["probability"] for one in everything if test(places(one["spans"])))

    for span, place in zip(found["spans"], places(found["spans"]), strict=True):
        assert span["confidence"] == approx(chance(lambda spans, p=place: p in spans), abs=1e-5)
    for place in sorted({place for one in everything for place in places(one["spans"])}):
        label, start, end = place
        span = [{"label": label, "start": start, "end": end}]
        tests = {
            "fixed": lambda spans, p=place: p in spans,
            "forbidden": lambda spans, p=place: (
                not any(y == p[0] and s < p[2] and p[1] < e for y, s, e in spans)
            ),
        }
        for key, test in tests.items():
            again = predictor.predict(text, **{key: span})
            assert test(places(again["spans"]))
            if (scheme, key) == ("bare", "fixed"):  # it is laid over, and nothing else moves
                tags = [label if start <= 2 * t < end else y for t, y in enumerate(found["tags"])]
                assert again["tags"] == tags
                continue
            (before,) = (one["probability"] for one in everything if one["tags"] == again["tags"])
            assert again["probability"] == approx(before / chance(test), rel=1e-3)
    neighbours = [{"label": "a", "start": at, "end": at + 1} for at in (4, 6)]
    if scheme == "bare":
        assert places(predictor.predict(text, fixed=neighbours)["spans"])[-2:] == [
            ("a", 4, 5),
            ("a", 6, 7),
        ]
    assert all(a["probability"] >= b["probability"] for a, b in itertools.pairwise(everything))


def test_a_note_fills_the_form(handover_archive):
    note = (FIXTURES / "note.txt").read_text()
    found = Predictor.from_archive(load_archive(handover_archive)).predict(note)
    (age,) = found["record"]["PatientIntroduction"]["Ageinyears"]
    assert age["text"] == note[age["start"] : age["end"]] == "67 years old"
    values = [
        v for fields in found["record"].values() for values in fields.values() for v in values
    ]
    assert sum(len(v["mentions"]) for v in values + found["review"]) == len(found["spans"])


BAD = [
    '{"id": 7, "text": "Li"}',
    "",
    '{"id": "b", "text": 5}',
    '{"text": "a b", "fixed": [{"label": "title", "start": 0, "end": 3}], "forbidden": [{"label": "title", "start": 0, "end": 1}]}',
    "Wu",
]


@pytest.mark.parametrize("batch_size", [1, 4])
def test_a_bad_line_costs_only_itself(citation_archive, tmp_path, caplog, batch_size):
    path, out = written(tmp_path / "in", "\n".join(BAD)), tmp_path / "out"
    assert (
        elcrf("predict", citation_archive, path, "--output-file", out, "--batch-size", batch_size)
        == 1
    )
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    found = [(row.get("id"), row.get("text"), row.get("line"), "error" in row) for row in rows]
    assert found == [
        (7, "Li", None, False),
        ("b", None, 3, True),
        (None, None, 4, True),
        (None, "Wu", None, False),
    ]
    assert "in, line 4: token 1: the corrections" in caplog.text
    assert elcrf("predict", citation_archive, path, "--output-file", path) == 2


def test_allennlps_own_loop_goes_on_past_a_bad_line(predictor):
    found = [predictor.predict_json(predictor.load_line(line)) for line in filter(None, BAD)]
    assert ["error" in one for one in found] == [False, True, True, False]
