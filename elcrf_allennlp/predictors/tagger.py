"""The registered predictors: AllenNLP's interface to `tagging.predictions`."""

import json
import logging

from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.predictors import Predictor
from overrides import overrides
from typing_extensions import Unpack

from elcrf_allennlp.dataset_readers.base import text_field
from elcrf_allennlp.engine.shapes import Options
from elcrf_allennlp.engine.tagging.predictions import predict
from elcrf_allennlp.engine.tagging.requests import (
    ParsedRequest,
    parse_line,
    parse_query,
    parse_request,
)
from elcrf_allennlp.engine.text.documents import Document, spaced
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.predictors.archived import ArchivedModel
from elcrf_allennlp.tasks import TASKS

logger = logging.getLogger(__name__)


class LoadedLine(JsonDict):
    """An input that came from a file."""

    line: Line


@Predictor.register("latent_crf_tagger")
class TaggerPredictor(Predictor):
    """Gives `text`, `tokens`, `tags`, `probability` and `spans`, and `record` for the two tasks.

    The task is that of the archive's reader. `nbest`, `samples` and `entropy` are asked of every
    input that doesn't say otherwise. A bad input on its own raises; in a batch or a file it gets
    an `error`, and the rest are answered.
    """

    task_name: str | None = None

    def __init__(
        self,
        model: ChainTagger,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        nbest: int = 0,
        samples: int = 0,
        entropy: bool = False,
    ) -> None:
        super().__init__(model, dataset_reader, frozen)
        self._tagger = ArchivedModel(model, dataset_reader)
        self._record = TASKS[self.task_name or self._tagger.task_name].record
        self._defaults = {"nbest": nbest, "samples": samples, "entropy": entropy}
        self._lines = 0
        parse_query(self._defaults, Document("", []))

    def predict(self, text: str, **options: Unpack[Options]) -> JsonDict:
        return self.predict_json({"text": text, **options})

    @overrides
    def load_line(self, line: str) -> JsonDict:
        loaded = LoadedLine(parse_line(line))
        self._lines += 1  # `allennlp predict` hands over no empty lines, and no numbers
        loaded.line = Line("the input, less its empty lines", self._lines, line)
        return loaded

    @overrides
    def dump_line(self, outputs: JsonDict) -> str:
        return json.dumps(outputs) + "\n"  # ASCII, since AllenNLP writes in the locale's encoding

    @overrides
    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        document = parse_request(json_dict, self._defaults, self._tagger).document
        return Instance({"tokens": text_field(document.tokens)})

    @overrides
    def predict_json(self, inputs: JsonDict) -> JsonDict:
        (output,) = self.predict_batch_json([inputs])
        if "error" in output and not isinstance(inputs, LoadedLine):
            raise InputError(output["error"])
        return output

    @overrides(check_signature=False)
    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        outputs = predict(self._tagger, inputs, self._defaults, self._record)
        for i, given in enumerate(inputs):
            if isinstance(given, LoadedLine) and (given.line.problem or "error" in outputs[i]):
                outputs[i] = {"error": given.line.problem} if given.line.problem else outputs[i]
                outputs[i]["line"] = given.line.number
                logger.error("%s: %s", given.line.where, outputs[i]["error"])
        return outputs

    @overrides
    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    @overrides(check_signature=False)
    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        documents = map(_document_of, instances)
        requests = [ParsedRequest(one, parse_query(self._defaults, one)) for one in documents]
        return predict(self._tagger, requests, {}, self._record)


@Predictor.register("citation")
class CitationPredictor(TaggerPredictor):
    """Makes CSL-JSON records, whichever reader trained the model."""

    task_name = "citation"


@Predictor.register("nursing_handover")
class NursingHandoverPredictor(TaggerPredictor):
    """Fills the handover form, whichever reader trained the model."""

    task_name = "nursing_handover"


def _document_of(instance: Instance) -> Document:
    metadata = instance.fields.get("metadata", {})
    if "document" in metadata:
        return metadata["document"]
    return Document(*spaced([token.text for token in instance["tokens"]]))
