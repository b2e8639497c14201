"""Our trainer, loader and evaluator in place of AllenNLP's defaults, for configs that name none.

Importing the plugin leaves AllenNLP's own names alone. The stand-ins take their places only once a
reader or model of ours is built, and even then they do the stock work for any other model. They
can't go under names of ours alone: released configs and archives rely on the defaults, and
`find-lr` refuses any other trainer.
"""

from collections.abc import Callable
from typing import TypeVar

from allennlp.common import Registrable

Class = TypeVar("Class", bound=type)
_waiting: list[tuple[type[Registrable], type]] = []  # a base, and the stand-in for its default


def stands_in_for(base: type[Registrable]) -> Callable[[Class], Class]:
    def note(subclass: Class) -> Class:
        _waiting.append((base, subclass))
        return subclass

    return note


def take_their_places() -> None:
    """A default that another plugin has replaced stays that plugin's."""
    for base, subclass in _waiting:
        names = Registrable._registry[base]
        present, constructor = names[base.default_implementation]
        if issubclass(subclass, present):
            names[base.default_implementation] = subclass, constructor
