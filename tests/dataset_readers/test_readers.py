import csv
import io
import re

import pytest
from allennlp.data import DatasetReader, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.data.tokenizers import WhitespaceTokenizer
from hypothesis import given
from hypothesis import strategies as st

from elcrf_allennlp.dataset_readers.citation import CitationReader
from elcrf_allennlp.dataset_readers.columns import ColumnsReader
from elcrf_allennlp.dataset_readers.nursing_handover import NursingHandoverReader
from elcrf_allennlp.dataset_readers.tokenizers import AnyScriptTokenizer
from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.text.tokens import find_tokens
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.corpora.markup import parse_markup
from elcrf_allennlp.sources.file_kinds import TAG
from elcrf_allennlp.training.data_loaders import FieldSwappingLoader
from tests.helpers import FIXTURES, SAVED_AS, written

MARKUP = (
    "<authors> <person> Núñez </person> <person> Li </person> & co </authors> in\n"
    "<title> x < 2 </title><year>(1999).</year>\n"
)
XML = """<?xml version="1.0" encoding="UTF-8"?>
<dataset>
  <sequence> <author>Núñez &amp; Li</author>
    <author>Wu</author>
  </sequence>
</dataset>
"""
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc><sourceDesc><bibl>The paper itself</bibl></sourceDesc></fileDesc></teiHeader>
<text><back><listBibl>
<bibl><author>Núñez<lb/>Li</author>. <title level="a">On <hi>Mus</hi></title> In <title level="m">Mice</title>
  <biblScope type="vol">3</biblScope> pp <biblScope unit="page">1-9</biblScope></bibl>
<bibl><title level="m">Rats</title> <idno type="DOI">10</idno> <shelf>B</shelf></bibl>
</listBibl></back></text></TEI>
"""
HANDOVER = "Zoë\tPatientIntroduction_Lastname\tNA\n-LRB-\tNA\tMyShift_Status\n\n3\\/10\tMyShift_Status\tNA\n"
COLUMNS = "Zoë\tB-PER\nLi\tI-PER\n#\tO\n\n#tag\tO\nOslo\tB-LOC\n"
SAMPLES = {
    "markup": (CitationReader, MARKUP),
    "xml": (CitationReader, XML),
    "tei": (CitationReader, TEI),
    "handover": (NursingHandoverReader, HANDOVER),
    "columns": (ColumnsReader, COLUMNS),
}


@pytest.fixture
def read(tmp_path):
    def read(reader, text, **source):
        documents = reader.documents({"path": written(tmp_path / "data.txt", text), **source})
        return [(" ".join(d.tokens), d.tags and " ".join(d.tags)) for d in documents]

    return read


def test_each_format(read):
    assert read(CitationReader(), MARKUP) == [
        ("Núñez Li & co in", "B-authors/B-person I-authors/B-person I-authors I-authors O"),
        ("x < 2 ( 1999 ) .", "B-title I-title I-title B-year I-year I-year I-year"),
    ]
    assert read(CitationReader(scheme="iobes"), XML) == [
        ("Núñez & Li Wu", "B-author I-author E-author S-author")
    ]
    assert read(NursingHandoverReader(), HANDOVER) == [
        ("Zoë ( 3/10", "PatientIntroduction_Lastname NA MyShift_Status")
    ]
    assert read(ColumnsReader(), COLUMNS) == [
        ("Zoë Li #", "B-PER I-PER O"),
        ("#tag Oslo", "O B-LOC"),
    ]


def test_tei(read, caplog):
    assert read(CitationReader(), TEI) == [
        (
            "Núñez Li . On Mus In Mice 3 pp 1-9",
            "B-author I-author O B-title I-title O B-container-title B-volume O B-pages",
        ),
        ("Rats 10 B", "B-title B-doi ?"),
    ]
    assert "line 6: <shelf> is no known field" in caplog.text


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(read, sample, way):
    reader, text = SAMPLES[sample]
    assert read(reader(), SAVED_AS[way](text)) == read(reader(), text)


@pytest.mark.parametrize(
    ("sample", "change"),
    [
        ("markup", lambda text: TAG.sub(lambda tag: tag[0].upper(), text)),
        ("xml", lambda text: text.replace("author", "Author")),
        ("handover", lambda text: text.replace("MyShift", "MYSHIFT").replace("NA", "na")),
        ("handover", lambda text: "token\tgold\tprediction\n" + text),
        ("columns", lambda text: text.replace("I-PER", "i-per").replace("\tO", "\to")),
        ("columns", lambda text: re.sub(r"\S+", r'"\g<0>"', text)),
        ("columns", lambda text: "# text = Zoë\tLi\n# seen\tby\tus\n#\n" + text),
        ("columns", lambda text: "# from\tmail\n" + text),
        ("columns", lambda text: "Word\tTag\n-DOCSTART- -X- O\n\n# id = 1\n" + text),
    ],
)
def test_case_and_headers(read, sample, change):
    reader, text = SAMPLES[sample]
    assert read(reader(), change(text)) == read(reader(), text)


@pytest.mark.parametrize(
    "labels",
    [
        "I-A I-A B-A O",
        "B-A I-A B-A O",
        "B-A E-A S-A O",
        "B-A L-A U-A O",
        "B_A I_A B_A O",
        "B_A E_A S_A O",
    ],
)
def test_every_scheme_becomes_iob(read, labels):
    text = "".join(f"{i} w {label} x\n" for i, label in enumerate(labels.split()))
    assert read(ColumnsReader(1, 2), text) == [("w w w w", "B-A I-A B-A O")]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("B-A M-A E-A S-A", "B-A I-A I-A B-A"),
        ("B I B O", "B-span I-span B-span O"),
        ("B M E S", "B-span I-span I-span B-span"),
        ("B_A E_MAIL URL O", "B_A E_MAIL URL O"),
        ("B S M O", "B S M O"),
    ],
)
def test_other_spellings_of_prefixes(read, labels, expected):
    assert read(ColumnsReader(), "".join(f"w {y}\n" for y in labels.split()))[0][1] == expected


def test_a_model_that_learned_underscores_as_bare_labels_still_gets_them(read, tmp_path):
    written(tmp_path / "vocabulary/scheme_labels.txt", "bare O\n")
    assert read(ColumnsReader(serialization_dir=tmp_path), "a B_A\nb I_A")[0][1] == "B_A I_A"


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, None])
def test_a_table_that_a_spreadsheet_quoted(read, quoting):
    rows = [("#", "O"), ('"', "O"), ("Li", "B-X"), ('5"', "O"), (",", "O"), ('"so"', "O")]
    text = io.StringIO("".join(f"{word}\t{tag}\n" for word, tag in rows))
    if quoting is not None:
        csv.writer(text, delimiter="\t", quoting=quoting).writerows(rows)
    assert read(ColumnsReader(), text.getvalue()) == [('# " Li 5" , "so"', "O O B-X O O O")]


CONLLU = """# sent_id = 1
# text = Vámonos al mar
1-2 Vámonos _ _ _ _ _ _ _ _
1 Vamos ir VERB _ Mood=Imp|Person=1 0 root _ _
2 nos yo PRON _ _ 1 obj _ _
2.1 ya ya ADV _ _ _ _ 1:advmod _
3 mar mar NOUN _ Number=Sing 1 obl _ SpaceAfter=No
"""


@pytest.mark.parametrize(
    ("columns", "tags"),
    [
        ((), "VERB PRON NOUN"),
        ((1, 7), "root obj obl"),
        ((0, 5), "Mood=Imp;Person=1 O Number=Sing"),
    ],
)
def test_conllu(read, columns, tags):
    text = re.sub(r"(?m)^\d.*", lambda row: row[0].replace(" ", "\t"), CONLLU)
    assert read(ColumnsReader(*columns), text) == [("Vamos nos mar", tags)]


def test_the_readers_encoding(read):
    assert read(ColumnsReader(encoding="cp866"), "Ив B-X".encode("cp866")) == [("Ив", "B-X")]
    with pytest.raises(InputError, match="no encoding"):
        ColumnsReader(encoding="russian")


def test_bare_labels(read):
    text = "New York\tCITY\nCity\tCITY\nis\t_\n"
    assert read(ColumnsReader(outside="_"), text) == [("New York City is", "CITY CITY O")]
    assert read(ColumnsReader(outside="_", scheme="iob"), text)[0][1] == "B-CITY I-CITY O"


def test_partial_annotation(read):
    assert (
        read(CitationReader(), "<?> a </?> <v> <x|y> b </x|y> <?> c </?> </v>")[0][1]
        == "? B-v/B-x|B-v/B-y I-v/?"
    )
    assert read(ColumnsReader(), "a ?\nb I-X\nc B-X|O")[0][1] == "? I-X B-X|O"
    assert (
        read(NursingHandoverReader(), "a ? NA\nb na|MyShift_Status NA")[0][1]
        == "? NA|MyShift_Status"
    )


@pytest.mark.parametrize(
    ("line", "tags"),
    [
        ("<a> x <b> y", "B-a I-a/B-b"),
        ("<a> x </b> y </a>", "B-a I-a"),
        ("<a> <b> x </a> y </b>", "B-a/B-b B-b"),
        ("<a> <b> x <a> y </a>", "B-a/B-b B-a"),
        ("<a> x </<a> y", "B-a O"),
    ],
)
def test_damaged_markup_is_repaired_with_a_warning(read, caplog, line, tags):
    assert read(CitationReader(), f"<a> fine </a>\n{line}")[1] == ("x y", tags)
    assert "data.txt, line 2: repaired" in caplog.text


@given(
    st.lists(
        st.sampled_from(["<a>", "</a>", "<b>", "</b>", "<?>", "</<a>", "<", ">", " "])
        | st.text(max_size=4)
    )
)
def test_markup_loses_no_text_and_gives_legal_tags(parts):
    line, reader = "".join(parts), CitationReader()
    try:
        document = parse_markup(line, reader.tokenize)
    except InputError as error:
        assert "<?> can't hold" in str(error)
        return
    text = TAG.sub(" ", line)
    assert document.tokens == [text[start:end] for start, end in reader.tokenize(text)]
    if not any(map(is_partial, document.tags)):
        assert all(map(Scheme().may_follow, ["O", *document.tags], document.tags))


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (CitationReader, COLUMNS, "line 1: .*`columns`"),
        (CitationReader, "My references\n" + MARKUP, "line 1: .*heading"),
        (CitationReader, "\n", "the corpus is empty"),
        (CitationReader, "".join(f"<t{i}>" for i in range(99)), "line 1: .*nested more than"),
        (CitationReader, "<a>" + "x " * 30_000, "line 1: 30,000 tokens"),
        (CitationReader, XML.replace("</sequence>", ""), "line 6: the XML is damaged"),
        (CitationReader, '<!DOCTYPE d [<!ENTITY e "x">]>\n<dataset/>', "line 1: .*not expanded"),
        (ColumnsReader, MARKUP, "line 1: .*`citation`"),
        (ColumnsReader, "Notes for May\n" + COLUMNS, "line 1: .*title"),
        (ColumnsReader, COLUMNS + "alone\n", "line 7: 1 columns"),
        (ColumnsReader, COLUMNS + "x\tPER\n", "line 7: .*no B- or I- prefix"),
        (ColumnsReader, COLUMNS.replace("\t", ","), "line 1: .*CSV"),
        (ColumnsReader, "B-PER\tZoë\nO\tis", "line 1: column 0 looks like the labels"),
        (NursingHandoverReader, HANDOVER.replace("\t", ";"), "line 1: .*CSV"),
        (NursingHandoverReader, "a\tNA\tNA\tchecked", "line 1: 4 columns"),
        (NursingHandoverReader, COLUMNS, "line 1: .*`columns`"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_mistakes_name_the_file_line_and_cause(read, reader, text, message):
    with pytest.raises(InputError, match=f"data.txt.*{message}"):
        read(reader(), text)


def test_digits_are_zeroed_in_features_only():
    reader = CitationReader()
    instance = reader.text_to_instance("1999 2024")
    reader.apply_token_indexers(instance)
    assert "0000" in Vocabulary.from_instances([instance]).get_token_to_index_vocabulary()
    assert [token.text for token in instance["tokens"]] == ["1999", "2024"]


@pytest.mark.parametrize(
    ("reader", "path"),
    [
        (CitationReader, "citations/synthetic_dev.docs"),
        (NursingHandoverReader, "handover/synthetic_*/output1*.txt"),
        (ColumnsReader, "columns/synthetic_dev.conll"),
    ],
)
def test_workers_read_each_document_once(reader, path):
    loader = MultiProcessDataLoader(reader(), str(FIXTURES / path), batch_size=2, num_workers=2)
    found = sorted(instance["metadata"]["document"].where for instance in loader.iter_instances())
    assert found == sorted(document.where for document in reader().documents(FIXTURES / path))


def test_swapped_copies_keep_the_structure_and_change_the_words():
    path = FIXTURES / "citations/synthetic_dev.docs"
    loader = FieldSwappingLoader(
        CitationReader(), {"path": path, "documents": range(30)}, copies=1, batch_size=2
    )
    documents = [instance["metadata"]["document"] for instance in loader.iter_instances()]
    assert len(documents) == 60
    for original, copy in zip(documents[:30], documents[30:], strict=True):
        assert [s.path for s in Scheme().spans(copy.tags)] == [
            s.path for s in Scheme().spans(original.tags)
        ]
    assert (
        sum(a.tokens != b.tokens for a, b in zip(documents[:30], documents[30:], strict=True)) > 25
    )


def test_real_umass(real_data, caplog):
    damaged = {  # with training 650 and dev 246, which have a person inside a person
        "training": [144, 147, 280, 460, 510, 643, 650, 684, 848, 1386],
        "dev": [222, 246, 249, 469, 495, 538],
        "testing": [26, 34, 240, 249, 337],  # 115 has a literal `<`, which needs no repair
    }
    # The `</` of a misspelt closing tag (training 643, dev 249) is markup, not a token.
    sizes = {"training": (1457, 37279), "dev": (660, 16248), "testing": (367, 9237)}
    for part, lines in damaged.items():
        caplog.clear()
        path = real_data(f"umass/{part}.docs")
        words = CitationReader(tokenizer=WhitespaceTokenizer()).documents(path)
        assert [int(n) for n in re.findall(r"line (\d+): repaired", caplog.text)] == lines
        assert (len(words), sum(len(d.tokens) for d in words)) == sizes[part]
        pieces = CitationReader().documents(path)
        assert ["".join(d.tokens) for d in pieces] == ["".join(d.tokens) for d in words]


@pytest.mark.parametrize(("name", "size"), [("cora", 500), ("anystyle/core.xml", 1514)])
def test_real_references(real_data, name, size):
    assert len(CitationReader().documents(real_data(name))) == size


def test_real_handover(real_data):
    notes = NursingHandoverReader().documents(real_data("handover/documents"))
    assert (len(notes), sum(len(d.tags) for d in notes)) == (101, 8487)
    (release,) = NursingHandoverReader().documents(real_data("handover/release_layout_output1.txt"))
    assert (release.tokens, release.tags) == (notes[1].tokens, notes[1].tags)


def test_real_wnut(real_data):
    for path in real_data("wnut17").iterdir():
        filled = sum(bool(line.strip()) for line in path.read_bytes().split(b"\n"))
        assert sum(len(d.tags) for d in ColumnsReader().documents(path)) == filled


def test_real_grobid(real_data):
    assert len(CitationReader().documents(real_data("grobid/citations"))) == 7586


@pytest.mark.parametrize("name", ["columns", "nursing_handover", "citation"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('\n{"text": "Oslo", "label": [[0, 4, "CITY"]]}\n' * 3, "line 2: this is JSON"),
        ('[\n {\n  "text":\n  "<i>Oslo</i>"\n }\n]\n', "line 1: this is JSON"),
        ('["Oslo", {"entities": [[0, 4, "CITY"]]}]\n', "line 1: this is JSON"),
        ("T1\tCity 0 4\tOslo\nT2\tCity 8 12\tRome\n", "line 1: this is a brat"),
    ],
)
def test_another_kind_of_file_is_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"a.txt, {message}"):
        DatasetReader.by_name(name)().documents(written(tmp_path / "a.txt", content))


def test_tokens_that_only_look_like_json_are_read(tmp_path):
    (document,) = ColumnsReader().documents(written(tmp_path / "a", '[\tO\n{\tO\n"\tO\nT1\tB-X\n'))
    assert document.tokens == ["[", "{", '"', "T1"]


def test_a_column_of_ever_new_values_holds_no_labels(tmp_path):
    path = written(tmp_path / "a", "".join(f"word\tvalue{i}\n" for i in range(100)))
    with pytest.raises(InputError, match="100 different values"):
        ColumnsReader().documents(path)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("B-X O", "B-X I-X I-X O"),
        ("I-X B-X", "B-X I-X I-X B-X"),
        ("U-X U-X", "B-X I-X I-X B-X"),
        ("B-X/S-Y E-X", "B-X/B-Y I-X/I-Y I-X/I-Y I-X"),
        ("B-X|B-Y ?", "B-X|B-Y I-X|I-Y I-X|I-Y ?"),
        ("? I-X", "? ? ? I-X"),
        ("X Y", "X X X Y"),
    ],
)
def test_a_corpus_is_read_in_the_tokens_that_raw_text_gives(tmp_path, given, expected):
    path = written(tmp_path / "a", "St.,\t{}\nHigh\t{}\n".format(*given.split()))
    (found,) = ColumnsReader(tokenizer=AnyScriptTokenizer()).documents(path)
    assert (found.tokens, found.tags) == (["St", ".", ",", "High"], expected.split())
    assert ColumnsReader().documents(path)[0].tokens == ["St.,", "High"]


def test_a_corpus_given_tokens_and_raw_text_all_read_alike(tmp_path):
    words = ["@li", "'s", "café", "is", "n't", "in", "the", "U.S.", "!"]
    reader = ColumnsReader(tokenizer=AnyScriptTokenizer())
    (found,) = reader.documents(written(tmp_path / "a", "".join(f"{w}\tO\n" for w in words)))
    for text in (words, "@li's café isn't in the U.S.!"):
        assert reader.text_to_instance(text)["metadata"]["words"] == found.tokens
    assert found.tokens[:3] == ["@", "li", "'s"]


@pytest.mark.parametrize("spelling", ["{1}-{0}", "{1}_{0}", "{0}_{1}"])
def test_a_tags_letter_may_stand_last(tmp_path, spelling):
    tags = [spelling.format(*pair) for pair in (("B", "PER"), ("I", "PER"), ("B", "PER"))]
    path = written(tmp_path / "a", "".join(f"w\t{tag}\n" for tag in [*tags, "O"]))
    assert ColumnsReader().documents(path)[0].tags == ["B-PER", "I-PER", "B-PER", "O"]
    with pytest.raises(InputError, match="'MISC' has no B- or I- prefix"):
        ColumnsReader().documents(written(path, path.read_text() + "w\tMISC\n"))


def test_each_unspaced_letter_is_a_token_among_spaced_words():
    tokens = find_tokens("any_script", "He's at 北京大学's B2楼, isn't he?").words
    assert tokens == [
        "He",
        "'s",
        "at",
        *"北京大学",
        "'",
        "s",
        "B2",
        "楼",
        ",",
        "is",
        "n't",
        "he",
        "?",
    ]
    text = (FIXTURES / "note.txt").read_text("utf-8")
    assert find_tokens("any_script", text).words == find_tokens("running_text", text).words
