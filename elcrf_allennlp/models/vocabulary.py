"""A Vocabulary that also allots states to labels.

The allocation is a namespace with an entry for each state, so it travels wherever the vocabulary
does: into the archive, and to distributed workers.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Optional

from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary

from elcrf_allennlp.crf.structure import MAX_STATES
from elcrf_allennlp.dataset_readers.base import SCHEME_NAMESPACE
from elcrf_allennlp.engine.labels.allocation import LabelCounts, apportion
from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.text.stretches import Lengths
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.bars import bars_only_on_a_terminal
from elcrf_allennlp.models.archives import opened_archive
from elcrf_allennlp.modules.pretrained_files import keep_lengths
from elcrf_allennlp.modules.words import RARE_NAMESPACE, require_vectors

STATE_NAMESPACE = "state_labels"


class Allocation(Registrable):
    """How many states each label gets."""

    def __call__(self, counts: LabelCounts) -> dict[str, int]:
        raise NotImplementedError


class _Proportional(Allocation):
    """Each label gets one state, and the rest are shared in proportion to some count.

    # Parameters

    num_states : the total.
    outside_states : the least that the outside label gets, room permitting. What the model
        remembers between two fields must pass through it, however rare it is.
    """

    def __init__(self, num_states: int, outside_states: int = 4) -> None:
        if not 1 <= num_states <= MAX_STATES or outside_states < 1:
            raise ConfigurationError(
                f"num_states must be from 1 to {MAX_STATES:,}, and outside_states at least 1"
            )
        self._num_states, self._outside_states = num_states, outside_states

    def weights(self, counts: LabelCounts) -> dict[str, float]:
        raise NotImplementedError

    def __call__(self, counts: LabelCounts) -> dict[str, int]:
        labels, outside = counts.labels, counts.scheme.outside
        spare = self._num_states - len(labels)
        if spare < 0:
            raise ConfigurationError(
                f"{self._num_states} states are fewer than the {len(labels)} labels of the "
                f"training data; set vocabulary.allocation.num_states to {len(labels)} or more"
            )
        weights, least = self.weights(counts), dict.fromkeys(labels, 1)
        shares = apportion(weights, self._num_states, least)
        if shares.get(outside, self._outside_states) >= self._outside_states:
            return shares
        least[outside] = min(self._outside_states, 1 + spare)
        return apportion({**weights, outside: 0}, self._num_states, least)


@Allocation.register("entity_count")
class ByEntityCount(_Proportional):
    """The paper's: by how often each field occurs. A run of outside tokens counts as one."""

    def weights(self, counts: LabelCounts) -> dict[str, float]:
        return counts.by_entity()


@Allocation.register("tag_count")
class ByTagCount(_Proportional):
    """By how often each tag occurs, raised to `power`. Under 1, rare tags get a larger share."""

    def __init__(self, num_states: int, outside_states: int = 4, power: float = 1.0) -> None:
        super().__init__(num_states, outside_states)
        if not 0 < power <= 1:
            raise ConfigurationError(f"power must be above 0 and at most 1; got {power}")
        self._power = power

    def weights(self, counts: LabelCounts) -> dict[str, float]:
        return {label: counts.tags[label] ** self._power for label in counts.labels}


@Allocation.register("per_label")
class PerLabel(Allocation):
    """`states` for the labels that it names, and `default` for the others."""

    def __init__(self, states: dict[str, int], default: int = 1) -> None:
        if min([default, *states.values()]) < 1:
            raise ConfigurationError("every label needs at least one state")
        self._states, self._default = states, default

    def __call__(self, counts: LabelCounts) -> dict[str, int]:
        labels = counts.labels
        if unknown := sorted(set(self._states) - set(labels)):
            raise ConfigurationError(
                f"the allocation names {unknown}, but the training labels are {list(labels)}"
            )
        return {label: self._states.get(label, self._default) for label in labels}


@Allocation.register("equal")
class Equal(PerLabel):
    """The same for each label. With one, the model is a CRF."""

    def __init__(self, states_per_label: int = 1) -> None:
        super().__init__({}, states_per_label)


def labels_of(vocab: Vocabulary) -> list[str]:
    if "labels" not in vocab.get_namespaces():
        raise InputError("the training data has no labels")
    return [vocab.get_token_from_index(i, "labels") for i in range(vocab.get_vocab_size("labels"))]


def scheme_of(vocab: Vocabulary) -> Scheme:
    if SCHEME_NAMESPACE not in vocab.get_namespaces():
        return Scheme.infer(labels_of(vocab))
    schemes = sorted(vocab.get_token_to_index_vocabulary(SCHEME_NAMESPACE))
    if len(schemes) > 1:
        raise ConfigurationError(f"the data mixes the schemes {schemes}; set the reader's `scheme`")
    return Scheme(*schemes[0].split(" ", 1))


def states_per_label(vocab: Vocabulary) -> list[int]:
    """One for any label that the vocabulary has allotted none."""
    allotted = STATE_NAMESPACE in vocab.get_namespaces()
    states = vocab.get_token_to_index_vocabulary(STATE_NAMESPACE) if allotted else {}
    counts = Counter(state.rpartition("#")[0] for state in states)
    return [counts[label] or 1 for label in labels_of(vocab)]


class StateVocabulary(Vocabulary):
    @classmethod
    def from_training_data(
        cls,
        instances: Iterable[Instance],
        allocation: Optional[Allocation] = None,
        extend: Optional[str] = None,
        min_count: Optional[dict[str, int]] = None,
        vectors: Optional[dict[str, str]] = None,
        max_vectors: int = 100_000,
    ) -> Vocabulary:
        """
        # Parameters

        allocation : by default, one state a label.
        extend : an archive whose words, labels and states are kept. New labels are added.
        min_count : by namespace, how often a word must occur to be kept.
        vectors : by namespace, a file of word vectors whose first `max_vectors` words are added,
            so that words outside the training data keep their vectors.
        """
        vectors = {name: path for name, path in (vectors or {}).items() if path}
        for path in vectors.values():
            require_vectors(path)
        sequences: list[Sequence[str]] = []
        with bars_only_on_a_terminal():
            vocab = Vocabulary.from_instances(
                _noting_tags(instances, sequences),
                min_count=min_count,
                pretrained_files=vectors,
                min_pretrained_embeddings=dict.fromkeys(vectors, max_vectors),
            )
        for word, count in vocab._retained_counter.get("tokens", {}).items():
            if count == 1:
                vocab.add_token_to_namespace(word, RARE_NAMESPACE)
        options = {o for tags in sequences for tag in set(tags) for o in tag.split("|")}
        if scheme_of(vocab).kind != "iobes":  # there, the IOB spelling of an option may be no label
            vocab.add_tokens_to_namespace(sorted(o for o in options if not is_partial(o)), "labels")

        allotted: dict[str, int] = {}
        if extend:
            with opened_archive(extend) as folder:
                fresh, vocab = vocab, Vocabulary.from_files(folder / "vocabulary")
            allotted = dict(zip(labels_of(vocab), states_per_label(vocab), strict=True))
            vocab.extend_from_vocab(fresh)
        keep_lengths(vocab, Lengths.of(list(map(len, sequences))))
        counts = LabelCounts(labels_of(vocab), scheme_of(vocab), sequences)
        for label, share in (allocation or Equal())(counts).items():
            # An archive's EL-CRF keeps its states, and its CRF's may be split.
            kept = allotted.get(label) if max(allotted.values(), default=1) > 1 else None
            for state in range(kept or share):
                vocab.add_token_to_namespace(f"{label}#{state}", STATE_NAMESPACE)
        return vocab


Vocabulary.register("label_states", constructor="from_training_data")(StateVocabulary)


def _noting_tags(
    instances: Iterable[Instance], sequences: list[Sequence[str]]
) -> Iterator[Instance]:
    for instance in instances:
        if "tags" not in instance.fields:
            document = instance.fields.get("metadata", {}).get("document")
            raise InputError("there are no labels here to train on", getattr(document, "where", ""))
        sequences.append(instance["tags"].labels)
        yield instance
