"""What an exported model says of itself, in its `manifest.json`."""

from typing_extensions import NotRequired, TypedDict

from elcrf_allennlp.engine.rules.kinds import Rule


class Spelling(TypedDict):
    """Of the tags."""

    kind: str
    outside: str


class Decoder(TypedDict):
    type: str
    outside_weight: NotRequired[float]


class Input(TypedDict, total=False):
    """How tokens become one input of the graph."""

    type: str
    # Of the type `word`:
    words: list[str]
    unknown: int
    lowercase: bool
    zero_digits: bool
    # Of the type `pretrained`:
    name: str
    licence: str | None
    revision: str | None
    window: int
    lengths: list[int] | None
    bits: int


class HeldOut(TypedDict):
    examples: int
    of: NotRequired[str]  # what those are
    span_f1: float
    span_precision: float
    span_recall: float


class Manifest(TypedDict):
    format: NotRequired[int]  # which it gains when it is written
    task: str | None
    tokenizer: str
    divides_tokens: bool
    labels: list[str]
    states_per_label: list[int]
    scheme: Spelling
    decoder: Decoder
    inputs: dict[str, Input]
    encoder: NotRequired[dict[str, object]]  # its config, so that it can be trained further
    rules: NotRequired[list[Rule]]
    chains: NotRequired[list[list[list[object]]]]  # the moves, start and end of each
    exact_states: NotRequired[int]
    held_out: NotRequired[HeldOut | None]
    config_digest: NotRequired[str]  # of the config that `fit` wrote beside it
