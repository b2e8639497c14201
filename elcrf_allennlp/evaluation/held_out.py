"""The labelled data to run a model on."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from allennlp.models.archival import Archive

from elcrf_allennlp.dataset_readers.base import TaggingReader, tagging_reader
from elcrf_allennlp.dataset_readers.choosing import built, reader_for
from elcrf_allennlp.engine.labels.partial import recode
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.models.archives import load_archive

logger = logging.getLogger(__name__)


def labelled_data(archive: Archive, data: str | None) -> tuple[TaggingReader, list[Document]]:
    """The archive's reader, and the documents of `data` or else of its validation data."""
    reader = tagging_reader(archive.validation_dataset_reader)
    path = data or archive.config.get("validation_data_path", None)
    if path is None:
        raise InputError("the archive names no validation data; pass --data")
    try:
        return reader, reader.documents(path)
    except InputError as error:
        remedy = "" if data else " (this is the archive's validation data; --data gives other)"
        raise InputError(error.cause + remedy, error.where) from error


def unseen(dev: Sequence[Document], train: Sequence[Document]) -> list[Document]:
    """The development examples whose text is not among the training examples."""
    learned = {one.text_alone for one in train}
    kept = [one for one in dev if one.text_alone not in learned]
    if repeats := [one for one in dev if one.text_alone in learned]:
        logger.warning(
            "%s: this is a training example too, so it is not held out (%d of the %d are)",
            *(repeats[0].where, len(repeats), len(dev)),
        )
    return kept


def exported(path: str) -> ExportedModel:
    return ExportedModel(model_file.read(path), path)


def documents_for(
    model: ExportedModel, paths: Sequence[str], tag_names: Sequence[str], encoding: str | None
) -> list[Document]:
    """From files of any kind, in the model's own tokens and spelling of tags."""
    own = {"tokenizer": {"type": model.tokenizer_name}, "scheme": model.space.scheme.kind}
    documents = built(reader_for(paths, tag_names, encoding) | own).documents(list(paths))
    predictions.require_labels(documents)
    scheme, known = model.space.scheme, {field.lower() for field in model.space.fields}
    given = {span.label for one in documents for span in one.scheme.spans(one.tags or ())}
    if unknown := sorted(label for label in given if label.lower() not in known):
        logger.warning(
            "%s: these labels count as misses, since a model knows only %.200s: %.200s",
            *(paths[0], ", ".join(model.space.fields), ", ".join(unknown)),
        )
    return [
        replace(one, tags=recode(one.tags or [], one.scheme, scheme), scheme=scheme)
        for one in documents
    ]


def run_predictions(
    path: Path, data: str | None, tag_names: Sequence[str] = ()
) -> list[predictions.Tagged]:
    """Saved ones, a cross-validation's, or those that a model makes now."""
    if model_file.is_exported(path):
        if not data:
            raise InputError("an exported model names no labelled data; pass --data", str(path))
        model = exported(str(path))
        return predictions.tag(model, documents_for(model, [data], tag_names, None))
    if path.suffix == ".jsonl":
        return predictions.load(path)
    if (path / predictions.PREDICTIONS).is_file():
        return predictions.load(path / predictions.PREDICTIONS)
    if (path / "plan.json").is_file():
        raise InputError("this cross-validation is unfinished; run it again to resume", str(path))
    archive = load_archive(path)
    return predictions.predict(archive.model, *labelled_data(archive, data))
