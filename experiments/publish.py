"""Writes each table of docs/taggers/results.md between its `<!-- name -->` and `<!-- end -->`
lines, the plot of accuracy against speed, and results.json."""

import re
from pathlib import Path

from matplotlib.figure import Figure

from elcrf_allennlp.sources.files import replacing
from experiments import plan
from experiments.ledger import Ledger
from experiments.tables import TABLES, speed_points


def publish(root: Path) -> None:
    ledger, page = Ledger(root / "experiments/results.json"), root / "docs/taggers/results.md"
    text = re.sub(
        r"(?s)<!-- ([\w-]+) -->\n.*?<!-- end -->",
        lambda block: f"<!-- {block[1]} -->\n{TABLES[block[1]](ledger)}<!-- end -->",
        page.read_text("utf-8"),
    )
    with replacing(page) as file:
        file.write(text)
    _plot(ledger, root / "docs/images/accuracy_speed.png")
    ledger.save()


def _plot(ledger: Ledger, path: Path) -> None:
    points = speed_points(ledger)
    if not points:
        return
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    markers = dict(zip(plan.REACHES, "^so*", strict=True))
    colours = dict(zip(plan.MODELS, ("C0", "C1"), strict=True))
    for reach, model, f1, rate in points:
        marker = markers[reach.removesuffix(plan.NARROW)]
        fill = "full" if reach in plan.REACHES else "none"
        axes.plot(rate["tags"], 100 * f1, marker, color=colours[model], fillstyle=fill, ms=10)
    for model, colour in colours.items():
        wide = [(r["tags"], 100 * f1) for e, m, f1, r in points if m == model and e in markers]
        axes.plot(*zip(*wide, strict=True), color=colour, label=model)
    for reach, marker in markers.items():
        axes.plot([], [], marker, color="grey", ms=9, label=reach)
    axes.plot([], [], "o", color="grey", ms=9, fillstyle="none", label="hollow: half as wide")
    axes.set(xlabel="references tagged a second, on one core", ylabel="field F1 on unseen files")
    axes.set_title("Accuracy against speed, by how much the encoder sees")
    axes.margins(0.08, 0.12)
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    figure.savefig(path, dpi=100)
