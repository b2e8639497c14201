"""AllenNLP's evaluator, which keeps its scores to itself, made to print them."""

import json
import sys

from allennlp.evaluation import Evaluator, SimpleEvaluator
from allennlp.models import Model

from elcrf_allennlp.engine.labels.scoring import Scorer
from elcrf_allennlp.integration.bars import bars_only_on_a_terminal
from elcrf_allennlp.integration.stand_ins import stands_in_for
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.outputs.tables import percent, text_table


@stands_in_for(Evaluator)
class PrintingEvaluator(SimpleEvaluator):
    """The table by field goes to standard error, so that standard output is the metrics' JSON."""

    def __call__(self, model: Model, *args: object, **kwargs: object) -> dict[str, float]:
        if not isinstance(model, ChainTagger):
            return super().__call__(model, *args, **kwargs)
        with bars_only_on_a_terminal():
            metrics = super().__call__(model, *args, **kwargs)
        print(field_table(model.last_scorer), file=sys.stderr, flush=True)
        print(json.dumps(metrics, indent=2), flush=True)
        return metrics


def field_table(scorer: Scorer) -> str:
    rows = (
        [field, *map(percent, (tally.precision, tally.recall, tally.f1)), tally.gold]
        for field, tally in scorer.by_field("span").items()
    )
    return text_table(["Field", "Precision", "Recall", "F1", "Gold spans"], rows)
