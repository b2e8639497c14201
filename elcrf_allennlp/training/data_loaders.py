"""Augmentation, on the loader so that it follows whichever training data a run is given."""

from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import DataLoader, DatasetReader
from allennlp.data.data_loaders import MultiProcessDataLoader

from elcrf_allennlp.dataset_readers.augmentation import Swapped
from elcrf_allennlp.dataset_readers.base import TaggingReader


@DataLoader.register("field_swapping")
class FieldSwappingLoader(MultiProcessDataLoader):
    """AllenNLP's default loader, over the documents and `copies` of each with fields swapped.

    The config needs a `validation_data_loader` too, or AllenNLP validates through this one.
    """

    def __init__(self, reader: DatasetReader, data_path: Any, copies: int, **kwargs: Any) -> None:
        if not isinstance(reader, TaggingReader) or copies < 0:
            raise ConfigurationError(
                "field_swapping needs `copies` of 0 or more, and the `citation`, "
                "`nursing_handover` or `columns` reader"
            )
        source: Any = Swapped(data_path, copies)
        super().__init__(reader, source, **kwargs)
