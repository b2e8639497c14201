import numpy as np
import onnx
import pytest

from elcrf_allennlp import InputError, load
from elcrf_allennlp.engine.runtime import model as runtime
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.export import graph
from tests.helpers import EXPORTED, FIXTURES, config, elcrf, train, written


@pytest.mark.parametrize(
    "changes",
    [
        "reach:: 1",
        "reach:: 13, dataset_reader+: {tokenizer: {type: 'whitespace'}, scheme: 'iobes'}, num_states:: 300",
        "reach:: null, model+: {encoder+: {num_layers: 2}, decoder+: {outside_weight: 0.5}}",
    ],
)
def test_an_export_answers_every_query_as_its_archive_does(tmp_path, changes):
    archive = train(config("window_citation", f"num_epochs:: 4, {changes}"), tmp_path / "run")
    assert elcrf("export", archive, "-o", tmp_path / "a.elcrf") == 0
    items = [
        {"text": "Li, B. (1999). Ports.", "nbest": 3, "entropy": True},
        {
            "tokens": ["Li,", "B.", "Ports"],
            "forbidden": [{"label": "authors", "start": 0, "end": 2}],
        },
    ]
    for a, b in zip(load(archive)(items), load(tmp_path / "a.elcrf")(items), strict=True):
        assert (a["tags"], a["record"]) == (b["tags"], b["record"])
        assert numbers(a) == pytest.approx(numbers(b), abs=1e-4)


def numbers(one):
    readings = [one, *one.get("nbest", ())]
    confidences = [span["confidence"] for span in one["spans"]]
    return [one.get("entropy", 0), *(r["probability"] for r in readings), *confidences]


def test_what_cannot_be_exported_is_named(tmp_path, capsys):
    archive = train(
        config("window_citation", "reach:: null, model+: {encoder+: {type: 'gru'}}"), tmp_path
    )
    assert elcrf("export", archive, "-o", tmp_path / "a.elcrf") == 2
    assert "`gru` (GruSeq2SeqEncoder) can't be exported" in capsys.readouterr().err


def test_an_export_that_disagrees_is_not_written(tmp_path, monkeypatch, capsys):
    linear = graph._Graph.linear

    def slightly_off(g, x, *weights):
        return linear(g, g("Mul", x, np.float32(1.002)), *weights)

    monkeypatch.setattr(graph._Graph, "linear", slightly_off)
    archive = FIXTURES / "released/format_1/citation.tar.gz"
    assert elcrf("export", archive, "-o", tmp_path / "a.elcrf") == 2
    assert "none was written" in capsys.readouterr().err and not list(tmp_path.iterdir())


def _elsewhere(path):
    tensor = onnx.TensorProto(name="secret", data_type=onnx.TensorProto.UINT8, dims=[4])
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=str(path))
    return tensor


def _constant(tensor):
    return onnx.helper.make_node("Constant", [], ["secret"], value=tensor)


HIDING_PLACES = {
    "initializer": lambda model, tensor: model.graph.initializer.append(tensor),
    "sparse": lambda model, tensor: model.graph.sparse_initializer.add(values=tensor),
    "constant": lambda model, tensor: model.graph.node.append(_constant(tensor)),
    "subgraph": lambda model, tensor: (
        model.graph.node.add().attribute.add().graphs.add().node.append(_constant(tensor))
    ),
    "function": lambda model, tensor: model.functions.add().node.append(_constant(tensor)),
    "default": lambda model, tensor: model.functions.add().attribute_proto.add(tensors=[tensor]),
    "training": lambda model, tensor: model.training_info.add().algorithm.initializer.append(
        tensor
    ),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_graph_cannot_read_the_users_files(tmp_path, place):
    stored = model_file.read(str(EXPORTED))
    model = onnx.load_from_string(stored.graph)
    HIDING_PLACES[place](model, _elsewhere(written(tmp_path / "secret", "1234")))
    with open(tmp_path / "a.elcrf", "wb") as file:
        model_file.write(stored._replace(graph=model.SerializeToString()), file)
    with pytest.raises(InputError, match="would read weights from another file"):
        load(tmp_path / "a.elcrf")


def test_the_check_sees_a_key_whose_length_is_spelt_the_long_way():
    for length in (b"\x08", b"\x88\x00", b"\x88\x80\x80\x80\x00"):
        assert (
            onnx.StringStringEntryProto.FromString(b"\n" + length + b"location").key == "location"
        )
        assert runtime._EXTERNAL_DATA.search(length + b"location")
    assert not runtime._EXTERNAL_DATA.search(b"ids/location")
