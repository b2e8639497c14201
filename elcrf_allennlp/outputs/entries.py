"""Predictions as the entries of one format, and those entries in a row."""

from collections import Counter
from typing import NamedTuple

from elcrf_allennlp.engine.task import KEY, Format, Result
from elcrf_allennlp.errors import InputError

_KEYS_REMEMBERED = 100_000  # so that a job of any size takes bounded memory


class Entries(NamedTuple):
    texts: list[str]
    keys: list[str]  # one for each text in a keyed format, before repeats are numbered

    def add(self, one: Result, format: Format[Result], where: str = "") -> None:
        try:
            text = format.entry(one)
            self.keys.extend([format.key(one)] if format.key else [])
        except Exception as error:  # one odd record must not end a run of millions
            cause = f"it can't be written in this format ({error!r:.200}); please report this"
            raise InputError(cause, where) from error
        self.texts.append(text)


class Joiner:
    """Puts entries in a row, and numbers repeated keys: `smith2001`, then `smith2001-2`."""

    def __init__(self, format: Format[Result]) -> None:
        self._separator, self.count = format.separator, 0
        self._seen: Counter[str] = Counter()

    def __call__(self, found: Entries) -> str:
        texts = [self._separator + text for text in found.texts]
        for i, key in enumerate(found.keys):
            if key in self._seen or len(self._seen) < _KEYS_REMEMBERED:
                self._seen[key] += 1
            repeat = self._seen[key] or self.count + i + 1  # past that bound, the record's number
            texts[i] = texts[i].replace(KEY, key if repeat == 1 else f"{key}-{repeat}", 1)
        joined = "".join(texts)[0 if self.count else len(self._separator) :]
        self.count += len(texts)
        return joined
