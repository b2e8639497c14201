"""One document's predicted tags beside its gold ones."""

from dataclasses import dataclass

from elcrf_allennlp.engine.labels.schemes import Scheme


@dataclass
class Tagged:
    where: str
    tokens: list[str]
    gold: list[str]
    predicted: list[str]
    scheme: str
    outside: str

    @property
    def spelling(self) -> Scheme:
        return Scheme(self.scheme, self.outside)
