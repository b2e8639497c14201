"""Writes each table of docs/results.md between its `<!-- name -->` and `<!-- end -->` lines, the
plot of accuracy against speed, and results.json."""

import re
from pathlib import Path

from matplotlib.figure import Figure

from elcrf_allennlp.text.files import replacing
from experiments import plan
from experiments.ledger import Ledger
from experiments.tables import TABLES, speed_points


def publish(root: Path) -> None:
    ledger, page = Ledger(root / "experiments/results.json"), root / "docs/results.md"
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
    for name, marker, offset in zip(plan.MODELS, "so", (-14, 8), strict=True):
        own = {
            reach: (rate["tags"], 100 * f1) for reach, model, f1, rate in points if model == name
        }
        (line,) = axes.plot(
            *zip(*map(own.get, plan.REACHES), strict=True), f"{marker}-", label=name
        )
        narrow = [place for reach, place in own.items() if reach not in plan.REACHES]
        hollow = {"color": line.get_color(), "fillstyle": "none", "label": name + plan.NARROW}
        axes.plot(*zip(*narrow, strict=True), marker, **hollow)
        for reach, place in own.items():
            text = reach.removesuffix(plan.NARROW)
            axes.annotate(text, place, (0, offset), textcoords="offset points", ha="center")
    axes.set(xlabel="references tagged a second, on one core", ylabel="field F1 on unseen files")
    axes.set_title("Accuracy against speed, by how much the encoder sees")
    axes.margins(0.08, 0.12)
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    figure.savefig(path, dpi=100)
