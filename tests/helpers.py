"""AllenNLP is imported only where it is used, so that the light tests run without it."""

import gzip
import json
import os
import re
import subprocess
import sys
import unicodedata
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from elcrf_allennlp.__main__ import main
from elcrf_allennlp.integration.imports import load_plugin

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
EXPORTED = FIXTURES / "released/exported_1/citation.elcrf"
# AllenNLP's subpackages and ours, and what it tries to import.
TRAPS = [
    "data",
    "models",
    "training",
    "evaluation",
    "text",
    "commands",
    "tools",
    "checklist",
    "allennlp_models",
    "regex",
]
TINY = """
    hidden_size:: 16, word_dim:: 8, num_epochs:: 1, num_states:: 130,
    dataset_reader+: {max_instances: 40}, trainer+: {cuda_device: -1},
"""
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-be"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "empty lines": lambda text: "\n \n" + text.replace("\n\n", "\n\t\n\n") + "\n\n",
    "no-break spaces": lambda text: re.sub("[ \t]", "\xa0", text),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "spaces for tabs": lambda text: text.replace("\t", "  "),
    "gzip": lambda text: gzip.compress(text.encode("utf-16")),
}


def config(name, changes="", tiny=True):
    """A training config with absolute data paths, shrunk, and with jsonnet fields laid over it."""
    import _jsonnet

    load_plugin()
    variables = {"ELCRF_ARCHIVE": os.environ.get("ELCRF_ARCHIVE", "")}
    snippet = f"(import '{name}.jsonnet') + {{ {TINY if tiny else ''} }} + {{ {changes} }}"
    found = _jsonnet.evaluate_snippet(
        str(ROOT / "training_config" / "_"), snippet, ext_vars=variables
    )
    return json.loads(found.replace('"fixtures/', f'"{FIXTURES}/'))


def train(settings, folder, **options):
    from allennlp.commands.train import train_model
    from allennlp.common import Params

    train_model(Params(json.loads(json.dumps(settings))), str(folder), **options)
    return Path(folder) / "model.tar.gz"


def elcrf(*arguments):
    """Runs the command line in this process, and returns its exit status."""
    words = ["elcrf", *map(str, arguments)]
    with mock.patch.object(sys, "argv", words), mock.patch.dict(os.environ):
        try:
            main()
        except SystemExit as stop:
            return stop.code
    return 0


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def start(*arguments, **options):
    """The command line in a process of its own."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **options.pop("env", {})}
    command = [sys.executable, "-m", "elcrf_allennlp", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, text=True, **{**pipes, **options})


def cases(name):
    lines = (FIXTURES / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return list(map(json.loads, lines))


def references(count):
    """Distinct, and in alphabetical order for up to 676."""
    pattern = "{}son, K., & Berg, T. ({}). {} in the ports of the northern coast. Journal of Trade History, {}({}), {}-{}."
    topics = [
        "Salt and credit",
        "The measurement of grain and timber",
        "Wages, prices and the weather of the year",
    ]
    names = (chr(65 + i // 26 % 26) + chr(97 + i % 26) + "l" for i in range(count))
    return [
        pattern.format(n, 1950 + i % 70, topics[i % 3], 1 + i % 40, 1 + i % 4, 100 + i, 120 + i)
        for i, n in enumerate(names)
    ]


@contextmanager
def serving(*arguments, port=0):
    """`elcrf serve` on a free port of the loopback address: its URL, and the process."""
    with start("serve", *arguments, "--port", port) as process:
        try:
            line = process.stderr.readline()
            line = process.stderr.readline() if "sent to Crossref" in line else line
            assert line.startswith("Serving on http://127.0.0.1:"), line + process.stderr.read()
            yield line.split()[-1], process
        finally:
            process.terminate()


def tiny_encoder(tmp_path, kind="bert"):
    """A folder with random weights, a tokenizer of that family, and a window of 32 pieces."""
    import tokenizers
    import transformers

    marks = ["<s>", "<pad>", "</s>", "<unk>"]
    learner = {
        "bert": tokenizers.BertWordPieceTokenizer,
        "xlm-roberta": tokenizers.SentencePieceUnigramTokenizer,
    }.get(kind, tokenizers.ByteLevelBPETokenizer)()
    lines = (FIXTURES / "references.txt").read_text("utf-8").splitlines()
    unknown = {"unk_token": "<unk>"} if kind == "xlm-roberta" else {}
    learner.train_from_iterator(
        lines, 1100, special_tokens=[*marks, "[UNK]"], show_progress=False, **unknown
    )
    tokenizer = tokenizers.Tokenizer.from_str(learner.to_str())
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer.enable_truncation(8)  # as some published ones do
    folder = tmp_path / f"tiny-{kind}"
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    shape = transformers.AutoConfig.for_model(
        kind,
        vocab_size=1100,
        hidden_size=16,
        intermediate_size=16,
        num_attention_heads=2,
        num_hidden_layers=2,
        max_position_embeddings=34 if "roberta" in kind else 32,
        pad_token_id=1,
        local_attention=8,
    )
    transformers.AutoModel.from_config(shape).save_pretrained(folder)
    written(folder / "README.md", "---\nlicense: mit\n---\n")
    return folder
