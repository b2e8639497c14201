"""AllenNLP's default loader, with a batch size that can be overridden, and with augmentation."""

import sys
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.data import BatchSampler, DataLoader, DatasetReader
from allennlp.data.data_loaders import MultiProcessDataLoader

from elcrf_allennlp.dataset_readers.augmentation import Swapped
from elcrf_allennlp.dataset_readers.base import TaggingReader
from elcrf_allennlp.integration.stand_ins import stands_in_for


@stands_in_for(DataLoader)
class ResizableLoader(MultiProcessDataLoader):
    """`evaluate --batch-size` sets `batch_size`, which the stock one refuses beside a sampler."""

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        batch_size: Optional[int] = None,
        batch_sampler: Optional[BatchSampler] = None,
        **kwargs: Any,
    ) -> None:
        sampler = None if batch_size else batch_sampler
        if isinstance(reader, TaggingReader) and not sys.stderr.isatty():
            kwargs["quiet"] = True
        super().__init__(reader, data_path, batch_size=batch_size, batch_sampler=sampler, **kwargs)


@DataLoader.register("field_swapping")
class FieldSwappingLoader(ResizableLoader):
    """AllenNLP's default loader, over the documents and `copies` of each with fields swapped.

    The config needs a `validation_data_loader` too, or AllenNLP validates through this one.
    """

    def __init__(self, reader: DatasetReader, data_path: Any, copies: int, **kwargs: Any) -> None:
        if not isinstance(reader, TaggingReader) or copies < 0:
            raise ConfigurationError(
                "field_swapping needs `copies` of 0 or more, and the `citation`, "
                "`nursing_handover`, `columns` or `spans` reader"
            )
        source: Any = Swapped(data_path, copies)
        super().__init__(reader, source, **kwargs)


@DataLoader.register("with_extra")
class WithExtraLoader(ResizableLoader):
    """AllenNLP's default loader, over the documents, so many `times`, and those of `extra`, a data
    path that cross-validation never holds out. The config needs a `validation_data_loader` too."""

    def __init__(
        self, reader: DatasetReader, data_path: Any, extra: list[str], times: int = 1, **kwargs: Any
    ) -> None:
        super().__init__(reader, [*[data_path] * times, extra], **kwargs)
