"""The plot and the page that `elcrf inspect-states` writes."""

import base64
import io
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from elcrf_allennlp.outputs import page

LABEL_HEADER = ["Label", "Tokens", "Allotted", "Used", "Effective"]
MEMORY_HEADER = ["State", "Tokens", "Remembers", "Holds", "For its label", "Typical words"]
_COLOURED = 10  # more colours than this can't be told apart


def label_rows(usage: dict[str, Any]) -> list[list[object]]:
    labels = sorted(usage["labels"], key=lambda row: (-row["allotted"], -row["tokens"]))
    return [
        [
            row["label"],
            f"{row['tokens']:.0f}",
            row["allotted"],
            row["used"],
            f"{row['effective']:.1f}",
        ]
        for row in labels
    ]


def memory_rows(usage: dict[str, Any]) -> list[list[object]]:
    """Each state's most telling memory, for the busiest states first."""
    rows = []
    for state in sorted(usage["states"], key=lambda state: -state["tokens"]):
        for memory in state["remembers"][:1]:
            over = memory["behind"] > 0.5
            fact = f"{memory['field']} is behind us" if over else f"no {memory['field']} so far"
            shares = (
                f"{memory[key] if over else 1 - memory[key]:.0%}" for key in ("behind", "usual")
            )
            words = " ".join(state["words"][:4])
            rows.append([state["state"], f"{state['tokens']:.0f}", fact, *shares, words])
    return rows


def embedding_plot(embeddings: np.ndarray, fields: Sequence[str], tokens: Sequence[float]) -> bytes:
    """A PNG of the states under t-SNE, coloured by field and sized by use."""
    from matplotlib.figure import Figure
    from sklearn.manifold import TSNE

    points = embeddings[:, :2]
    if len(embeddings) > 3:
        perplexity = min(30, (len(embeddings) - 1) / 3)
        tsne = TSNE(perplexity=perplexity, init="pca", learning_rate="auto", random_state=0)
        points = tsne.fit_transform(embeddings)
    sizes = 8 + 120 * np.sqrt(np.array(tokens) / max(*tokens, 1))
    named = [field for field, _ in Counter(fields).most_common(_COLOURED)]
    figure = Figure(figsize=(11, 6), layout="constrained")
    axes = figure.subplots()
    handles = []
    for i, field in enumerate([*named, None]):
        chosen = np.array([(f == field) if field else (f not in named) for f in fields])
        if chosen.any():
            colour, layer = (f"C{i}", 2) if field else ("0.85", 1)
            handles.append(
                axes.scatter(
                    points[chosen, 0],
                    points[chosen, 1],
                    sizes[chosen],
                    colour,
                    alpha=0.8,
                    zorder=layer,
                )
            )
    names = [name.replace("$", r"\$") for name in (*named, "others")][: len(handles)]
    axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    axes.set(title="State embeddings (t-SNE); larger dots take more tokens", xticks=[], yticks=[])
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100)
    return image.getvalue()


def states_page(name: str, usage: dict[str, Any], plot: bytes) -> str:
    return page.render(
        "states.html",
        name=name,
        plot=base64.b64encode(plot).decode(),
        labels=(LABEL_HEADER, label_rows(usage)),
        memories=(MEMORY_HEADER, memory_rows(usage)),
        states=usage["states"],
    )
