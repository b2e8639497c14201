"""Starts a tagger from an archive's weights, though words, labels and states may be new."""

from collections.abc import Hashable

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models import Model
from allennlp.modules.token_embedders import Embedding
from torch import Tensor

from elcrf_allennlp.models.archives import load_archive
from elcrf_allennlp.modules.scaling import Standardized

# What each axis of a parameter runs over, by the start of its name.
_AXES = {
    "head.by_label": ("label",),
    "head.by_state": ("state",),
    "head.by_part": ("part",),
    "crf.label_transitions": ("label", "label"),
    "crf.transitions": ("state", "state"),
    "crf.source_embeddings": (None, "state"),
    "crf.target_embeddings": (None, "state"),
    "crf.sides.moves": ("label",),
    "crf.sides.": (),
    "crf.": ("state",),
}


def _entries(model: Model, axis: str, merge_states: bool) -> list[Hashable]:
    labels = model.label_space.labels
    if axis == "label":
        return labels
    if axis == "part":
        return model.head.parts
    if axis == "state":
        pairs = zip(labels, model.crf.states_per_label, strict=True)
        return [(label, 0 if merge_states else k) for label, size in pairs for k in range(size)]
    vocab = model.vocab
    return [vocab.get_token_from_index(i, axis) for i in range(vocab.get_vocab_size(axis))]


def warm_start(model: Model, archive: str) -> None:
    copy_weights(load_archive(archive).model, model, archive)


@torch.no_grad()
def copy_weights(source: Model, model: Model, archive: str) -> None:
    """Copies every weight, matching words, labels and states by name. New ones stay as they are.

    If the archive is a CRF and the model has several states a label, each state starts as a
    slightly disturbed copy of its label.
    """
    if type(source) is not type(model):
        raise ConfigurationError(
            f"{archive} holds a {type(source).__name__}, another kind of model"
        )
    if lost := sorted(set(source.label_space.labels) - set(model.label_space.labels)):
        raise ConfigurationError(
            f"{archive} has labels that this vocabulary lacks, such as {lost[:3]}; "
            "set vocabulary.extend to the archive"
        )
    splitting = source.crf.num_states == source.crf.num_labels < model.crf.num_states
    old, new = dict(source.named_parameters()), dict(model.named_parameters())
    if splitting:
        size_terms = model.crf.state_scores.clone()  # keep each label's total weight what it was
        for name, parameter in new.items():
            if name not in old:
                parameter *= 0.3
        if "crf.transitions" in old and "crf.label_transitions" in new:
            old["crf.label_transitions"] = old.pop("crf.transitions") + old.get(
                "crf.label_transitions", 0
            )
        model.crf.state_scores.zero_()
    for name, weights in old.items():
        if name not in new or not _copy(
            weights, new[name], _matches(source, model, name, splitting)
        ):
            raise ConfigurationError(
                f"{archive} has another architecture: its {name} is {tuple(weights.shape)}, and "
                f"this config's is {tuple(new[name].shape) if name in new else 'missing'}. Start "
                "from the config that trained it"
            )
    for name, scales in source.named_modules():
        if isinstance(scales, Standardized):
            model.get_submodule(name).load_state_dict(scales.state_dict())
    if splitting:
        model.crf.state_scores += size_terms


def _matches(
    source: Model, model: Model, name: str, splitting: bool
) -> dict[int, tuple[Tensor, Tensor]]:
    """For each axis that runs over named things, their places in the old and in the new weights."""
    owner = source.get_submodule(name.rpartition(".")[0])
    axes = next((axes for start, axes in _AXES.items() if name.startswith(start)), ())
    if isinstance(owner, Embedding) and name.endswith(".weight"):
        axes = (owner._vocab_namespace,)
    found = {}
    for dimension, axis in enumerate(axes):
        if axis is not None:
            before = {entry: i for i, entry in enumerate(_entries(source, axis, False))}
            after = enumerate(_entries(model, axis, splitting))
            pairs = torch.tensor([(before[entry], i) for i, entry in after if entry in before])
            found[dimension] = (pairs[:, 0], pairs[:, 1])
    return found


def _copy(old: Tensor, new: Tensor, matches: dict[int, tuple[Tensor, Tensor]]) -> bool:
    others = [axis for axis in range(old.dim()) if axis not in matches]
    if old.dim() != new.dim() or any(old.shape[axis] != new.shape[axis] for axis in others):
        return False
    if not matches:
        new.copy_(old)
        return True
    whole = {axis: (torch.arange(old.shape[axis]),) * 2 for axis in others}
    sources, targets = zip(*({**whole, **matches}[axis] for axis in range(old.dim())), strict=True)
    new[torch.meshgrid(*targets, indexing="ij")] = old[torch.meshgrid(*sources, indexing="ij")]
    return True
