"""The labelled data to run an archive on."""

from pathlib import Path

from allennlp.models.archival import Archive

from elcrf_allennlp.dataset_readers.base import TaggingReader, tagging_reader
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.models.archives import load_archive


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


def run_predictions(path: Path, data: str | None) -> list[predictions.Tagged]:
    """Saved ones, a cross-validation's, or those that an archive makes now."""
    if path.suffix == ".jsonl":
        return predictions.load(path)
    if (path / predictions.PREDICTIONS).is_file():
        return predictions.load(path / predictions.PREDICTIONS)
    if (path / "plan.json").is_file():
        raise InputError("this cross-validation is unfinished; run it again to resume", str(path))
    archive = load_archive(path)
    return predictions.predict(archive.model, *labelled_data(archive, data))
