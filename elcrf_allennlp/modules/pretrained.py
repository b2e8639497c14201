"""A pretrained transformer under a tagger, trained or frozen."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Optional

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList
from allennlp.modules.token_embedders import TokenEmbedder
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.engine.text.word_pieces import CASES, NO_WORD, Pieces, WordPieces
from elcrf_allennlp.modules.dropout import Dropout
from elcrf_allennlp.modules.pretrained_files import Description, fetched, kept_in, lengths_in
from elcrf_allennlp.modules.scaling import Standardized
from elcrf_allennlp.modules.vector_cache import cached

if TYPE_CHECKING:
    from transformers import PreTrainedModel

ENCODING_VERSION = 2  # of what a frozen encoder computes
_USUAL_WINDOW = 512  # attention costs the square of the window, so a longer one must be asked for
_WINDOWS_AT_ONCE = 32
_WASTE = {False: 64, True: 4096}  # pieces that cost about as much as one more call; True on a GPU
_PADDING = -1
_shared: ContextVar[dict[str, "Frozen"]] = ContextVar("frozen encoders")


@TokenIndexer.register("pretrained")
class PretrainedIndexer(TokenIndexer):
    """The word pieces for the `pretrained` embedder of the same `model_name`.

    # Parameters

    max_length : the window, in word pieces; by default the model's own, up to 512.
    """

    def __init__(self, model_name: str, max_length: Optional[int] = None) -> None:
        super().__init__()
        self._name, self._max_length = model_name, max_length
        self._word_pieces: WordPieces | None = None

    def description(self, vocab: Vocabulary) -> Description:
        if encoder := kept_in(vocab, self._name):
            return encoder
        raise ConfigurationError(f"the model has no `pretrained` embedder of {self._name}")

    def word_pieces(self, vocab: Vocabulary) -> WordPieces:
        if self._word_pieces is None:
            encoder = self.description(vocab)
            window = self._max_length or min(encoder.longest, _USUAL_WINDOW)
            if window > encoder.longest:
                raise ConfigurationError(
                    f"the window is {window} word pieces, and {self._name} reads at most "
                    f"{encoder.longest}; shorten it"
                )
            try:
                self._word_pieces = WordPieces(encoder.tokenizer, window, lengths_in(vocab))
            except ValueError as error:
                raise ConfigurationError(str(error)) from error
        return self._word_pieces

    @overrides
    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        """There is nothing to count."""

    @overrides(check_signature=False)
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        pieces = self.word_pieces(vocabulary)([token.text for token in tokens])
        return {"pieces": np.stack(pieces, 1), "mask": [True] * len(tokens)}

    @overrides(check_signature=False)
    def get_empty_token_list(self) -> IndexedTokenList:
        return {"pieces": np.zeros((0, len(Pieces._fields)), np.int64), "mask": []}

    @overrides(check_signature=False)
    def as_padded_tensor_dict(
        self, tokens: IndexedTokenList, padding_lengths: dict[str, int]
    ) -> dict[str, Tensor]:
        missing = padding_lengths["pieces"] - len(tokens["pieces"])
        pieces = np.pad(tokens["pieces"], ((0, missing), (0, 0)), constant_values=_PADDING)
        mask = torch.arange(padding_lengths["mask"]) < len(tokens["mask"])
        return {"pieces": torch.from_numpy(pieces), "mask": mask}


class Frozen(NamedTuple):
    description: Description
    model: "PreTrainedModel"
    vectors: dict[bytes, np.ndarray] | None  # of the sequences that it has encoded


@contextmanager
def sharing_frozen_encoders() -> Iterator[None]:
    """Models that are built meanwhile load each frozen encoder once, and encode each text once."""
    token = _shared.set(_shared.get({}))
    try:
        yield
    finally:
        _shared.reset(token)


def frozen_encoder(name: str) -> Frozen:
    if (shared := _shared.get(None)) is None:
        return Frozen(*fetched(name), None)
    if name not in shared:
        shared[name] = Frozen(*fetched(name), {})
    return shared[name]


@TokenEmbedder.register("pretrained")
class PretrainedEmbedder(TokenEmbedder):
    """A word's vector is the mean of its pieces'. The archive holds the whole encoder.

    Trained, it gives its last layer. Frozen, it gives the mean of the upper two thirds of its
    layers at unit variance, and encodes each training sequence only once.

    # Parameters

    model_name : a Hugging Face name or folder.
    depths : gives the layers at these shares of its depth instead, side by side, with each
        dimension scaled to mean 0 and deviation 1.
    output_dim : the size that the vectors are projected to, after `dropout`; by default their own.
    cache : a folder that keeps frozen vectors between runs; by default `$ELCRF_CACHE`.
    weights_follow : an archive's will be loaded, so none are fetched. The model sets this.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str,
        trainable: bool = True,
        output_dim: Optional[int] = None,
        dropout: float = 0.0,
        cache: Optional[str] = None,
        weights_follow: bool = False,
        depths: Optional[list[float]] = None,
    ) -> None:
        super().__init__()
        if not all(0 <= depth <= 1 for depth in depths or ()):
            raise ConfigurationError(f"depths must be from 0 to 1; got {depths}")
        self._encoded: dict[bytes, np.ndarray] | None = None  # once training has begun
        if kept := weights_follow and kept_in(vocab, model_name):
            self.description, model = kept, kept.blank_model()
        elif trainable:
            self.description, model = fetched(model_name)
        else:
            self.description, model, self._encoded = frozen_encoder(model_name)
        self.description.keep_in(vocab)
        self.transformer_model, self.trainable = model.requires_grad_(trainable), trainable
        model.config.reference_compile = False  # ModernBERT would want a C compiler
        top, self.is_averaged = model.config.num_hidden_layers, not (trainable or depths)
        self.layers = sorted({round(depth * top) for depth in depths or [1]})
        self.size = model.config.hidden_size * len(self.layers)
        self.layers = [*range((top + 1) // 3, top + 1)] if self.is_averaged else self.layers
        self.scales = Standardized(self.size) if depths else None
        self.cases: nn.Parameter | None = None
        if trainable:
            self._prepare_training(model)
        self.dropout = Dropout(dropout)
        self.projection = nn.Linear(self.size, output_dim) if output_dim else None
        self._folder = cache or os.environ.get("ELCRF_CACHE")
        self.train()

    def _prepare_training(self, model: "PreTrainedModel") -> None:
        """Frozen word embeddings halve the optimiser's work, and keep unseen words in step."""
        words = model.get_input_embeddings().requires_grad_(False)
        model.pooler = None
        self.cases = nn.Parameter(torch.zeros(CASES, words.embedding_dim))
        for module in list(model.modules()):
            if hasattr(module, "dropout_prob"):  # within attention, it rules out the fused kernel
                module.dropout_prob = 0.0
            for name, child in module.named_children():
                if type(child) is nn.Dropout:
                    setattr(module, name, Dropout(child.p))

    @overrides
    def get_output_dim(self) -> int:
        return self.projection.out_features if self.projection else self.size

    def train(self, mode: bool = True) -> "PretrainedEmbedder":
        super().train(mode)
        self.transformer_model.train(mode and self.trainable)
        return self

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        """From (batch, pieces, the fields of `Pieces`) to (batch, time, size)."""
        vectors = self._means(pieces, mask.shape[1]) if self.trainable else self._kept(pieces, mask)
        vectors = self.dropout(self.scales(vectors, mask) if self.scales else vectors)
        return self.projection(vectors) if self.projection else vectors

    def of_pieces(self, ids: Tensor, cases: Tensor, live: Tensor | None = None) -> Tensor:
        """From (windows, places) to (windows, places, size)."""
        embedded = self.transformer_model.get_input_embeddings()(ids)
        if self.cases is not None:
            embedded = embedded + self.cases[cases]
        found = self.transformer_model(
            inputs_embeds=embedded, attention_mask=live, output_hidden_states=True
        )
        if self.is_averaged:
            return torch.stack(found.hidden_states[self.layers[0] :]).mean(0)
        states = [*found.hidden_states[:-1], found.last_hidden_state]  # which may be normalised
        return torch.cat([states[number] for number in self.layers], 2)

    def _means(self, pieces: Tensor, time: int) -> Tensor:
        rows, columns = (pieces[..., -1] != _PADDING).nonzero(as_tuple=True)
        ids, cases, words, places = pieces[rows, columns].T
        is_own = words != NO_WORD
        vectors = self._windowed(ids, cases, places)[is_own]
        slots = (rows * time + words)[is_own]
        sums = vectors.new_zeros(len(pieces) * time, self.size).index_add(0, slots, vectors)
        counts = slots.bincount(minlength=len(sums)).clamp(min=1)
        return (sums / counts[:, None]).view(len(pieces), time, -1)

    def _windowed(self, ids: Tensor, cases: Tensor, places: Tensor) -> Tensor:
        """A vector for each piece. Windows of like lengths go through the encoder together."""
        starts = (places == 0).nonzero()[:, 0]
        lengths = starts.diff(append=starts.new_tensor([len(places)]))
        is_halved = self.training and self.trainable and has_bfloat16(ids.device)
        vectors, order = [], []
        for group in _alike(lengths.tolist(), _WASTE[ids.is_cuda]):
            steps = torch.arange(int(lengths[group[0]]), device=ids.device)
            live = steps < lengths[group, None]
            where = (starts[group, None] + steps) * live
            with torch.autocast(ids.device.type, torch.bfloat16, is_halved):
                vectors.append(self.of_pieces(ids[where], cases[where], live.long())[live].float())
            order.append(where[live])
        return torch.cat(vectors)[torch.cat(order).argsort()]

    def _kept(self, pieces: Tensor, mask: Tensor) -> Tensor:
        if self.training and self._encoded is None:
            self._encoded = {}
        known = {} if self._encoded is None else self._encoded
        vectors = torch.zeros(*mask.shape, self.size)
        for row, length in enumerate(mask.sum(1).tolist()):
            own = pieces[row][pieces[row, :, -1] != _PADDING]
            key = own.cpu().numpy().tobytes() + f"{length} {self.layers} {self.size}".encode()
            if (found := known.get(key)) is None:
                found = self.frozen_vectors(own, length)
                known[key] = found.astype(np.float16) if self.scales else found  # those are wide
            vectors[row, :length] = torch.from_numpy(found)
        return vectors.to(pieces.device)

    @torch.no_grad()
    def frozen_vectors(self, pieces: Tensor, length: int) -> np.ndarray:
        def compute() -> np.ndarray:
            means = self._means(pieces[None], length)[0]
            means = nn.functional.layer_norm(means, [self.size]) if self.is_averaged else means
            return means.cpu().numpy()

        if not self._folder:
            return compute()
        key = [ENCODING_VERSION, self._digest, pieces.tolist(), length]
        return cached(Path(self._folder), key + self.layers * bool(self.scales), compute)

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.sha256(json.dumps(self.description.config, sort_keys=True).encode())
        for weights in self.transformer_model.state_dict().values():
            digest.update(weights.cpu().float().contiguous().numpy().data)
        return digest.hexdigest()


def _alike(lengths: list[int], waste: int) -> list[list[int]]:
    """Their positions in groups, each with its longest first, and at most `waste` of padding."""
    groups: list[list[int]] = []
    padding = 0
    for i in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        padding += lengths[groups[-1][0]] - lengths[i] if groups else 0
        if groups and padding <= waste and len(groups[-1]) < _WINDOWS_AT_ONCE:
            groups[-1].append(i)
        else:
            groups.append([i])
            padding = 0
    return groups


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Where it is emulated, it is far slower than 32 bits."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    check = getattr(torch.cpu, "_is_avx512_bf16_supported", None)
    return device.type == "cpu" and check is not None and check()
