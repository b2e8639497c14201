"""Writes each table of docs/results.md between its `<!-- name -->` and `<!-- end -->` lines."""

import re
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import Any

from elcrf_allennlp.labels.scoring import METRICS
from elcrf_allennlp.reports.tables import percent, text_table
from elcrf_allennlp.text.files import replacing
from experiments import plan
from experiments.protocols import Experiment

Results = dict[str, Any]
_HANDOVER = ("token_f1", "span_f1", "macro_f1")
_PROTOCOLS = {"loo": "leave-one-out"}


def _scores(run: Results, part: str, names: Iterable[str]) -> list[str]:
    return [percent(run[part][name]) if run else "not run" for name in names]


def _seconds(run: Results) -> str:
    return f"{run.get('wall_seconds', '-')} / {run.get('cpu_seconds', '-')}"


def _epochs(experiment: Experiment) -> Any:
    return (
        "-" if experiment.config == "crfsuite" else experiment.resolved("")["trainer"]["num_epochs"]
    )


def _umass(runs: Results, experiments: Iterable[Experiment]) -> str:
    rows, groups = [], {}
    for e in sorted((e for e in experiments if e.protocol == "test"), key=lambda e: e.config):
        run = runs.get(e.name, {})
        groups.setdefault(e.config, []).append(run)
        epochs = f"{run['best_epoch']} of {run['epochs']}" if "epochs" in run else "-"
        scores = [*_scores(run, "dev", ["span_f1"]), *_scores(run, "metrics", METRICS)]
        rows.append([f"`{e.config}`", e.seed, epochs, *scores, _seconds(run)])
    for config, group in groups.items():
        if len(group) > 1 and all(group):
            parts = [("dev", "span_f1"), *(("metrics", name) for name in METRICS)]
            means = [percent(mean(run[part][name] for run in group)) for part, name in parts]
            rows.append([f"**`{config}`**", "mean", "", *(f"**{m}**" for m in means), ""])
    return text_table(["Config", "Seed", "Best epoch", "Dev span_f1", *METRICS, "Seconds"], rows)


def _handover(runs: Results, experiments: Iterable[Experiment], organisers: bool = False) -> str:
    rows = []
    for e in (e for e in experiments if e.protocol in ("5-fold", "loo")):
        name = f"`{e.config}`" + (", as a CRF" if "latent:: false" in e.changes else "")
        rows.append(
            ([name, _PROTOCOLS.get(e.protocol, e.protocol), _epochs(e)], runs.get(e.name, {}))
        )
    if organisers:
        rows.append(
            (["The organisers' predictions", "their own", "-"], runs["handover-organisers"])
        )
    header = [
        "Config",
        "Protocol",
        "Epochs",
        *_HANDOVER,
        "Late token_f1",
        "Late span_f1",
        "Seconds",
    ]
    return text_table(
        header,
        (
            [
                *row,
                *_scores(run, "metrics", _HANDOVER),
                *_scores(run, "late", _HANDOVER[:2]),
                _seconds(run),
            ]
            for row, run in rows
        ),
    )


def _differences(pairs: Results) -> str:
    rows = []
    for title, (corpus, *_) in plan.PAIRS.items():
        for part, suffix in (("all", ""), ("late", ", documents 50 to 100")):
            for name in ("span_f1", "leaf_f1") if corpus == "umass" else _HANDOVER[:2]:
                if found := pairs.get(title, {}).get(part, {}).get(name):
                    low, high, gain = (
                        percent(found[k], True) for k in ("low", "high", "difference")
                    )
                    rows.append(
                        [title + suffix, name, gain, f"{low} to {high}", f"{found['p_value']:.3f}"]
                    )
    return text_table(["Comparison", "Metric", "EL-CRF minus CRF", "95% interval", "p"], rows)


def _rules(pairs: Results) -> str:
    rows = (
        [
            title,
            rule,
            count,
            *(", ".join(str(run[rule]) for run in pairs[title][m]) for m in plan.MODELS),
        ]
        for title in plan.PAIRS
        if title in pairs
        for rule, count in pairs[title]["gold"].items()
    )
    return text_table(["Comparison", "Documents with", "Gold", "CRF", "EL-CRF"], rows)


def _development(runs: Results, experiments: Iterable[tuple[str, Experiment]]) -> str:
    rows = []
    for title, e in experiments:
        run = runs.get(e.name, {})
        names = ("span_f1", "leaf_f1") if e.protocol == "dev" else _HANDOVER[:2]
        rows.append([title, *_scores(run, "metrics", names), _seconds(run)])
    return text_table(["Setting", *names, "Seconds"], rows)


def write_tables(results: Results, path: Path) -> None:
    runs, pairs = results["runs"], results["pairs"]
    tables = {"differences": _differences(pairs), "rules": _rules(pairs)}
    for name, experiments in (("main", plan.MAIN), ("paper", plan.PAPER), ("ladder", plan.LADDER)):
        tables[f"umass-{name}"] = _umass(runs, experiments)
        tables[f"handover-{name}"] = _handover(runs, experiments, organisers=name == "ladder")
    for corpus in ("umass", "handover"):
        tables[f"{corpus}-ablations"] = _development(runs, plan.ablations(corpus).items())
    text = re.sub(
        r"(?s)<!-- ([\w-]+) -->\n.*?<!-- end -->",
        lambda block: f"<!-- {block[1]} -->\n{tables[block[1]]}<!-- end -->",
        path.read_text("utf-8"),
    )
    with replacing(path) as file:
        file.write(text)
