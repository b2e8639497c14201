"""What 10 corrections teach: `python -m experiments.teaching [dev|test] [MODEL]`.

Each style is invented, so no parser has seen it. Real references are written in it: 10 to correct,
and 100 others to score. The cost is the change in field F1 on the real corpora.
"""

import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import elcrf_allennlp.plugin
from elcrf_allennlp.engine.labels.scoring import Tally
from elcrf_allennlp.outputs.destinations import MODEL, Destination
from elcrf_allennlp.outputs.tables import percent, text_table
from elcrf_allennlp.recipes.teaching import finetune
from elcrf_allennlp.references.shipped import PARSER
from experiments.parser import Case, cases, judged

STYLES = {
    "dev": ["{container-title} [{issued}] / {author} / {title} / {page} ({volume})"],
    "test": [
        "{title} | {container-title} | {author} | {volume} | {page} | {issued}",
        "{issued} :: {author} -- {container-title} #{volume} -- {title} @ {page}",
        "{author}. {container-title}. {title}. {page}; {issued}; {volume}.",
    ],
}
_TAGS = {"author": "author", "title": "title", "container-title": "journal", "issued": "date"}
_TAGS |= {"volume": "volume", "page": "pages"}


def f1(parser: Any, some: list[Case]) -> float:
    found = [(bool(a) and a == b, bool(a), bool(b)) for _, a, b, *_ in judged(parser, some)]
    return Tally(*map(sum, zip(*found, strict=True))).f1


def wrong(parser: Any, some: list[Case]) -> set[str]:
    return {case.text for _, ours, gold, _, case in judged(parser, some) if ours != gold}


def report(part: str, model: str) -> str:
    sets, before, rows = cases(part), elcrf_allennlp.load(model), []
    real = [case for some in sets.values() for case in some]
    whole = [
        {f: c.gold[f].strip() for f in _TAGS}
        for c in sets["GROBID"]
        if _TAGS.keys() <= c.gold.keys()
    ]
    for seed, style in enumerate(STYLES[part]):
        drawn = random.Random(seed).sample(whole, 110)
        marked = (
            style.format_map({f: f"<{_TAGS[f]}>{v}</{_TAGS[f]}>" for f, v in one.items()})
            for one in drawn[:10]
        )
        others = [Case(style.format_map(one), one) for one in drawn[10:]]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a.docs").write_text("\n".join(marked), "utf-8")
            finetune(model, [f"{folder}/a.docs"], Destination(f"{folder}/a.elcrf", MODEL), 150)
            after = elcrf_allennlp.load(f"{folder}/a.elcrf")
        counts = (len(wrong(parser, others)) for parser in (before, after))
        rows.append(
            [
                f"`{style}`",
                *counts,
                percent(f1(after, real) - f1(before, real), True),
            ]
        )
    return text_table(["Style", "Wrong of 100, before", "After", "F1 elsewhere"], rows)


if __name__ == "__main__":
    print(report((*sys.argv[1:], "dev")[0], (*sys.argv[2:], PARSER)[0]))
