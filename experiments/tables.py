"""The tables of docs/taggers/results.md."""

from collections.abc import Iterable, Sequence
from statistics import mean

from elcrf_allennlp.outputs.tables import percent, text_table
from experiments import plan
from experiments.ledger import Ledger, commits_of
from experiments.plan import Pair
from experiments.protocols import Experiment

NOT_RUN = "not run"
_CORPORA = {"umass": "UMass", "open": "Open corpora", "handover": "Handover", "wnut17": "WNUT-17"}


def _metric(runs: Sequence[Experiment]) -> str:
    return "token_f1" if runs and runs[0].corpus.startswith("handover") else "span_f1"


def scores(ledger: Ledger, runs: Sequence[Experiment], metric: str = "") -> list[float]:
    """Empty unless all have been run."""
    found = [result for result in map(ledger.run, runs) if result]
    complete = len(found) == len(runs)
    return [result["metrics"][metric or _metric(runs)] for result in found] if complete else []


def _mean(ledger: Ledger, runs: Sequence[Experiment], metric: str = "", each: bool = False) -> str:
    found = scores(ledger, runs, metric)
    seeds = f" ({', '.join(map(percent, found))})" if each and len(found) > 1 else ""
    return percent(mean(found)) + seeds if found else NOT_RUN


def _difference(ledger: Ledger, pair: Pair) -> str:
    if not (found := ledger.pair(pair)):
        return NOT_RUN
    ends = (found["all"][_metric(pair.a)][key] for key in ("difference", "low", "high"))
    text = "{} ({} to {})".format(*(percent(value, True) for value in ends))
    is_older = found["commit"] != _commits(ledger, *pair)  # only some of its runs were made again
    return f"{text} at {found['commit']}" if is_older else text


def _commits(ledger: Ledger, *groups: Iterable[Experiment]) -> str:
    return commits_of(ledger.run(run) for runs in groups for run in runs)


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Each row ends in the commits that measured it."""
    return text_table([*heads, "Commit"], rows)


def _reach(ledger: Ledger) -> str:
    rows = [
        [
            _CORPORA[corpus],
            reach,
            *(_mean(ledger, side, each=True) for side in pair),
            _difference(ledger, pair),
            _commits(ledger, *pair),
        ]
        for (corpus, reach), pair in plan.reaches(ledger.run).items()
    ]
    return _table(["Corpus", "The encoder sees", *plan.MODELS, "EL-CRF minus CRF"], rows)


def _sweeps(ledger: Ledger) -> str:
    rows = (
        [*shape, *(_mean(ledger, side, each=True) for side in pair), _commits(ledger, *pair)]
        for shape, pair in plan.sweeps().items()
    )
    return _table(["States", "Rank", "1,000 references", "All references"], rows)


def _umass(ledger: Ledger) -> str:
    rows = []
    for title, runs in plan.umass().items():
        dev = [run._replace(scored_on="dev") for run in runs]
        found = _mean(ledger, runs, each=True), _mean(ledger, runs, "leaf_f1")
        rows.append([title, *found, _mean(ledger, dev), _commits(ledger, runs, dev)])
    return _table(["Model", "span_f1", "leaf_f1", "Dev span_f1"], rows)


def _handover(ledger: Ledger) -> str:
    metrics = ("token_f1", "span_f1", "macro_f1")
    rows = (
        [
            title,
            runs[0].folds,
            *(_mean(ledger, runs, metric) for metric in metrics),
            _commits(ledger, runs),
        ]
        for title, runs in plan.HANDOVER.items()
    )
    return _table(["Model", "Folds", *metrics], rows)


def _pairs() -> dict[str, Pair]:
    return {
        f"{corpus}: {title.removesuffix(', CRF')}": Pair(runs, rows[title[:-3] + "EL-CRF"])
        for corpus, rows in (("UMass", plan.UMASS), ("Handover", plan.HANDOVER))
        for title, runs in rows.items()
        if title.endswith(", CRF")
    }


def _differences(ledger: Ledger) -> str:
    rows = (
        [title, _difference(ledger, pair), _commits(ledger, *pair)]
        for title, pair in _pairs().items()
    )
    return _table(["Recipe", "EL-CRF minus CRF"], rows)


def _ruled(ledger: Ledger) -> str:
    rows = [
        [
            _CORPORA[corpus],
            title,
            _mean(ledger, runs, each=True),
            _difference(ledger, Pair(variants["No rules"], runs)),
            _commits(ledger, runs),
        ]
        for corpus, variants in plan.ruled(ledger.run).items()
        for title, runs in variants.items()
        if title != "No rules"
    ]
    return _table(["", "", "span_f1", "Gain"], rows)


def _ladder(ledger: Ledger) -> str:
    rows = (
        [title, *(_mean(ledger, [run]) for run in runs), _commits(ledger, runs)]
        for title, runs in plan.LADDER.items()
    )
    return _table(["Model", "UMass test span_f1", "Handover token_f1"], rows)


def _heads(ledger: Ledger) -> str:
    rows = [
        [
            title,
            *(_mean(ledger, [run]) for run in (softmax, crf, latent)),
            _difference(ledger, Pair([softmax], [crf])),
            _difference(ledger, Pair([crf], [latent])),
            _commits(ledger, [softmax, crf, latent]),
        ]
        for title, (softmax, crf, latent) in plan.UNDER_ONE_ENCODER.items()
    ]
    return _table(["Corpus", *plan.HEADS, "CRF minus softmax", "EL-CRF minus CRF"], rows)


def _larger(ledger: Ledger) -> str:
    rows = (
        [title, _mean(ledger, [run]), _commits(ledger, [run])]
        for title, run in plan.LARGER_ENCODERS.items()
    )
    return _table(["Corpus and encoder", "EL-CRF"], rows)


TABLES = {
    "heads": _heads,
    "larger": _larger,
    "reach": _reach,
    "sweeps": _sweeps,
    "umass": _umass,
    "handover": _handover,
    "differences": _differences,
    "ruled": _ruled,
    "ladder": _ladder,
}
