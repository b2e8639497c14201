"""The registered predictors."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.nn.util import move_to_device
from allennlp.predictors import Predictor
from overrides import overrides

from elcrf_allennlp.dataset_readers.base import TaggingReader, token_tensors
from elcrf_allennlp.dataset_readers.columns import ColumnsReader
from elcrf_allennlp.labels.schemes import Span
from elcrf_allennlp.models.chain_tagger import ChainTagger, Tagging
from elcrf_allennlp.predictors.requests import Request, parse_line, parse_query, parse_request
from elcrf_allennlp.records import RECORDS
from elcrf_allennlp.text.documents import Document, spaced


@Predictor.register("latent_crf_tagger")
class TaggerPredictor(Predictor):
    """Gives `text`, `tokens`, `tags`, `probability` and `spans`, and `record` for the two tasks.

    The task is that of the archive's reader. `nbest`, `samples` and `entropy` are asked of every
    input that doesn't say otherwise.
    """

    task: str | None = None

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
        if not isinstance(model, ChainTagger):
            raise ConfigurationError(f"this predictor can't run a {type(model).__name__}")
        ours = isinstance(dataset_reader, TaggingReader)
        self._text_reader: TaggingReader = dataset_reader if ours else ColumnsReader()
        self.task = self.task or self._text_reader.task
        self._defaults = {"nbest": nbest, "samples": samples, "entropy": entropy}

    def predict(self, text: str, **options: Any) -> JsonDict:
        return self.predict_json({"text": text, **options})

    @overrides
    def load_line(self, line: str) -> JsonDict:
        return parse_line(line)

    @overrides
    def dump_line(self, outputs: JsonDict) -> str:
        return json.dumps(outputs) + "\n"  # ASCII, since AllenNLP writes in the locale's encoding

    @overrides
    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        return self._text_reader.document_to_instance(self.request(json_dict).document)

    @overrides
    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    @overrides(check_signature=False)
    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        return self.answer([self.request(line) for line in inputs])

    @overrides
    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    @overrides(check_signature=False)
    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        documents = map(_document_of, instances)
        requests = [Request(one, parse_query(self._defaults, one)) for one in documents]
        return self.answer(requests, instances)

    def request(self, inputs: JsonDict) -> Request:
        return parse_request(inputs, self._defaults, self._text_reader)

    def answer(
        self, requests: Sequence[Request], instances: Sequence[Instance] | None = None
    ) -> list[JsonDict]:
        """Tags the requests as one batch."""
        if instances is None:
            instances = [self._text_reader.document_to_instance(r.document) for r in requests]
        taggings = [
            Tagging([], 1.0, [], [([], 1.0)], True, [[]] * request.query.samples, 0.0)
            for request in requests
        ]
        rows = [row for row, request in enumerate(requests) if request.document.offsets]
        if rows:
            filled = (instances[row] for row in rows)
            tokens = token_tensors(filled, self._dataset_reader, self._model.vocab)
            tokens = move_to_device(tokens, self.cuda_device)
            found = self._model.tag(tokens, [requests[row].query for row in rows])
            for row, tagging in zip(rows, found, strict=True):
                taggings[row] = tagging
        return list(map(self._output, requests, taggings))

    def _output(self, request: Request, tagging: Tagging) -> JsonDict:
        document, query = request.document, request.query
        offsets = request.given_tokens or document.offsets
        output: JsonDict = {
            "text": document.text,
            "tokens": [document.text[start:end] for start, end in offsets],
            "tags": self._tags(tagging.tags, request),
            "probability": tagging.probability,
            "spans": [{**document.placed(span), "confidence": p} for span, p in tagging.spans],
        }
        if self.task is not None:
            output["record"] = RECORDS[self.task](output["spans"], document.text)
        if query.nbest:
            output["nbest"] = [
                {**self._reading(tags, request), "probability": p} for tags, p in tagging.nbest
            ]
            output["nbest_proven"] = tagging.nbest_proven
        if query.samples:
            output["samples"] = [self._reading(tags, request) for tags in tagging.samples]
        if query.entropy:
            output["entropy"] = tagging.entropy
        return output

    def _reading(self, tags: list[str], request: Request) -> JsonDict:
        spans = self._model.label_space.scheme.spans(tags)
        placed = [request.document.placed(span) for span in spans]
        return {"tags": self._tags(tags, request), "spans": placed}

    def _tags(self, tags: list[str], request: Request) -> list[str]:
        """A given token that the model read in pieces lies in the spans of its first piece."""
        given, pieces = request.given_tokens, request.document.offsets
        if given is None or given == pieces:
            return tags
        scheme = self._model.label_space.scheme
        starts = [start for start, _ in pieces]
        firsts = [bisect_left(starts, start) for start, _ in given]
        spans = (
            Span(bisect_left(firsts, span.start), bisect_left(firsts, span.end), span.path)
            for span in scheme.spans(tags)
        )
        return scheme.tags(spans, len(given))


@Predictor.register("citation")
class CitationPredictor(TaggerPredictor):
    """Makes CSL-JSON records, whichever reader trained the model."""

    task = "citation"


@Predictor.register("nursing_handover")
class NursingHandoverPredictor(TaggerPredictor):
    """Fills the handover form, whichever reader trained the model."""

    task = "nursing_handover"


def _document_of(instance: Instance) -> Document:
    metadata = instance.fields.get("metadata", {})
    if "document" in metadata:
        return metadata["document"]
    return Document(*spaced([token.text for token in instance["tokens"]]))
