"""Every experiment, by the table that shows it."""

from experiments.protocols import Experiment

MODELS = ("crf", "elcrf")
SEEDS = (1, 2, 3)
BASELINES = ("hmm", "softmax", "memm", "feature_crf", "ldcrf")

# On 100 documents, 15 epochs make about as many updates as the 30 chosen on 40 documents.
_FULL_HANDOVER = "num_epochs:: 15,"
# Ablations compare with their own first row, and are cut short to fit 2 cores.
_SHORT = {"umass": "num_epochs:: 3,", "handover": "num_epochs:: 20, hidden_size:: 64,"}
_WORDS_ONLY = """
    dataset_reader+: {token_indexers+: {spelling:: null}},
    model+: {
        text_field_embedder+: {token_embedders+: {spelling:: null}}, encoder+: {input_size: 64},
    }"""
_TASK = {"umass": "citation", "handover": "handover"}


def ablations(corpus: str) -> dict[str, Experiment]:
    states = 400 if corpus == "umass" else 230
    changes = {
        f"rank 20, {states} states by entity count, posterior decoding": "",
        **{f"rank {rank}": f"model+: {{rank: {rank}}}" for rank in (10, 30, 40)},
        "full rank": "model+: {rank: null}",
        **{f"{n} states": f"num_states:: {n}" for n in (states // 2, states * 2)},
        "by tag count": "vocabulary+: {allocation+: {type: 'tag_count'}}",
        "equal shares": "vocabulary+: {allocation: {type: 'equal', states_per_label: "
        f"{3 if corpus == 'umass' else 6}}}}}",
        "Viterbi over states": "model+: {decoder: {type: 'viterbi'}}",
        "free emission weights for each state": "model+: {head: {type: 'per_state'}}",
        "no label-to-label term": "model+: {label_transitions: false}",
        "CRF": "latent:: false",
        "no characters or shape": _WORDS_ONLY,
        "no weight averaging": "trainer+: {moving_average: null}",
    }
    protocol, config = "dev" if corpus == "umass" else "early", f"elcrf_{_TASK[corpus]}"
    found = {
        title: Experiment(f"ablation-{corpus}-{i}", protocol, config, _SHORT[corpus] + change)
        for i, (title, change) in enumerate(changes.items())
    }
    if corpus == "umass":
        found["no field swapping, for three times the epochs"] = Experiment(
            "ablation-umass-unswapped", protocol, config, "num_epochs:: 9, swapped_copies:: 0"
        )
    else:
        halves = "num_epochs:: 10, hidden_size:: 64"
        found["a CRF for half the epochs, then its states split"] = Experiment(
            "ablation-handover-split", "split", config, halves
        )
    return found


def _latent(model: str) -> str:
    return f"latent:: {str(model == 'elcrf').lower()},"


MAIN = [
    *(Experiment(f"umass-{m}-{s}", "test", f"{m}_citation", "", s) for s in SEEDS for m in MODELS),
    *(Experiment(f"handover-{m}", "5-fold", f"{m}_handover", _FULL_HANDOVER) for m in MODELS),
    *(
        Experiment(
            f"handover-roberta-{m}", "loo", "transformer_handover", _FULL_HANDOVER + _latent(m)
        )
        for m in MODELS
    ),
    *(Experiment(f"umass-roberta-elcrf-{s}", "test", "transformer_citation", "", s) for s in SEEDS),
]
PAPER = [
    *(
        Experiment(
            f"paper-umass-{m}", "test", f"paper/{m}_citation", "vectors:: G, num_epochs:: 40"
        )
        for m in MODELS
    ),
    *(
        Experiment(
            f"paper-handover-{m}", "5-fold", f"paper/{m}_handover", "vectors:: G, num_epochs:: 50"
        )
        for m in MODELS
    ),
]
LADDER = [
    *(
        Experiment(
            f"umass-{b}", "test", f"baselines/{b}_citation", "" if b == "hmm" else "num_epochs:: 4"
        )
        for b in BASELINES
    ),
    *(
        Experiment(
            f"handover-{b}",
            "5-fold",
            f"baselines/{b}_handover",
            "" if b == "hmm" else _FULL_HANDOVER,
        )
        for b in BASELINES
    ),
    Experiment("umass-crfsuite", "test", "crfsuite"),
    Experiment("handover-crfsuite", "5-fold", "crfsuite"),
]


def everything() -> list[Experiment]:
    both = [*ablations("umass").values(), *ablations("handover").values()]
    return [*MAIN, *PAPER, *LADDER, *both]


# The CRF's runs and the EL-CRF's, for each comparison.
PAIRS = {
    "UMass test, defaults, mean of 3 seeds": (
        "umass",
        *([f"umass-{m}-{seed}" for seed in SEEDS] for m in MODELS),
    ),
    "Handover, RoBERTa, leave-one-out": ("handover", *([f"handover-roberta-{m}"] for m in MODELS)),
    "Handover, defaults, 5-fold": ("handover", *([f"handover-{m}"] for m in MODELS)),
}
