"""AllenNLP's default loader, with a batch size that can be overridden, and with augmentation."""

import sys
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import BatchSampler, DataLoader, DatasetReader, TensorDict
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


class _AddingLoader(ResizableLoader):
    """Trains on more than the documents of its data path.

    AllenNLP validates and evaluates through the training loader unless a config has another. It
    does so without gradients, and then this gives those documents alone.
    """

    def __init__(self, reader: DatasetReader, data_path: Any, **kwargs: Any) -> None:
        super().__init__(reader, self._with_more(data_path), **kwargs)
        self._plain = cache(partial(ResizableLoader, reader, data_path, **kwargs))

    def _with_more(self, data_path: object) -> object:
        raise NotImplementedError

    def __iter__(self) -> Iterator[TensorDict]:
        if torch.is_grad_enabled():
            return super().__iter__()
        plain = self._plain()
        plain.index_with(self._vocab)
        plain.set_target_device(self.cuda_device)
        return iter(plain)


@DataLoader.register("field_swapping")
class FieldSwappingLoader(_AddingLoader):
    """AllenNLP's default loader, which also trains on `copies` of each document with fields
    swapped."""

    def __init__(self, reader: DatasetReader, data_path: Any, copies: int, **kwargs: Any) -> None:
        if not isinstance(reader, TaggingReader) or copies < 0:
            raise ConfigurationError(
                "field_swapping needs `copies` of 0 or more, and the `citation`, "
                "`nursing_handover`, `columns` or `spans` reader"
            )
        self._copies = copies
        super().__init__(reader, data_path, **kwargs)

    def _with_more(self, data_path: object) -> object:
        return Swapped(data_path, self._copies)


@DataLoader.register("with_extra")
class WithExtraLoader(_AddingLoader):
    """AllenNLP's default loader, which also trains on `extra`, a data path that cross-validation
    never holds out. An epoch reads the main data so many `times`."""

    def __init__(
        self, reader: DatasetReader, data_path: Any, extra: list[str], times: int = 1, **kwargs: Any
    ) -> None:
        self._extra, self._times = extra, times
        super().__init__(reader, data_path, **kwargs)

    def _with_more(self, data_path: object) -> object:
        return [*[data_path] * self._times, self._extra]
