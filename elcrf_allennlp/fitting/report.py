"""What `elcrf fit` says at the end."""

from collections.abc import Iterator

from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.labels.schemes import Span
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.evaluation.predictions import score
from elcrf_allennlp.fitting.corpus import ENOUGH, ENOUGH_EXAMPLES, is_enough, span_count
from elcrf_allennlp.fitting.fitted import Fitted
from elcrf_allennlp.outputs.tables import percent
from elcrf_allennlp.training.evaluator import field_table

_SHOWN = 5  # kinds of error


def report(one: Fitted) -> str:
    if is_enough(one.dev):
        scorer = score(one.tagged)
        f1 = percent(scorer.metrics()["span_f1"])
        parts = [f"Span F1 is {f1}, on {len(one.dev):,} {one.scored_on}.", field_table(scorer)]
    else:
        parts = [
            f"There are too few held-out examples to score: {len(one.dev)} with "
            f"{span_count(one.dev)} spans, where it takes {ENOUGH_EXAMPLES} with {ENOUGH}. The "
            "confidences are rough too. Label some more."
        ]
    kinds: dict[str, list[str]] = {}
    for document, found in zip(one.dev, one.tagged, strict=True):
        for kind, example in _errors(document, found.predicted):
            kinds.setdefault(kind, []).append(example)
    commonest = sorted(kinds.items(), key=lambda pair: -len(pair[1]))[:_SHOWN]
    lines = [f"  {kind} ({len(examples)}): {examples[0]}" for kind, examples in commonest]
    return "\n\n".join([*parts, *(["\n".join(["Typical errors:", *lines])] if lines else [])])


def _errors(document: Document, tags: list[str]) -> Iterator[tuple[str, str]]:
    """Each one's kind, and the words."""

    def words(span: Span) -> str:
        return repr(document.placed(span)["text"][:70])

    if any(map(is_partial, document.tags or ())):
        return
    gold, found = (set(document.scheme.spans(some or ())) for some in (document.tags, tags))
    spare, where = sorted(found - gold), f" at {document.where}"
    for span in sorted(gold - found):
        rival = next((s for s in spare if s.start < span.end and span.start < s.end), None)
        if rival is None:
            yield f"{span.label} missed", words(span) + where
            continue
        spare.remove(rival)
        if rival.label == span.label:
            yield f"{span.label} cut wrongly", f"{words(rival)} in place of {words(span)}{where}"
        else:
            yield f"{span.label} taken for {rival.label}", words(span) + where
    yield from ((f"{span.label} where there is none", words(span) + where) for span in spare)
