import json

import pytest

from elcrf_allennlp import InputError, load
from elcrf_allennlp.dataset_readers.spans import SpansReader
from elcrf_allennlp.dataset_readers.tokenizers import ReferenceTokenizer
from tests.helpers import SAVED_AS, written

TEXT = "Zoë met Ian Roe in Leeds."
SPANS = [(8, 15, "PER"), (19, 24, "LOC")]
EXPECTED = [("PER", "Ian Roe"), ("LOC", "Leeds")]
VALUES = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [name]} for a, b, name in SPANS]
TAGS = ["O", "O", "B-PER", "I-PER", "O", "B-LOC", "O"]
SHAPES = {
    "doccano": {"id": 1, "text": TEXT, "label": SPANS},
    "old doccano": {"data": TEXT, "labels": SPANS},
    "doccano's relations": {"text": TEXT, "entities": [{"start_offset": a, "end_offset": b, "label": n} for a, b, n in SPANS]},
    "Prodigy": {"text": TEXT, "answer": "accept", "tokens": [{"text": "Zoë"}], "spans": [{"start": a, "end": b, "label": n} for a, b, n in SPANS]},
    "Label Studio": {"data": {"source": "a longer string than the text is", "body": TEXT}, "annotations": [{"result": [{"value": v} for v in (*VALUES, {"choices": ["x"]})]}]},
    "JSON-MIN": {"id": 1, "annotation_id": 1, "body": TEXT, "ner": VALUES},
    "spaCy": [TEXT, {"entities": SPANS}],
    "Hugging Face": {"tokens": TEXT.replace(".", " .").split(), "ner_tags": TAGS},
    "letters last": {"tokens": TEXT.replace(".", " .").split(), "tags": ["O", "O", "PER-B", "PER-I", "O", "LOC-B", "O"]},
    "GLiNER": {"tokenized_text": TEXT.replace(".", " .").split(), "ner": [[2, 3, "PER"], [5, 5, "LOC"]]},
    "numbers": {"tokens": TEXT.replace(".", " .").split(), "ner_tags": list(map(TAGS.index, TAGS))},
}  # fmt: skip


def found(path, **options):
    documents = SpansReader(**options).documents(path)
    return [[(s.label, d.placed(s)["text"]) for s in d.scheme.spans(d.tags)] for d in documents]


def lines(tmp_path, *tasks):
    return written(tmp_path / "a.jsonl", "".join(json.dumps(task) + "\n" for task in tasks))


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_as_lines_and_as_a_list(tmp_path, shape):
    task = SHAPES[shape]
    tasks = [task, task | {"id": 2} if "id" in task else task]
    assert found(lines(tmp_path, *tasks), tag_names=TAGS) == [EXPECTED] * 2
    assert (
        found(written(tmp_path / "a.json", json.dumps(tasks, indent=1)), tag_names=TAGS)
        == [EXPECTED] * 2
    )


@pytest.mark.parametrize("way", ["bom", "utf-16", "windows", "cr", "no final newline", "gzip"])
def test_however_the_files_were_saved(tmp_path, way):
    path = written(
        tmp_path / "a.jsonl",
        SAVED_AS[way](json.dumps(SHAPES["doccano"], ensure_ascii=False) + "\n"),
    )
    written(tmp_path / "brat/a.txt", SAVED_AS[way](TEXT.replace(" met ", "\nmet\n") + "\n"))
    written(
        tmp_path / "brat/a.ann",
        SAVED_AS[way]("T1\tPER 8 15\tIan Roe\nA1\tKind T1\nT2\tLOC 19 24\tLeeds\n"),
    )
    written(tmp_path / "brat/annotation.conf", "[entities]")
    assert found(path) == found(tmp_path / "brat") == found(tmp_path / "brat/a.ann") == [EXPECTED]


def test_spans_are_trimmed_nested_mended_and_counted(tmp_path, caplog):
    path = lines(
        tmp_path,
        {"text": TEXT, "label": [[7, 16, "PER"], [12, 15, "family"], [12, 15, "family"], [19, 22, "LOC"], [3, 4, "X"]]},
        {"text": TEXT, "label": [[0, 11, "A"], [8, 15, "B"], [19, 24, "LOC"]]},
        {"text": "😀😀 Ian met Zoë", "label": [[5, 8, "PER"], [13, 16, "PER"]]},
        {"text": TEXT, "answer": "reject", "spans": []},
        {"text": TEXT, "answer": "accept"},
        {"data": {"text": TEXT}, "annotations": [{"was_cancelled": True, "result": []}]},
    )  # fmt: skip
    nested, crossed, emoji, bare = SpansReader().documents(path)
    assert nested.tags == ["O", "O", "B-PER", "I-PER/B-family", "O", "B-LOC", "O"]
    assert crossed.tags == ["?", "?", "?", "?", "O", "B-LOC", "O"]
    assert emoji.tags == ["O", "O", "B-PER", "O", "B-PER"] and set(bare.tags) == {"O"}
    (warning,) = caplog.messages
    for part in (
        "rejected or ignored: 1",
        "skipped",
        "take it whole: 1, such as 'Lee'",
        "cross another",
        "no word",
    ):
        assert part in warning


def test_a_broken_span_is_a_partial_label(tmp_path):
    written(tmp_path / "a.txt", TEXT)
    (document,) = SpansReader().documents(written(tmp_path / "a.ann", "T1\tPER 0 3;8 11\tZoë Ian"))
    assert document.tags[:4] == ["?", "O", "?", "O"]


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"label": SPANS}, 'no "text"'),
        ({"text": TEXT}, "no list of spans"),
        ({"text": TEXT, "label": ["positive"]}, "a span needs"),
        ({"text": TEXT, "label": [[8, 99, "PER"]]}, "does not lie in the text"),
        ({"text": TEXT, "label": [[8, 11, "A|B"]]}, "can't be a label"),
        (
            {"text": TEXT, "spans": [{"start": 0, "end": 3, "label": "PER", "text": "Ian"}]},
            "is 'Zoë', but the file says",
        ),
        (SHAPES["numbers"], "the tag 0 has no name"),
        ({"tokens": ["a"], "ner_tags": ["O", "O"]}, "1 tokens and 2 tags"),
        ({"data": {"text": TEXT}, "annotations": [5]}, "not as Label Studio"),
    ],
)
def test_errors_name_their_line(tmp_path, task, message):
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{message}"):
        found(lines(tmp_path, SHAPES["doccano"], task))


def test_real_exports(real_data):
    folder = real_data("annotated")
    assert len(found(folder / "prodigy/fashion_brands_eval.jsonl.gz")) == 500
    assert len(found(folder / "brat")) == 20
    assert found(folder / "doccano/relations.jsonl")[0][0] == ("ORG", "Google")
    with pytest.raises(InputError, match="line 3"):
        found(folder / "doccano/spans.jsonl")


def test_an_export_on_one_long_line(tmp_path):
    tasks = [SHAPES["Label Studio"] | {"meta": "x" * 2000}] * 600
    assert found(written(tmp_path / "a.json", json.dumps(tasks))) == [EXPECTED] * 600


def test_each_task_of_label_studio_counts_once(tmp_path, caplog):
    row = SHAPES["JSON-MIN"]
    rows = [
        row | {"ner": VALUES[:1]},
        row | {"annotation_id": 2},
        {"id": 2, "body": "Nobody has read this.", "annotation_id": None},
        {"id": 3, "body": "Nor this."},
        {"id": 4, "body": "Nothing is here.", "annotation_id": 3},
    ]
    assert found(lines(tmp_path, *rows)) == [EXPECTED, []]
    assert "not yet labelled: 2" in caplog.text and "same task: 1" in caplog.text
    truth = SHAPES["Label Studio"]["annotations"][0] | {"ground_truth": True}
    task = {"data": {"text": TEXT}, "annotations": [truth, {"result": []}]}
    assert found(lines(tmp_path, task)) == [EXPECTED]


def test_a_yes_to_one_span_says_nothing_of_the_other_words(tmp_path):
    task = SHAPES["Prodigy"] | {"_view_id": "ner"}
    answers = [task | {"spans": [span]} for span in task["spans"]]
    (document,) = SpansReader().documents(lines(tmp_path, *answers))
    assert document.tags == ["?", "?", "B-PER", "I-PER", "?", "B-LOC", "?"]


def test_a_label_in_another_case_is_the_same_label(tmp_path, caplog):
    tasks = [{"text": TEXT, "label": [[8, 15, name]]} for name in ("Per", "PER", "PER")]
    assert found(lines(tmp_path, *tasks)) == [EXPECTED[:1]] * 3
    assert "'Per' for 'PER'" in caplog.text


def test_doccano_gets_its_own_offsets_and_no_overlap_and_we_read_them_back(tmp_path):
    parser = load()
    (result,) = parser.many(["Li, B. (1999). Ports 😀 and 😀 tides. London: Sage."])
    parser.write([result], tmp_path / "a.jsonl", "doccano")
    row = json.loads((tmp_path / "a.jsonl").read_text("utf-8"))
    units = row["text"].encode("utf-16-le")
    marked = [(name, units[2 * a : 2 * b].decode("utf-16-le")) for a, b, name in row["label"]]
    spans = [(span["label"], span["text"]) for span in result["spans"]]
    assert marked == [span for span in spans if "/" not in span[0]] != spans
    assert found(tmp_path / "a.jsonl", tokenizer=ReferenceTokenizer()) == [spans]


def test_spacys_binary_corpus(tmp_path):
    import spacy

    text = spacy.blank("en")(TEXT)
    text.ents = [text.char_span(*span) for span in SPANS]
    corpus = spacy.tokens.DocBin(docs=[text, spacy.blank("en")("Nothing is here.")])
    assert found(written(tmp_path / "a.spacy", corpus.to_bytes())) == [EXPECTED, []]
    with pytest.raises(InputError, match="a.spacy: spaCy can't read"):
        found(written(tmp_path / "a.spacy", corpus.to_bytes()[:50]))


def test_two_labels_on_the_same_words_are_reported(tmp_path, caplog):
    path = lines(tmp_path, {"text": TEXT, "label": [[8, 15, "PER"], [8, 15, "AUTHOR"]]})
    assert found(path) == [[("PER", "Ian Roe"), ("PER/AUTHOR", "Ian Roe")]]
    assert "'Ian Roe', as PER/AUTHOR" in caplog.text and "line 1" in caplog.text


def test_a_gliner_span_past_the_tokens_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 1: the span from token 1 to 2"):
        found(lines(tmp_path, {"tokenized_text": ["a", "b"], "ner": [[1, 2, "X"]]}))
