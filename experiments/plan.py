"""Every experiment, by the table that shows it. A row is a title and its runs, one a seed."""

import json
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from experiments.protocols import Experiment

MODELS = {"CRF": "+ {latent:: false}", "EL-CRF": ""}
SEEDS = (1, 2, 3)
REACHES = {"1 word": "1", "3 words": "3", "15 words": "15", "BiLSTM": "null"}
# Each model tries these rates on development data, with its first seed: at 3 words for the windows,
# and with the BiLSTM.
RATES = {"umass": (0.01, 0.02), "open": (0.005, 0.01, 0.02)}

Rows = dict[str, list[Experiment]]
ResultOf = Callable[[Experiment], dict[str, Any] | None]


class Pair(NamedTuple):
    a: list[Experiment]
    b: list[Experiment]


def _seeded(experiment: Experiment, seeds: Iterable[int] = SEEDS) -> list[Experiment]:
    return [experiment._replace(seed=seed) for seed in seeds]


def _changed(experiment: Experiment, changes: str) -> Experiment:
    return experiment._replace(changes=experiment.changes + changes)


def _continued(trained: Experiment, corpus: str, settings: str) -> Experiment:
    """A run that starts from another's weights."""
    return _changed(trained, settings)._replace(corpus=corpus, start=trained)


def _pooled(config: str, changes: str, folds: int) -> list[Experiment]:
    return [Experiment("handover", config, changes, 0, scored_on="folds", folds=folds)]


_GLOVE = "+ {vectors:: G}"
WITH_OPEN = Experiment("umass+open", "elcrf_citation", "+ {swapped_copies:: 6, num_epochs:: 8}")
_UMASS_ALONE = "+ {swapped_copies:: 2, num_epochs:: 4, learning_rate:: 0.002}"
UMASS: Rows = {
    **{
        f"The paper's recipe, {model}": _seeded(
            Experiment("umass", "paper/elcrf_citation", _GLOVE + change), (1, 2)
        )
        for model, change in MODELS.items()
    },
    **{
        f"Our defaults, {model}": _seeded(Experiment("umass", "elcrf_citation", change))
        for model, change in MODELS.items()
    },
    "Our EL-CRF, with frozen RoBERTa": _seeded(Experiment("umass", "transformer_citation")),
}


def umass() -> Rows:
    """With the open corpora as partial labels too; and each of those runs, continued without."""
    rows = dict(UMASS)
    for added, change in {"the open corpora": "", "the open corpora and GloVe": _GLOVE}.items():
        first = rows[f"Our EL-CRF, with {added}"] = _seeded(_changed(WITH_OPEN, change))
        rows[f"With {added}, then UMass alone"] = [
            _continued(run, "umass", _UMASS_ALONE) for run in first
        ]
    return rows


# On 90 notes, 15 epochs make about as many updates as the 30 that were chosen on 40 notes.
_SHORT = "+ {num_epochs:: 15}"
HANDOVER: Rows = {
    f"{title}, {model}": _pooled(config, settings + change, folds)
    for title, config, settings, folds in (
        ("The paper's recipe", "paper/elcrf_handover", _GLOVE, 10),
        ("Our defaults", "elcrf_handover", _SHORT, 5),
        ("With frozen RoBERTa", "transformer_handover", _SHORT, 101),
    )
    for model, change in MODELS.items()
}

WITH_SYNTHETIC = _pooled("transformer_handover_extra", "", 5)
HANDOVER["With frozen RoBERTa and synthetic notes, a CRF"] = WITH_SYNTHETIC

_BRIEF = "+ {num_epochs:: 4}"
_BASELINES = {
    "hmm": "HMM",
    "softmax": "Softmax tagger",
    "memm": "MEMM",
    "feature_crf": "CRF on hand-made features",
    "ldcrf": "Latent-Dynamic CRF",
}
LADDER: Rows = {
    title: [
        Experiment("umass", f"baselines/{b}_citation", "" if b == "hmm" else _BRIEF, 0),
        *_pooled(f"baselines/{b}_handover", "" if b == "hmm" else _SHORT, 5),
    ]
    for b, title in _BASELINES.items()
}
LADDER["python-crfsuite on those features"] = [
    experiment._replace(peer=True) for experiment in LADDER[_BASELINES["feature_crf"]]
]

_ON_OPEN = "+ {num_states:: 128, swapped_copies:: 0, num_epochs:: 4}"
_WINDOWED = {
    "umass": Experiment("umass", "window_citation"),
    "open": Experiment("open", "window_citation", _ON_OPEN),
    "handover": _pooled(
        "elcrf_handover", "+ (import 'window.libsonnet') + {batch_size:: 4, num_epochs:: 15}", 5
    )[0],
    "wnut17": Experiment(
        "wnut17",
        "elcrf_columns",
        "+ (import 'window.libsonnet') + {num_states:: 64, num_epochs:: 6}",
    ),
}


def _windowed(corpus: str, reach: str, model: str) -> Experiment:
    change = f"+ {{reach:: {REACHES[reach]}}}{MODELS[model]}"
    return _changed(_WINDOWED[corpus], change)


def _at_rate(corpus: str, reach: str, model: str, rate: float) -> Experiment:
    return _changed(_windowed(corpus, reach, model), f"+ {{learning_rate:: {rate}}}")


def candidates(corpus: str, reach: str, model: str) -> dict[float, Experiment]:
    at = "BiLSTM" if reach == "BiLSTM" else "3 words"
    return {r: _at_rate(corpus, at, model, r)._replace(scored_on="dev") for r in RATES[corpus]}


def reach_runs(corpus: str, reach: str, model: str, result_of: ResultOf) -> list[Experiment]:
    """None until the candidates have been scored on development data."""
    if corpus not in RATES:
        return [_windowed(corpus, reach, model)]
    tried = {rate: result_of(e) for rate, e in candidates(corpus, reach, model).items()}
    scores = {rate: result["metrics"]["span_f1"] for rate, result in tried.items() if result}
    if len(scores) < len(tried):
        return []
    return _seeded(_at_rate(corpus, reach, model, max(scores, key=scores.__getitem__)))


def reaches(result_of: ResultOf) -> dict[tuple[str, str], Pair]:
    return {
        (corpus, reach): Pair(*(reach_runs(corpus, reach, model, result_of) for model in MODELS))
        for corpus in _WINDOWED
        for reach in REACHES
    }


def sweeps() -> dict[tuple[str, str], Pair]:
    """By states and rank: the runs on a small training set, and on the whole one."""
    large = _at_rate("open", "1 word", "EL-CRF", 0.01)
    small = _changed(large, "+ {num_epochs:: 10, batch_size:: 16}")._replace(corpus="open-1000")
    shapes = [(128, rank) for rank in (2, 10, 20, 40, "null")]
    shapes += [(48, 20), (384, 20), (384, "null")]
    changes = {("23 (the CRF)", "full"): MODELS["CRF"]}
    for states, rank in shapes:
        name = str(states), "full" if rank == "null" else str(rank)
        changes[name] = f"+ {{num_states:: {states}, model+: {{rank: {rank}}}}}"
    return {
        name: Pair(
            _seeded(_changed(small, change)._replace(scored_on="dev"), SEEDS[:2]),
            [_changed(large, change)._replace(scored_on="dev")],
        )
        for name, change in changes.items()
    }


# For each citation corpus, the fields that 99% of training has once at most.
_ONCE = {
    "umass": "authors date ref-marker title venue/booktitle venue/edition venue/editor "
    "venue/number venue/publisher venue/series",
    "open": "author container-title editor issue journal pages publisher title volume",
}
ONCE = {c: [{"type": "at_most", "label": f} for f in fields.split()] for c, fields in _ONCE.items()}


def _softened(trained: Experiment) -> Experiment:
    """As Anzaroot et al. do, this learns the penalties alone, on development data."""
    rules = json.dumps([{**rule, "soft": True} for rule in ONCE[trained.corpus]])
    settings = f"""+ {{
        swapped_copies:: 0, num_epochs:: 3, dropout:: 0, word_dropout:: 0,
        chain_learning_rate:: 0.1,
        model+: {{rules: {rules}}}, trainer+: {{no_grad: ['^(?!.*penalties)']}}}}"""
    return _continued(trained, f"{trained.corpus}-dev", settings)


def ruled(result_of: ResultOf) -> dict[str, Rows]:
    """By corpus. Hard rules are added after training, since some gold breaks each."""
    found = {}
    for corpus in RATES:
        plain = reach_runs(corpus, "3 words", "EL-CRF", result_of)
        found[corpus] = {
            "No rules": plain,
            "Hard rules": [e._replace(added=json.dumps(ONCE[corpus])) for e in plain],
            "Soft rules": list(map(_softened, plain)),
            "Two more chains": [_changed(e, "+ {model+: {chains: [2, 2]}}") for e in plain],
        }
    return found


_SOFTMAX = """+ {
    latent:: false, chain_group:: [],
    local base = super.model,
    model: {[key]: base[key] for key in ['text_field_embedder', 'dropout', 'per_field_metrics']} +
        {type: 'softmax_tagger', decoder: {type: 'viterbi'}}}"""
HEADS = {"Softmax": _SOFTMAX, **MODELS}
_FINE_TUNED = {
    "WNUT-17": Experiment("wnut17", "pretrained_columns"),
    "WNUT-17, a tenth": Experiment(
        "wnut17-tenth", "pretrained_columns", "+ {num_epochs:: 8, batch_size:: 8}"
    ),
    "UMass": Experiment("umass", "pretrained_citation"),
    "UMass, a tenth": Experiment(
        "umass-tenth", "pretrained_citation", "+ {num_epochs:: 8, batch_size:: 4}"
    ),
    "Handover": _pooled("pretrained_handover", "", 3)[0],
    "Handover, a tenth": Experiment("handover-tenth", "pretrained_handover", "+ {num_epochs:: 50}"),
}
UNDER_ONE_ENCODER = {
    title: [_changed(run, head) for head in HEADS.values()] for title, run in _FINE_TUNED.items()
}
LARGER_ENCODERS = {
    "WNUT-17, RoBERTa": _changed(
        _FINE_TUNED["WNUT-17"],
        "+ {model_name:: 'FacebookAI/roberta-base', num_epochs:: 2, swapped_copies:: 0}",
    ),
}


def everything() -> Iterator[Experiment]:
    """What can be run now. More follows once the candidates are scored."""
    in_runs = attrgetter("result")
    for corpus in RATES:
        for reach in REACHES:
            for model in MODELS:
                yield from candidates(corpus, reach, model).values()
    for rows in (
        umass(),
        HANDOVER,
        LADDER,
        UNDER_ONE_ENCODER,
        *ruled(in_runs).values(),
    ):
        for row in rows.values():
            yield from row
    yield from LARGER_ENCODERS.values()
    for pair in (*reaches(in_runs).values(), *sweeps().values()):
        yield from (*pair.a, *pair.b)
