"""The docs' commands and Python blocks run, their links lead somewhere, and no name is missing."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from unittest import mock

import pytest
from allennlp.common import Registrable

import elcrf_allennlp.plugin  # noqa: F401
from tests.helpers import FIXTURES, ROOT, config, elcrf, serving, tiny_encoder, written

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: .*\n)?```(sh|python)\n((?s:.*?))```")
SLOW = ("fitting", "comparing", "encoders")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@pytest.fixture
def checkout(tmp_path, monkeypatch, citation_archive, handover_archive):
    """A folder as `make train` and `make handover` leave it, whose configs train tiny models."""
    shutil.copytree(FIXTURES, tmp_path / "fixtures", ignore=shutil.ignore_patterns("released"))
    written(tmp_path / "runs/citation/model.tar.gz", citation_archive.read_bytes())
    monkeypatch.chdir(tmp_path)

    def prepare(text):
        monkeypatch.setenv("ELCRF_ARCHIVE", str(citation_archive))
        for name in re.findall(r"training_config/(\w+)\.jsonnet", text):
            same_size = "hidden_size:: 48" if "finetune" in name else ""
            if name.startswith(("pretrained", "quick")):
                same_size = f"model_name:: '{tiny_encoder(tmp_path)}'"
            written(
                tmp_path / f"training_config/{name}.jsonnet", json.dumps(config(name, same_size))
            )
        if "handover.elcrf" in text:
            os.makedirs("runs/handover")
            assert elcrf("export", handover_archive, "-o", "runs/handover/handover.elcrf") == 0

    return prepare


class Shell:
    """Runs our commands in this process. `make check-wheel` tests the installs."""

    def __init__(self, stack):
        self.stack, self.address = stack, None

    def run(self, line):
        words, given = shlex.split(line, comments=True), ""
        if "|" in words:
            given, words = words[1], words[3:]
        while re.match(r"[A-Z_]+=", words[0]):
            words.pop(0)
        program, *rest = words
        if program == "make":
            subprocess.run(["make", "-n", *rest], cwd=ROOT, check=True, capture_output=True)
        elif words[:2] == ["elcrf", "serve"]:
            self.address, _ = self.stack.enter_context(serving(*rest[1:]))
        elif program == "curl":
            rest = [word.replace("localhost:8070", self.address) for word in rest]
            subprocess.run(
                ["curl", "--fail", "--noproxy", "*", *rest], check=True, capture_output=True
            )
        elif program in ("elcrf", "allennlp"):
            with mock.patch.object(
                sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(given.encode())))
            ):
                assert elcrf(*rest) == 0, line
        else:
            assert program in ("pip", "."), line


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=[pytest.mark.release] * (page.stem in SLOW))
        for page in PAGES
    ],
)
def test_the_blocks_run(page, checkout):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    assert not blocks[0][0], "a page opens with something that works"
    if page.stem == "service" and not shutil.which("curl"):
        pytest.skip("curl is not installed")
    with ExitStack() as stack:
        shell = Shell(stack)
        for _, language, text in (block for block in blocks if not block[0]):
            checkout(text)
            if language == "python":
                exec(text, {})
            else:
                for line in text.replace("\\\n", "").strip().splitlines():
                    shell.run(line)


@each_page
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], anchor


def test_the_reference_has_every_registered_name_and_setting():
    names = {
        name
        for base, entries in Registrable._registry.items()
        for name, (kind, _) in entries.items()
        if kind.__module__.startswith("elcrf_allennlp") and base.__name__ != "Subcommand"
    }
    for path in (ROOT / "training_config").rglob("*.*sonnet"):
        names.update(re.findall(r"(\w+)::", path.read_text("utf-8")))
    documented = set(
        re.findall(r"`(\w+)`", (ROOT / "docs/reference/configs.md").read_text("utf-8"))
    )
    assert len(names) > 50 and not names - documented
