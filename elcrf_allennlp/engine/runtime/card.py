"""A model card: what an exported model tags, what it was made from, and how well it did."""

from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.runtime.manifest import Manifest

HELD_OUT = "held-out examples"  # what a score is `of`, unless it says otherwise


def card(manifest: Manifest) -> str:
    """In Markdown."""
    space = LabelSpace(manifest["labels"], Scheme(**manifest["scheme"]))
    states = sum(manifest["states_per_label"])
    kind = "An EL-CRF" if states > len(space.labels) else "A"
    lines = [
        f"{kind} tagger with {states:,} states, over {len(space.labels):,} tags.",
        "",
        f"- Labels: {', '.join(sorted(space.fields))}",
    ]
    encoders = [one for one in manifest["inputs"].values() if one["type"] == "pretrained"]
    for one in encoders:
        about = [f"revision {one['revision']}"] if one.get("revision") else []
        about.append(f"licence: {one['licence'] or 'not stated'}")
        lines.append(f"- Base model: {one['name']} ({'; '.join(about)}), in {one['bits']} bits")
    if not encoders:
        lines.append("- Base model: none")
    if scores := manifest.get("held_out"):
        figures = {"span F1": "span_f1", "precision": "span_precision", "recall": "span_recall"}
        said = ", ".join(f"{title} {100 * scores[key]:.1f}" for title, key in figures.items())
        lines.append(f"- On {scores['examples']:,} {scores.get('of', HELD_OUT)}: {said}")
    else:
        lines.append("- No held-out score was stored.")
    return "\n".join(["# Model card", "", *lines, ""])
