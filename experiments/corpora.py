"""The data of each experiment, as jsonnet. D is the data folder, and B holds what we build."""

import json
from pathlib import Path
from typing import NamedTuple

from elcrf_allennlp.sources.files import replacing
from experiments import open_corpora
from experiments.data import ROOT, data_folder, digest

RUNS = ROOT / "runs" / "reproduce"
BUILT = RUNS / "corpora"


class Corpus(NamedTuple):
    train: str
    dev: str = "null"
    test: str = "null"
    changes: str = ""  # to any config


def _open(part: str, more: str = "") -> str:
    return f"{{path: B + '/{part}.xml', fields: {json.dumps(open_corpora.AS_FLAT)}, {more}}}"


def _first(path: str, start: int, end: int) -> str:
    return f"{{path: {path}, documents: std.range({start}, {end - 1})}}"


_UMASS = Corpus(*(f"D + '/umass/{name}.docs'" for name in ("training", "dev", "testing")))
_OPEN = Corpus(_open("train"), _open("dev"), _open("test"))
_BESIDE = f"{{path: B + '/beside_umass.xml', fields: {json.dumps(open_corpora.AS_UMASS)}}}"
_HANDOVER = "D + '/handover/documents'"
_WNUT = ("wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated")
_IN_ITS_OWN_TOKENS = "+ {dataset_reader+: {tokenizer: {type: 'running_text'}}}"  # as its task was
CORPORA = {
    "umass": _UMASS,
    "umass+open": _UMASS._replace(train=f"[{_UMASS.train}, {_BESIDE}]"),
    "umass-dev": Corpus(_UMASS.dev, _UMASS.dev, _UMASS.test),
    "open": _OPEN,
    "open-dev": _OPEN._replace(train=_OPEN.dev),
    "open-1000": _OPEN._replace(train=_open("train", "documents: std.range(0, 999)")),
    "handover": Corpus(_HANDOVER),
    "wnut17": Corpus(*(f"D + '/wnut17/{name}'" for name in _WNUT), changes=_IN_ITS_OWN_TOKENS),
    "handover-tenth": Corpus(*(_first(_HANDOVER, *ends) for ends in ((0, 7), (7, 10), (50, 101)))),
}
for _name, _sizes in {"umass": (1457, 660), "wnut17": (3394, 1009)}.items():
    _parts = zip(CORPORA[_name], _sizes, strict=False)
    _tenths = (
        f"{{path: {path}, documents: [10 * i for i in std.range(0, {size // 10 - 1})]}}"
        for path, size in _parts
    )
    CORPORA[f"{_name}-tenth"] = Corpus(*_tenths, CORPORA[_name].test, CORPORA[_name].changes)


def build() -> None:
    """Makes the open corpus, unless it was made from the same sources by the same code."""
    sources = [data_folder() / name for name in (*open_corpora.SOURCES, "umass")]
    if not all(source.exists() for source in sources):
        return
    stamp, made_from = BUILT / ".sources", " ".join(map(digest, (*sources, open_corpora.__file__)))
    if not stamp.exists() or Path(stamp).read_text("utf-8") != made_from:
        open_corpora.build(data_folder(), BUILT)
        with replacing(stamp) as file:
            file.write(made_from)
